package partition

import (
	"runtime"
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/transaction"
	"github.com/troupe-db/troupe/messages"
)

const (
	// courierName is the id under which every node takes replication messages.
	courierName = "replication"
	// bundleBytes is the payload at which a bundle is closed and another begun.
	bundleBytes = 1 << 20
)

// courier carries the messages of a node's partitions. Replication travels in
// bundles, one for each peer, of whatever all the partitions have queued: a
// hundred puts to thirty partitions make one message, and one comes back.
type courier struct {
	host         *Host
	transactions *actor.PID
	wake         chan struct{}

	mutex  sync.Mutex
	queued []bundle
}

type bundle struct {
	*messages.Replicate
	bytes int
}

func newCourier(h *Host) *courier {
	return &courier{host: h, transactions: h.config.System.NewLocalPID(transaction.Name), wake: make(chan struct{}, 1)}
}

// SendAppend implements keeper.Network.
func (c *courier) SendAppend(to string, message *messages.LogAppend) {
	c.pack(to, len(message.Records), func(b *messages.Replicate) { b.Appends = append(b.Appends, message) })
}

// SendChunk implements keeper.Network.
func (c *courier) SendChunk(to string, message *messages.SnapshotChunk) {
	c.pack(to, len(message.Data), func(b *messages.Replicate) { b.Chunks = append(b.Chunks, message) })
}

// SendAck implements keeper.Network.
func (c *courier) SendAck(to string, message *messages.LogAck) {
	c.pack(to, 0, func(b *messages.Replicate) { b.Acks = append(b.Acks, message) })
}

// pack adds a message to the last bundle for a member, or to a new one.
func (c *courier) pack(to string, bytes int, add func(*messages.Replicate)) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if len(c.queued) == 0 {
		select {
		case c.wake <- struct{}{}:
		default:
		}
	}
	last := len(c.queued) - 1
	for last >= 0 && c.queued[last].To != to {
		last--
	}
	if last < 0 || c.queued[last].bytes+bytes > bundleBytes {
		last = len(c.queued)
		c.queued = append(c.queued, bundle{Replicate: &messages.Replicate{From: c.host.config.Member, To: to}})
	}
	add(c.queued[last].Replicate)
	c.queued[last].bytes += bytes
}

func (c *courier) run() {
	var sending []bundle
	peers := map[string]*actor.PID{} // by address; a PID looks its process up only once
	for {
		select {
		case <-c.host.lifetime.Done():
			return
		case <-c.wake:
		}
		runtime.Gosched() // partitions that are ready to run join these bundles
		c.mutex.Lock()
		sending, c.queued = c.queued, sending[:0]
		c.mutex.Unlock()
		for _, b := range sending {
			if address := c.host.config.Placement.Map().Member(b.To).GetAddress(); address != "" {
				if peers[address] == nil {
					peers[address] = actor.NewPID(address, courierName)
				}
				c.host.config.System.Root.Send(peers[address], b.Replicate)
			}
		}
		clear(sending)
	}
}

// Answer implements keeper.Network.
func (c *courier) Answer(to any, reply proto.Message) {
	if pid, _ := to.(*actor.PID); pid != nil {
		c.host.config.System.Root.Send(pid, reply)
	}
}

// SendToPrimary implements keeper.Network.
func (c *courier) SendToPrimary(partition int, message proto.Message) {
	if primary := c.host.config.Placement.Map().Primary(partition); primary != nil {
		c.host.config.System.Root.Send(actor.NewPID(primary.Address, Name(partition)), message)
	}
}

// Delegate implements keeper.Network.
func (c *courier) Delegate(sender any, message proto.Message) {
	pid, _ := sender.(*actor.PID)
	c.host.config.System.Root.RequestWithCustomSender(c.transactions, message, pid)
}

// delivery is one message out of a bundle.
type delivery struct {
	from    string
	message proto.Message
}

func (d *delivery) isBrief() bool {
	switch m := d.message.(type) {
	case *messages.LogAppend:
		return len(m.Records) <= briefBytes
	case *messages.LogAck:
		return m.Fit == messages.LogAck_FIT_FOLLOWING // any other may call for a snapshot
	}
	return false
}

// SendUserMessage implements [actor.Process]. It deals a bundle straight into
// the partitions' mailboxes, which an actor in between would only delay.
func (c *courier) SendUserMessage(_ *actor.PID, message any) {
	b, ok := actor.UnwrapEnvelopeMessage(message).(*messages.Replicate)
	if !ok || b.To != c.host.config.Member {
		return
	}
	deliveries := make([]delivery, 0, len(b.Acks)+len(b.Chunks)+len(b.Appends))
	deal := func(partition uint32, message proto.Message) {
		if a := c.host.find(int(partition)); a != nil {
			deliveries = append(deliveries, delivery{b.From, message})
			a.mailbox.PostUserMessage(&deliveries[len(deliveries)-1])
		}
	}
	for _, ack := range b.Acks {
		deal(ack.Partition, ack)
	}
	for _, chunk := range b.Chunks {
		deal(chunk.Partition, chunk)
	}
	for _, entry := range b.Appends {
		deal(entry.Partition, entry)
	}
}

// SendSystemMessage implements [actor.Process]. Nobody supervises the courier.
func (*courier) SendSystemMessage(*actor.PID, any) {}

// Stop implements [actor.Process]. The courier stops with its [Host].
func (*courier) Stop(*actor.PID) {}
