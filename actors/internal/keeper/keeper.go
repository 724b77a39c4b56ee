package keeper

import (
	"golang.org/x/sync/semaphore"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Placement is the node's view of the cluster. None of its methods may block.
type Placement interface {
	// Map returns the latest map, or nil until this process has joined.
	Map() *messages.ClusterMap
	Catalog() *schema.Catalog
	// Lease reports whether the node may serve, and up to which version. A map
	// loaded afterwards is at least as new as the lease.
	Lease() (ceiling schema.Version, ok bool)
	// ExtendLease asks for a higher ceiling.
	ExtendLease()
	// Change passes on a primary's request, which may be lost.
	Change(*messages.ChangePartition)
}

// Network carries a copy's messages. Any of them may be lost.
type Network interface {
	replica.Peers
	// Answer sends a reply to the sender of a request.
	Answer(to any, reply proto.Message)
	// SendToPrimary sends a message to a partition's primary.
	SendToPrimary(partition int, message proto.Message)
	// Delegate passes a message to this node's transaction manager.
	Delegate(sender any, message proto.Message)
}

// Disk keeps a copy across restarts.
type Disk interface {
	replica.Disk
	// Err returns why the disk is failing, or nil.
	Err() error
}

// Config describes a [Keeper].
type Config struct {
	Partition int
	Self      replica.Member
	Clock     *clock.Clock
	Placement Placement
	Network   Network
	// Disk is nil on a node that keeps nothing.
	Disk Disk
	// Full reports whether the node has reached its memory limit.
	Full func() bool
	// Seeding is shared by a node's copies, and bounds the large snapshots that they send at once.
	Seeding *semaphore.Weighted
}

// Keeper is one copy of a partition. It is not safe for concurrent use.
type Keeper struct {
	// Replica takes the messages of replication and the news from the disk.
	*replica.Replica
	config  Config
	entries *entries.Machine
	// sealed are the rows of earlier turns as primary that pinned snapshots may still read.
	sealed []*entries.Machine

	// clusterMap and catalog are the latest that the copy has acted on.
	clusterMap *messages.ClusterMap
	catalog    *schema.Catalog

	// measured is the copy's size in bytes, and unmeasured that of the records since.
	measured, unmeasured int
}

// New returns an empty copy.
func New(config Config) *Keeper {
	k := &Keeper{config: config}
	k.Replica = replica.New(replica.Config{
		Partition: uint32(config.Partition),
		Self:      config.Self,
		State:     state{k},
		Peers:     config.Network,
		Disk:      config.Disk,
		Propose:   config.Placement.Change,
		Deliver:   k.deliver,
	})
	state{k}.Reset()
	return k
}

// Refresh acts on the latest map.
func (k *Keeper) Refresh() {
	latest := k.config.Placement.Map()
	if latest == k.clusterMap {
		return
	}
	k.clusterMap = latest
	p := latest.Partitions[k.config.Partition]
	k.Assign(replica.Assignment{
		Epoch: p.Epoch, Revision: p.Revision, Primary: p.Primary, InSync: p.InSync,
		Targets: p.Target, Floor: p.VersionFloor, Origin: p.Origin,
	})
}

// Entries returns the rows' state machine if the copy may serve now. The
// machine is good for changes until the caller next returns to its mailbox.
func (k *Keeper) Entries() (*entries.Machine, error) {
	if err := k.admit(); err != nil {
		return nil, err
	}
	if latest := k.config.Placement.Catalog(); latest != k.catalog {
		k.catalog = latest
		k.entries.SetCatalog(latest)
	}
	return k.entries, nil
}

// Held returns the rows' state machine whatever the copy's role, for reading.
// A copy that is emptied gets a new one.
func (k *Keeper) Held() *entries.Machine { return k.entries }

// admit says why the copy may not serve, or nil.
func (k *Keeper) admit() error {
	// In this order: the lease vouches only for a map loaded after it.
	_, leased := k.config.Placement.Lease()
	k.Refresh()
	switch {
	case !k.Serving():
		return k.whyNotServing()
	case !leased:
		return schema.Errorf(schema.CodeUnavailable,
			"the node that holds partition %d cannot reach a majority of the cluster", k.config.Partition)
	case k.diskErr() != nil && !k.Settled():
		return k.diskErr()
	}
	return nil
}

func (k *Keeper) whyNotServing() error {
	number := k.config.Partition
	if k.clusterMap == nil || k.clusterMap.Partitions[number].Epoch == 0 {
		return schema.Errorf(schema.CodeUnavailable, "the cluster is still forming")
	}
	p := k.clusterMap.Partitions[number]
	if p.Lost() {
		return schema.Errorf(schema.CodePartitionLost, "every copy of partition %d is gone", number)
	}
	if fault := k.Status().Fault; fault != nil && p.Primary == k.config.Self && len(p.InSync) == 1 {
		return schema.Errorf(schema.CodePartitionLost, "the only copy of partition %d has failed: %v", number, fault)
	}
	return schema.Errorf(schema.CodeMoved, "partition %d is served by another node", number)
}

func (k *Keeper) diskErr() error {
	if k.config.Disk == nil {
		return nil
	}
	if err := k.config.Disk.Err(); err != nil {
		return schema.Errorf(schema.CodeDisk, "the node cannot write its log: %v", err)
	}
	return nil
}

// Handle carries out a request, or refuses it.
func (k *Keeper) Handle(sender any, request proto.Message) {
	if step, ok := request.(*messages.Step); ok && k.answerSealed(sender, step) {
		return
	}
	machine, err := k.Entries()
	if err == nil && writes(request) {
		err = k.diskErr() // refused here, it leaves the partition readable
	}
	if err == nil && !machine.Handle(sender, request) {
		err = schema.Errorf(schema.CodeProtocol, "a partition takes no %T", request)
	}
	if err != nil {
		k.Refuse(sender, request, err)
	}
}

func writes(request proto.Message) bool {
	switch r := request.(type) {
	case *messages.KeyRequest:
		return r.Writes()
	case *messages.Step:
		return r.Goal == messages.Step_PREPARE || r.Goal == messages.Step_DECIDE
	}
	return false
}

// Refuse answers a request with an error, if it is of a kind that has an answer.
func (k *Keeper) Refuse(sender any, request proto.Message, err error) {
	if refusal := entries.Refuse(request, err); refusal != nil {
		k.config.Network.Answer(sender, refusal)
	}
}

// Receive takes a LogAppend, LogAck or SnapshotChunk from another copy.
func (k *Keeper) Receive(from replica.Member, message proto.Message) {
	k.Refresh()
	if ack, ok := message.(*messages.LogAck); ok {
		k.ReceiveAck(from, ack)
		return
	}
	if k.diskErr() != nil {
		return // the primary will carry on without this copy
	}
	switch m := message.(type) {
	case *messages.LogAppend:
		k.ReceiveAppend(from, m)
	case *messages.SnapshotChunk:
		k.ReceiveChunk(from, m)
	}
}

// Tick tells the copy that [replica.TickInterval] has passed.
func (k *Keeper) Tick() {
	_, leased := k.config.Placement.Lease()
	k.Refresh()
	k.Replica.Tick()
	k.dropSealed()
	if !leased || k.diskErr() != nil {
		k.FailParked() // better an answer now than one that may never come
	}
	if k.Status().Fault == nil {
		k.entries.Tick()
		k.measure()
	}
}

// Step does a little background work, and reports whether there is more.
func (k *Keeper) Step() (more bool) {
	_, _ = k.Entries() // a primary takes up a new catalog; a backup builds indexes all the same
	status := k.Status()
	return status.Fault == nil && !status.Importing && k.entries.Step()
}
