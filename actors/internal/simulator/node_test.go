package simulator

import (
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/actors/internal/keeper"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// node is a machine: what outlives a crash.
type node struct {
	world       *world
	number      int
	id          string
	starts      int
	skew        time.Duration
	pausedUntil time.Duration
	disks       []*disk
	// process is nil while the node is down.
	process *process
}

// process is one run of a node. It is its copies' placement and network.
type process struct {
	*node
	member *messages.Member
	clock  *clock.Clock
	driver *commit.Driver
	copies []*keeper.Keeper
	// flushing says of each copy that the end of its batch is on the agenda.
	flushing []bool

	clusterMap *messages.ClusterMap
	leaseEnd   time.Duration
	ceiling    schema.Version
}

// caller is the sender of a request: a function that takes its replies.
type caller struct {
	place   int
	receive func(proto.Message)
}

func newNode(w *world, number int) *node {
	n := &node{world: w, number: number, id: string(rune('a' + number))}
	for range w.partitions + 1 {
		n.disks = append(n.disks, &disk{})
	}
	return n
}

func (n *node) start() {
	w := n.world
	n.starts++
	if !w.durable {
		n.id = fmt.Sprintf("%c%d", 'a'+n.number, n.starts)
	}
	p := &process{node: n, flushing: make([]bool, len(n.disks))}
	p.member = &messages.Member{Id: n.id, Address: fmt.Sprint(n.number), Durable: w.durable, Incarnation: uint64(n.starts)}
	p.clock = clock.New(func() time.Time { return time.Unix(1e9, 0).Add(w.now + n.skew) })
	n.process = p
	for partition, d := range n.disks {
		config := keeper.Config{Partition: partition, Self: n.id, Clock: p.clock, Placement: p, Network: p, Full: func() bool { return false }}
		if w.durable {
			config.Disk = d
		}
		p.copies = append(p.copies, keeper.New(config))
		d.recover(p, partition)
	}
	p.startDriver()
	p.every(replica.TickInterval, func() { p.eachCopy((*keeper.Keeper).Tick) })
	p.every(heartbeatInterval, p.ExtendLease)
}

func (n *node) crash() {
	n.process = nil
	for _, d := range n.disks {
		d.crash()
	}
}

// process returns the running process of a member, or nil.
func (w *world) process(id string) *process {
	for _, n := range w.nodes {
		if n.id == id {
			return n.process
		}
	}
	return nil
}

// do runs an action in the process: not at all if it has crashed, and later if it is paused.
func (p *process) do(action func()) {
	switch w := p.world; {
	case p.process != p:
	case w.now < p.pausedUntil:
		w.after(p.pausedUntil-w.now+w.upTo(time.Millisecond), func() { p.do(action) })
	default:
		action()
	}
}

func (p *process) after(delay time.Duration, action func()) {
	p.world.after(delay, func() { p.do(action) })
}

func (p *process) every(interval time.Duration, action func()) {
	action()
	p.after(interval, func() { p.every(interval, action) })
}

// receive runs an action when a message from some place has reached the process.
func (p *process) receive(from int, action func()) {
	p.world.send(from, p.number, func() { p.do(action) })
}

// turn gives one copy a message. Its batch ends now or, as in a busy mailbox, after a few more.
func (p *process) turn(partition int, message func(*keeper.Keeper)) {
	k := p.copies[partition]
	message(k)
	if fault := k.Status().Fault; fault != nil {
		p.world.fail("partition %d failed on %s: %v", partition, p.id, fault)
	}
	switch {
	case p.flushing[partition]:
	case p.world.chance(0.9):
		k.Flush()
	default:
		p.flushing[partition] = true
		p.after(p.world.upTo(5*time.Millisecond), func() {
			p.flushing[partition] = false
			k.Flush()
		})
	}
	p.world.audit(partition)
}

func (p *process) eachCopy(message func(*keeper.Keeper)) {
	for partition := range p.copies {
		p.turn(partition, func(k *keeper.Keeper) {
			message(k)
			k.Step()
		})
	}
}

func (p *process) learn(latest *messages.ClusterMap) {
	if p.clusterMap != nil && latest.Version > p.clusterMap.Version {
		p.clusterMap = latest
		p.eachCopy((*keeper.Keeper).Refresh)
	}
}

// ExtendLease joins the cluster, or renews the lease. That runs from now, not from the answer.
func (p *process) ExtendLease() {
	if p.clusterMap == nil {
		p.world.send(p.number, atPlacement, p.join)
		return
	}
	w := p.world
	end, ceiling := w.now+leaseLength, p.clock.Now()+schema.Version(leaseLength)
	w.send(p.number, atPlacement, func() {
		if w.placement.renew(p.member, ceiling) != nil {
			return
		}
		latest := w.placement.Map
		p.receive(atPlacement, func() {
			p.learn(latest)
			p.leaseEnd, p.ceiling = max(p.leaseEnd, end), max(p.ceiling, ceiling)
		})
	})
}

func (p *process) join() {
	start, err := p.world.placement.join(p.member)
	first := p.world.placement.Map
	p.receive(atPlacement, func() {
		if err == nil && p.clusterMap == nil {
			p.clock.Observe(start)
			p.clusterMap = first
			p.ExtendLease()
		}
	})
}

func (p *process) Lease() (schema.Version, bool) {
	if p.world.sabotage.endlessLeases {
		return schema.Latest, p.clusterMap != nil
	}
	return p.ceiling, p.world.now < p.leaseEnd
}

func (p *process) Map() *messages.ClusterMap { return p.clusterMap }
func (p *process) Catalog() *schema.Catalog  { return p.world.catalog }

func (p *process) Change(request *messages.ChangePartition) {
	p.world.send(p.number, atPlacement, func() { p.world.placement.change(request) })
}

func (p *process) replicate(to string, partition uint32, message proto.Message) {
	from := p.id
	if peer := p.world.process(to); peer != nil {
		peer.receive(p.number, func() {
			peer.turn(int(partition), func(k *keeper.Keeper) { k.Receive(from, message) })
		})
	}
}

func (p *process) SendAck(to string, m *messages.LogAck)          { p.replicate(to, m.Partition, m) }
func (p *process) SendChunk(to string, m *messages.SnapshotChunk) { p.replicate(to, m.Partition, m) }

func (p *process) SendAppend(to string, m *messages.LogAppend) {
	p.replicate(to, m.Partition, m)
	if p.world.sabotage.forgedAcks && m.EntryEpoch != 0 {
		sequence := m.PreviousSequence + 1
		ack := &messages.LogAck{
			Epoch: m.Epoch, Session: m.Session, Revision: p.clusterMap.Partitions[m.Partition].Revision,
			LastEpoch: m.EntryEpoch, LastSequence: sequence, Durable: sequence,
		}
		p.after(0, func() { p.turn(int(m.Partition), func(k *keeper.Keeper) { k.Receive(to, ack) }) })
	}
}

func (p *process) Answer(to any, reply proto.Message) {
	if c, ok := to.(*caller); ok {
		p.world.send(p.number, c.place, func() { c.receive(reply) })
	}
}

func (p *process) SendToPrimary(partition int, message proto.Message) {
	p.world.request(p.number, nil, p.clusterMap, partition, message)
}

// request sends a message to whom some map names as a partition's primary. The sender may be nil.
func (w *world) request(from int, sender any, by *messages.ClusterMap, partition int, message proto.Message) {
	if p := w.process(by.Primary(partition).GetId()); p != nil {
		p.receive(from, func() {
			p.turn(partition, func(k *keeper.Keeper) { k.Handle(sender, proto.Clone(message)) })
		})
	}
}
