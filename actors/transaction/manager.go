package transaction

import (
	"math/rand/v2"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Name is the name of each node's transaction actor.
const Name = "transactions"

// Placement tells where partitions lie and what tables exist.
type Placement interface {
	Map() *messages.ClusterMap
	Catalog() *schema.Catalog
}

// Config is what a Manager needs of its node.
type Config struct {
	System    *actor.ActorSystem
	Clock     *clock.Clock
	Placement Placement
	// Primary finds a partition's primary, or returns nil while it has none.
	Primary func(partition int) *actor.PID
	// CopyName is the name of a partition's actor on any node.
	CopyName func(partition int) string
}

// Manager runs the transactions of one node. It is safe for concurrent use.
type Manager struct {
	config Config
	self   *actor.PID
	// driver belongs to the actor.
	driver  *commit.Driver
	stopped chan struct{}
}

// New starts the node's transaction actor.
func New(config Config) (*Manager, error) {
	m := &Manager{config: config, stopped: make(chan struct{})}
	m.driver = commit.NewDriver(network{m, config.Placement}, config.Clock, rand.Uint64()|1)
	var err error
	if m.self, err = config.System.Root.SpawnNamed(actor.PropsFromFunc(m.receive), Name); err != nil {
		return nil, err
	}
	go m.tick()
	return m, nil
}

// tick keeps the driver's time. Proto.Actor's own scheduler races when it is canceled.
func (m *Manager) tick() {
	ticker := time.NewTicker(commit.TickInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			m.config.System.Root.Send(m.self, m.driver.Tick)
		case <-m.stopped:
			return
		}
	}
}

// PID is the actor, which takes TxRequests that belong to no session.
func (m *Manager) PID() *actor.PID { return m.self }

// Close stops the actor. The partitions finish or abort what it leaves open.
func (m *Manager) Close() error {
	defer close(m.stopped)
	return m.config.System.Root.PoisonFuture(m.self).Wait()
}

func (m *Manager) receive(ctx actor.Context) {
	switch message := ctx.Message().(type) {
	case func():
		message()
	case proto.Message:
		m.driver.Handle(ctx.Sender(), message)
	}
}

// post runs work in the actor.
func (m *Manager) post(work func()) { m.config.System.Root.Send(m.self, work) }

// network carries the driver's messages.
type network struct {
	manager *Manager
	Placement
}

func (n network) ToPartition(partition int, message proto.Message) {
	n.Reply(n.manager.config.Primary(partition), message)
}

func (n network) ToCopy(member *messages.Member, partition int, message proto.Message) {
	n.Reply(actor.NewPID(member.Address, n.manager.config.CopyName(partition)), message)
}

func (n network) ToNode(member *messages.Member, message proto.Message) {
	n.Reply(actor.NewPID(member.Address, Name), message)
}

func (n network) Reply(to any, message proto.Message) {
	if pid, _ := to.(*actor.PID); pid != nil {
		n.manager.config.System.Root.RequestWithCustomSender(pid, message, n.manager.self)
	}
}
