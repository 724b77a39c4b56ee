package fragment

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// query is one node's part in one execution of a plan.
type query struct {
	node     *Node
	id       uint64
	plan     *Plan
	env      expr.Env
	snapshot *messages.Snapshot
	profiled bool
	within   *messages.Partitions
	reducer  *actor.PID
	shared   *exec.Query

	// over is set, and ended closed, when the query has failed or is closed.
	over  atomic.Bool
	ended chan struct{}

	mutex  sync.Mutex
	stages []*stage // by number; nil until started
	spools map[spoolKey]*exec.Spool
	// peers lists the nodes that rows were exchanged with.
	peers []string
	// reportedRows is how many scanned rows the reducer has been told of.
	reportedRows int64
}

// spoolKey names the rows that a stage has delivered for a partition; for a broadcast, partition 0.
type spoolKey struct{ stage, partition int }

func newQuery(node *Node, open *messages.OpenQuery, plan *Plan, reducer *actor.PID) (*query, error) {
	env, err := node.environment(open.Arguments)
	if err != nil {
		return nil, err
	}
	return &query{
		node: node, id: open.Query, plan: plan, env: env, snapshot: open.Snapshot, profiled: open.Profile,
		within: open.Within, reducer: reducer, shared: node.newBudget(),
		ended: make(chan struct{}), stages: make([]*stage, len(plan.Stages)),
	}, nil
}

// environment decodes a statement's arguments.
func (n *Node) environment(arguments *messages.Arguments) (expr.Env, error) {
	parameters, err := schema.ReadValues(nil, arguments.GetParameters())
	return expr.Env{Parameters: parameters, Now: time.Unix(0, arguments.GetNow()).UTC(), Functions: n.config.Functions}, err
}

// Arguments encodes an environment.
func Arguments(env *expr.Env) *messages.Arguments {
	return &messages.Arguments{Parameters: schema.AppendValues(nil, env.Parameters), Now: env.Now.UnixNano()}
}

func (q *query) receive(message any) {
	switch m := message.(type) {
	case *messages.StartStage:
		if s := q.add(m, nil); s != nil {
			go s.start() // It may compute for a morsel, which a connection's reader must not.
		}
	case *messages.StopStage:
		if s := q.stage(m.Stage); s != nil {
			s.stop()
		}
	case *messages.ExchangedRows:
		q.meet(m.Source)
		go q.keep(m) // A spool may write to disk. Credit bounds these goroutines.
	case *messages.RowsCredit:
		if m.Error != nil {
			q.fail(m.Error.Err())
		} else if s := q.stage(m.Stage); s != nil {
			s.credit(int64(m.Bytes))
		}
	}
}

// add makes ready a stage that runs in the reducer if there is one, and otherwise on the partitions named.
func (q *query) add(start *messages.StartStage, reducer Reducer) *stage {
	if int(start.Stage) >= len(q.stages) {
		q.fail(schema.Errorf(schema.CodeProtocol, "the plan has no stage %d", start.Stage))
		return nil
	}
	for _, site := range start.Readers {
		q.meet(site.Address)
	}
	s := newStage(q, start, reducer)
	q.mutex.Lock()
	q.stages[start.Stage] = s
	q.mutex.Unlock()
	return s
}

func (q *query) stage(number uint32) *stage {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if int(number) >= len(q.stages) {
		return nil
	}
	return q.stages[number]
}

func (q *query) spool(stage, partition int) *exec.Spool {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	key := spoolKey{stage, partition}
	if q.spools[key] == nil {
		if q.spools == nil {
			q.spools = map[spoolKey]*exec.Spool{}
		}
		q.spools[key] = q.shared.NewSpool()
	}
	return q.spools[key]
}

// keep stores rows from another node for the stage that will read them.
func (q *query) keep(rows *messages.ExchangedRows) {
	err := q.spool(int(rows.Stage), int(rows.Partition)).AppendPacked(rows.Batch)
	credit := &messages.RowsCredit{Query: q.id, Stage: rows.Stage, Bytes: uint64(len(rows.Batch)), Error: messages.FromError(err)}
	q.node.Send(rows.Source, credit)
}

func (q *query) meet(address string) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.peers = including(q.peers, address)
}

func (q *query) dependencies() []string {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return append([]string{q.reducer.Address}, q.peers...)
}

// unreportedRows counts the rows scanned since the last call.
func (q *query) unreportedRows() uint64 {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	rows := q.shared.ScannedRows() - q.reportedRows
	q.reportedRows += rows
	return uint64(rows)
}

// fail ends the query, and tells the reducer why unless it had ended already.
func (q *query) fail(err error) {
	if q.end() {
		q.node.reply(q.reducer, &messages.StageDone{Error: messages.FromError(err), ScannedRows: q.unreportedRows()})
	}
}

func (q *query) close() {
	q.end()
	q.shared.Close()
}

// end makes every run unwind, and reports whether this call was the first.
func (q *query) end() bool {
	if q.over.Swap(true) {
		return false
	}
	close(q.ended)
	for number := range uint32(len(q.stages)) {
		if s := q.stage(number); s != nil {
			s.wakeAll()
		}
	}
	return true
}
