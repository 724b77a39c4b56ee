package fragment

import (
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/recent"
	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// processName is the name under which each node's Node receives messages.
	processName = "fragments"

	// A node remembers this many bytes of other nodes' plans.
	rememberedPlanBytes = 16 << 20

	idleCoroutinesPerCore = 8
)

// Config is what a Node needs.
type Config struct {
	System     *actor.ActorSystem
	Partitions Partitions
	Clock      *clock.Clock
	// NodeMemory is the working memory of all the queries on the node, and QueryMemory that of each.
	NodeMemory, QueryMemory int64
	// SpillDir holds what does not fit. Empty means the system's temporary folder.
	SpillDir string
	// Functions are those that the user has registered on this node.
	Functions schema.Functions
}

// Node runs fragments for all the coordinators of a cluster. It is safe for concurrent use.
type Node struct {
	config     Config
	address    string
	memory     *exec.Memory
	turns      turns
	coroutines coroutines
	plans      *recent.Cache[uint64, *Plan]
	points     remotePoints
	// unread is the bytes of rows that wait in this node's reducers.
	unread atomic.Int64

	mutex   sync.Mutex
	queries map[uint64]*query
}

// NewNode returns a Node that receives the messages sent to [PID] of its system's address.
func NewNode(config Config) *Node {
	cores := runtime.GOMAXPROCS(0)
	n := &Node{
		config: config, address: config.System.Address(),
		memory: exec.NewMemory(config.NodeMemory, config.SpillDir),
		turns:  turns{cores: cores}, coroutines: make(coroutines, cores*idleCoroutinesPerCore),
		plans: recent.New[uint64, *Plan](rememberedPlanBytes), queries: map[uint64]*query{},
	}
	config.System.ProcessRegistry.Add(process{n}, processName)
	return n
}

// PID names the Node at an address.
func PID(address string) *actor.PID { return actor.NewPID(address, processName) }

// KeyRequestArrived makes fragments leave a core free for a while.
func (n *Node) KeyRequestArrived() { n.turns.noteKeyRequest() }

// OpenQueries is the number of queries that hold anything on this node.
func (n *Node) OpenQueries() int {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return len(n.queries)
}

// MemoryUsed is the working memory that queries hold on this node.
func (n *Node) MemoryUsed() int64 { return n.memory.Used() + n.unread.Load() }

// Work sums up the queries that run on this node.
func (n *Node) Work() metrics.Work {
	return metrics.Work{Open: int64(n.OpenQueries()), Bytes: n.MemoryUsed(), Spilled: n.memory.Spilled()}
}

// Open opens a query on the node at an address, for the reducer that will get its rows.
func (n *Node) Open(address string, open *messages.OpenQuery, plan *Plan, reducer *actor.PID) {
	if address == n.address {
		n.open(open, plan, reducer)
		return
	}
	withPlan := proto.CloneOf(open)
	withPlan.Plan = plan.shared()
	n.config.System.Root.RequestWithCustomSender(PID(address), withPlan, reducer)
}

// Start starts a stage of a query that is open on this node: in the reducer, unless that is nil.
// It may do up to a morsel of the work itself.
func (n *Node) Start(start *messages.StartStage, reducer Reducer) {
	if q := n.query(start.Query); q != nil {
		if s := q.add(start, reducer); s != nil {
			s.start()
		}
	}
}

// Send gives a message to the Node at an address.
func (n *Node) Send(address string, message any) {
	if address == n.address {
		n.receive(message, nil)
		return
	}
	n.config.System.Root.Send(PID(address), message)
}

// Peers lists, perhaps repeatedly, the addresses of the nodes that something here waits for.
func (n *Node) Peers() []string {
	addresses := n.points.addresses()
	for _, q := range n.openQueries() {
		addresses = append(addresses, q.dependencies()...)
	}
	return addresses
}

// Abandon fails whatever waits for the node at an address, which may have missed messages.
func (n *Node) Abandon(address string) {
	lost := NodeLost(address)
	n.points.abandon(address)
	for _, q := range n.openQueries() {
		if slices.Contains(q.dependencies(), address) {
			q.fail(lost)
			n.close(q.id)
		}
	}
}

// Close ends all the queries on the node.
func (n *Node) Close() {
	for _, q := range n.openQueries() {
		q.fail(NodeLost(n.address))
		n.close(q.id)
	}
	n.coroutines.stopAll()
}

// NodeLost is the error of a query that needs the node at an address.
func NodeLost(address string) error {
	return schema.Errorf(schema.CodeNodeLost, "lost node %s, which holds some of the query's data", address)
}

// receive never blocks, because it runs on the goroutine that reads a peer's connection.
func (n *Node) receive(message any, sender *actor.PID) {
	switch m := message.(type) {
	case *messages.OpenQuery:
		if plan, err := n.plan(m.Plan); err != nil {
			n.reply(sender, &messages.StageDone{Error: messages.FromError(err)})
		} else if sender != nil {
			n.open(m, plan, sender)
		}
	case *messages.CloseQuery:
		n.close(m.Query)
	case *messages.RunPoint:
		n.servePoint(m, sender)
	case *messages.PointDone:
		n.points.finish(m)
	case *messages.MeasureTable:
		n.measure(m, sender)
	case interface{ GetQuery() uint64 }:
		// A query is unknown only after it has been closed or has failed, which its reducer knows.
		if q := n.query(m.GetQuery()); q != nil {
			q.receive(m)
		}
	}
}

func (n *Node) reply(to *actor.PID, message any) {
	if to != nil {
		n.config.System.Root.Send(to, message)
	}
}

func (n *Node) plan(shared *messages.SharedPlan) (*Plan, error) {
	if plan, ok := n.plans.Get(shared.GetId()); ok {
		return plan, nil
	}
	plan, err := decodePlan(shared)
	if err == nil {
		n.plans.Add(shared.Id, plan, plan.Bytes+len(shared.Catalog))
	}
	return plan, err
}

func (n *Node) open(open *messages.OpenQuery, plan *Plan, reducer *actor.PID) {
	q, err := newQuery(n, open, plan, reducer)
	if err != nil {
		n.reply(reducer, &messages.StageDone{Error: messages.FromError(err)})
		return
	}
	n.mutex.Lock()
	n.queries[q.id] = q
	n.mutex.Unlock()
	if open.Confirm {
		n.reply(reducer, &messages.QueryOpened{})
	}
}

func (n *Node) close(id uint64) {
	n.mutex.Lock()
	q := n.queries[id]
	delete(n.queries, id)
	n.mutex.Unlock()
	if q != nil {
		q.close()
	}
}

func (n *Node) query(id uint64) *query {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.queries[id]
}

func (n *Node) openQueries() []*query {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return slices.Collect(maps.Values(n.queries))
}

// process lets a Node receive messages with no mailbox, which all queries would have to pass in single file.
type process struct{ node *Node }

func (p process) SendUserMessage(_ *actor.PID, message any) {
	_, message, sender := actor.UnwrapEnvelope(message)
	p.node.receive(message, sender)
}

func (process) SendSystemMessage(*actor.PID, any) {}

func (process) Stop(*actor.PID) {}
