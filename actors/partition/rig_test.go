package partition

import (
	"log/slog"
	"math"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const rigPartitions = 8

// rig is some hosts, and a placement that does whatever it is asked.
type rig struct {
	catalog    *schema.Catalog
	table      *schema.Table
	clusterMap atomic.Pointer[messages.ClusterMap]
	editing    sync.Mutex
	nodes      sync.Map // *rigNode by id
	sequence   atomic.Uint64

	leaseOver, diskFull atomic.Bool
	bundles, appends    atomic.Int64
}

// rigNode is one member.
type rigNode struct {
	*Host
	rig   *rig
	close func() error
}

// newRig gives each partition a copy on each member, the first as primary.
func newRig(members ...string) *rig {
	table := &schema.Table{ID: 1, Schema: schema.PublicSchema, Name: "t"}
	table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "k", Type: schema.TypeOf(schema.BigInt)})}
	catalog, err := (&schema.Catalog{}).Apply(&schema.Edit{Tables: []*schema.Table{table}})
	Expect(err).NotTo(HaveOccurred())
	r, first := &rig{catalog: catalog, table: catalog.Table(1)}, &messages.ClusterMap{}
	for _, id := range members {
		first.Members = append(first.Members, &messages.Member{Id: id, Address: id})
	}
	for range rigPartitions + 1 {
		first.Partitions = append(first.Partitions, &messages.Placement{Epoch: 1, Origin: 1, Primary: members[0], InSync: members, Target: members})
	}
	r.clusterMap.Store(first)
	return r
}

func (r *rig) Map() *messages.ClusterMap     { return r.clusterMap.Load() }
func (r *rig) Catalog() *schema.Catalog      { return r.catalog }
func (r *rig) Lease() (schema.Version, bool) { return schema.Latest, !r.leaseOver.Load() }
func (r *rig) ExtendLease()                  {}

func (r *rig) Change(change *messages.ChangePartition) {
	r.editing.Lock()
	defer r.editing.Unlock()
	next := proto.CloneOf(r.Map())
	if p := next.Partitions[change.Partition]; p.Revision == change.Revision {
		p.Revision, p.Primary, p.InSync = p.Revision+1, change.Primary, change.InSync
		if change.NewEpoch {
			p.Epoch++
		}
		r.clusterMap.Store(next)
	}
}

// start runs a member, with a log if dir is not empty.
func (r *rig) start(id, dir string) *rigNode {
	GinkgoHelper()
	logger := slog.New(slog.NewTextHandler(GinkgoWriter, nil))
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return logger }))
	system.ProcessRegistry.Address = id
	system.ProcessRegistry.RegisterAddressResolver(func(*actor.PID) (actor.Process, bool) { return wire{rig: r}, true })
	host, err := Open(Config{
		System: system, Logger: logger, Member: id, Clock: clock.New(time.Now), Placement: r,
		Dir: dir, Memory: math.MaxInt64, KeyRequestArrived: func() {}, Sync: r.sync,
	})
	Expect(err).NotTo(HaveOccurred())
	n := &rigNode{Host: host, rig: r, close: sync.OnceValue(host.Close)}
	DeferCleanup(n.close)
	r.nodes.Store(id, n)
	host.Refresh()
	return n
}

func (r *rig) sync(*os.File) error {
	if r.diskFull.Load() {
		return syscall.ENOSPC
	}
	return nil
}

// wire carries messages between the rig's hosts.
type wire struct {
	actor.Process
	rig *rig
}

func (w wire) SendUserMessage(to *actor.PID, message any) {
	if b, ok := message.(*messages.Replicate); ok && len(b.Appends) > 0 {
		w.rig.bundles.Add(1)
		w.rig.appends.Add(int64(len(b.Appends)))
	}
	if n, found := w.rig.nodes.Load(to.Address); found {
		n.(*rigNode).config.System.Root.Send(actor.NewPID(to.Address, to.Id), message)
	}
}

// keyIn returns the nth key that belongs to a partition.
func (r *rig) keyIn(partition, nth int) schema.Row {
	for key := int64(0); ; key++ {
		if row := (schema.Row{schema.IntValue(key)}); r.table.Partition(row, rigPartitions) == partition {
			if nth--; nth < 0 {
				return row
			}
		}
	}
}

func (n *rigNode) send(operation messages.KeyRequest_Operation, key schema.Row) *actor.Future {
	table := n.rig.table
	request := &messages.KeyRequest{
		Operation: operation, Partition: uint32(table.Partition(key, rigPartitions)), Client: 1, Sequence: n.rig.sequence.Add(1),
		Table: uint32(table.ID), TableVersion: table.Version, Rows: table.Pack(nil, key),
	}
	return n.config.System.Root.RequestFuture(n.Activate(int(request.Partition)), request, time.Minute)
}

// settled reports whether every partition has taken up the catalog and has nothing left to sync.
func (n *rigNode) settled() bool {
	all := true
	for _, a := range n.all() {
		a.call(func() {
			_, err := a.keeper.Entries()
			all = all && err == nil && a.keeper.Settled()
		})
	}
	return all
}

func countOf(future *actor.Future) (uint64, error) {
	reply, err := future.Result()
	if err != nil {
		return 0, err
	}
	return reply.(*messages.KeyReply).Count, reply.(*messages.KeyReply).Error.Err()
}

func (n *rigNode) put(key schema.Row) error {
	_, err := countOf(n.send(messages.KeyRequest_PUT, key))
	return err
}

func (n *rigNode) has(key schema.Row) (bool, error) {
	count, err := countOf(n.send(messages.KeyRequest_CONTAINS, key))
	return count == 1, err
}
