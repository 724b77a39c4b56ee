package replica_test

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
)

// group is the copies of one partition, with the network and placement in a spec's hands.
type group struct {
	members    []*member
	assignment replica.Assignment
	inFlight   []func()
	// proposal is the last request to placement, and holdProposals keeps it from being granted.
	proposal      *messages.ChangePartition
	holdProposals bool
}

// member is a copy whose state is the list of its records.
type member struct {
	*replica.Replica
	group   *group
	name    string
	records []string
	// deaf members get no maps, cutOff ones no messages either, and slowDisk ones sync nothing.
	deaf, cutOff, slowDisk bool
	// busy members send no snapshot.
	busy            bool
	ticket          uint64
	wantsCheckpoint bool

	floor               uint64
	entries, snapshots  int
	confirmed, doubtful []string
}

// newGroup returns members a, b, c and d, of which those named hold copies, the first as primary.
func newGroup(holders ...string) (g *group, a, b, c, d *member) {
	g = &group{}
	for _, name := range []string{"a", "b", "c", "d"} {
		m := &member{group: g, name: name}
		m.Replica = replica.New(replica.Config{
			Self: name, State: m, Peers: m, Disk: m, Deliver: m.deliver,
			Propose: func(change *messages.ChangePartition) { g.proposal = change },
		})
		g.members = append(g.members, m)
	}
	g.assignment.Origin = 1
	g.promote(holders...)
	return g, g.members[0], g.members[1], g.members[2], g.members[3]
}

// promote starts an epoch with the given copies, as placement does after a death.
func (g *group) promote(holders ...string) {
	a := &g.assignment
	a.Epoch, a.Primary, a.InSync = a.Epoch+1, holders[0], holders
	g.target(holders...)
}

func (g *group) target(members ...string) {
	g.assignment.Targets = members
	g.assignment.Revision++
	g.settle()
}

// settle runs until nothing more happens without time passing.
func (g *group) settle() {
	for busy := true; busy; {
		for _, m := range g.members {
			m.turn()
		}
		due := g.inFlight
		g.inFlight = nil
		for _, deliver := range due {
			deliver()
		}
		busy = g.grant() || len(due) > 0
	}
}

func (g *group) grant() bool {
	a, change := &g.assignment, g.proposal
	if g.holdProposals || change == nil || change.Revision != a.Revision {
		return false
	}
	a.Revision, a.Primary, a.InSync = a.Revision+1, change.Primary, change.InSync
	if change.NewEpoch {
		a.Epoch, a.Floor = a.Epoch+1, change.Floor
	}
	return true
}

func (g *group) pass(ticks int) {
	for range ticks {
		for _, m := range g.members {
			m.Tick()
		}
		g.settle()
	}
}

func (m *member) turn() {
	if !m.cutOff && !m.deaf {
		m.Assign(m.group.assignment)
	}
	m.Flush()
	if m.slowDisk {
		return
	}
	if m.wantsCheckpoint {
		at, _ := m.Snapshot()
		m.Checkpointed(at)
		m.wantsCheckpoint = false
	}
	m.Synced(m.ticket)
	m.Flush()
}

// write makes one record for each word, and asks for the word as its reply.
func (m *member) write(words ...string) {
	for _, word := range words {
		m.records = append(m.records, word)
		m.Append([]byte(word))
		m.Reply(replica.Reply{Message: word})
	}
	m.group.settle()
}

func (m *member) deliver(reply replica.Reply, safe bool) {
	if safe {
		m.confirmed = append(m.confirmed, reply.Message.(string))
	} else {
		m.doubtful = append(m.doubtful, reply.Message.(string))
	}
}

func (m *member) send(to string, receive func(*member)) {
	peer := m.group.members[to[0]-'a']
	if !m.cutOff && !peer.cutOff {
		m.group.inFlight = append(m.group.inFlight, func() { receive(peer) })
	}
}

func (m *member) SendAppend(to string, message *messages.LogAppend) {
	m.send(to, func(peer *member) { peer.ReceiveAppend(m.name, message) })
}

func (m *member) SendChunk(to string, message *messages.SnapshotChunk) {
	m.send(to, func(peer *member) { peer.ReceiveChunk(m.name, message) })
}

func (m *member) SendAck(to string, message *messages.LogAck) {
	m.send(to, func(peer *member) { peer.ReceiveAck(m.name, message) })
}

func (m *member) Apply(record []byte) error {
	m.records = append(m.records, string(record))
	return nil
}

func (m *member) Import(chunk []byte) error {
	if len(chunk) == 0 {
		m.snapshots++
		return nil
	}
	return m.Apply(chunk)
}

func (m *member) Export() replica.Export { return &export{slices.Clone(m.records)} }
func (m *member) Reset()                 { m.records = nil }
func (m *member) Lead(floor uint64)      { m.floor = floor }
func (m *member) Follow()                {}
func (m *member) Floor() uint64          { return m.floor + 100 }
func (m *member) Void()                  { m.wantsCheckpoint = false }
func (m *member) Checkpoint()            { m.wantsCheckpoint = true }

func (m *member) Seed() replica.Export {
	if m.busy {
		return nil
	}
	return m.Export()
}

func (m *member) Write(replica.Entry) uint64 {
	m.entries++
	m.ticket++
	return m.ticket
}

// export yields a chunk for each record, and then an empty one.
type export struct{ rest []string }

func (e *export) Next() (chunk []byte, last bool) {
	if len(e.rest) == 0 {
		return nil, true
	}
	chunk, e.rest = []byte(e.rest[0]), e.rest[1:]
	return chunk, false
}

func (*export) Close() {}
