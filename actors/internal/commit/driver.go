package commit

import (
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// TickInterval is how often Tick must be called. Time is counted in ticks, so a paused process
// does not wake to find that everything has expired.
const TickInterval = 100 * time.Millisecond

const (
	resendTicks = 5
	renewTicks  = 5
	// pinTicks is how long a pin outlives the last sign of its driver.
	pinTicks      = 100
	patienceTicks = int(schema.MaxLockWait / TickInterval)
	idleTicks     = int(schema.MaxTransactionIdle / TickInterval)
)

// Network is a driver's world. Sends may be lost, and must not call back into the driver.
type Network interface {
	// Map is nil until the node has joined its cluster.
	Map() *messages.ClusterMap
	Catalog() *schema.Catalog
	// ToPartition sends to a partition's primary.
	ToPartition(partition int, message proto.Message)
	// ToCopy sends to one member's copy of a partition.
	ToCopy(member *messages.Member, partition int, message proto.Message)
	// ToNode sends to the driver of a member, which may be this one.
	ToNode(member *messages.Member, message proto.Message)
	// Reply sends to a sender that Handle was given.
	Reply(to any, message proto.Message)
}

// Driver runs the transactions of one node, and keeps the pins that any node's transactions hold on it.
type Driver struct {
	network Network
	clock   *clock.Clock

	origin       uint64
	lastSequence uint64
	settledBelow uint64
	// open is by a number of the driver's own, which is also the sequence of the transactions that it names.
	open map[uint64]*Transaction

	lastCall uint64
	calls    map[uint64]*call
	// pinAges counts the ticks since each pin on this node was renewed.
	pinAges  map[clock.Owner]int
	nextTick []func()
}

// NewDriver returns a driver. Its origin must be random, and new for each start of a node.
func NewDriver(network Network, nodeClock *clock.Clock, origin uint64) *Driver {
	return &Driver{
		network: network, clock: nodeClock, origin: origin, settledBelow: 1,
		// Calls start at random, so that a reply meant for the node's last life matches none.
		lastCall: origin >> 1,
		open:     map[uint64]*Transaction{}, calls: map[uint64]*call{}, pinAges: map[clock.Owner]int{},
	}
}

// Handle takes a message from a partition, a client or another driver.
func (d *Driver) Handle(sender any, message proto.Message) {
	switch message := message.(type) {
	case *messages.StepReply:
		d.answer(message.Call, message, message.Error.Err())
	case *messages.Pinned:
		d.answer(message.Call, message, message.Error.Err())
	case *messages.Pin:
		d.network.Reply(sender, d.pinHere(message))
	case *messages.RenewPin:
		d.renewHere(ownerOf(message.Transaction))
	case *messages.Unpin:
		d.unpinHere(ownerOf(message.Transaction))
	case *messages.TxRequest:
		d.serveClient(sender, message)
	case *messages.KeyRequest:
		d.serveDelegated(sender, message)
	case *messages.Backfill:
		if message.Rows != nil {
			d.serveBackfill(message)
		}
	}
}

// Tick repeats what may have been lost, and gives up on what has been silent too long.
func (d *Driver) Tick() {
	d.expirePins()
	for _, id := range slices.Sorted(maps.Keys(d.calls)) {
		if call := d.calls[id]; call != nil {
			d.chase(call)
		}
	}
	for _, number := range slices.Sorted(maps.Keys(d.open)) {
		if t := d.open[number]; t != nil {
			t.tick()
		}
	}
	due := d.nextTick
	d.nextTick = nil
	for _, resume := range due {
		resume()
	}
}

// Open counts the transactions that have not ended.
func (d *Driver) Open() int { return len(d.open) }

// Partitions is the cluster's number of partitions, which is also the number of the replicated one.
func (d *Driver) Partitions() int { return len(d.network.Map().GetPartitions()) - 1 }

// settle moves settledBelow past the transactions that will never again ask for an outcome.
func (d *Driver) settle() {
	for d.settledBelow <= d.lastSequence {
		if t := d.open[d.settledBelow]; t != nil && !t.options.ReadOnly && t.name.Origin == d.origin {
			return
		}
		d.settledBelow++
	}
}

func ownerOf(name *messages.Transaction) clock.Owner {
	return clock.Owner{Origin: name.GetOrigin(), Sequence: name.GetSequence()}
}
