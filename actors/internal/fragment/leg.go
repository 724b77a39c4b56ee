package fragment

import (
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

// leg is one node's part in a tour. It takes a point to each partition on its route in turn, and reads
// them all at one version. It is one task, so it holds one set of operators and needs no lock.
type leg struct {
	*Point
	at     schema.Version
	budget *exec.Query
	// sought, unless it is nil, spares the run in a partition that lacks these keys.
	sought *store.Sought
	// busy lists the partitions that were busy when first asked, and are still to be visited.
	busy []uint32
	// met is set by the first of two to come: the visit's end, and the return from asking for it. The second goes on.
	met atomic.Bool

	// unsettled counts the partitions whose writes are not yet safe, and the walk itself.
	unsettled atomic.Int32
	inDoubt   atomic.Bool
	onSettled func(error)
}

func startLeg(point *Point) {
	l := &leg{Point: point, at: point.node.config.Clock.HoldNow(), budget: point.node.newBudget()}
	l.dash.out, l.onSettled = &l.collected, l.settled
	l.unsettled.Store(1)
	l.sought, l.outcome = l.Plan.Stages[0].sought(&l.Env)
	for i := 0; i < len(l.route) && l.outcome == nil; i++ {
		if l.met.Store(false); !l.node.config.Partitions.Offer(int(l.route[i]), l) {
			l.busy = append(l.busy, l.route[i])
		}
	}
	l.walk()
}

// walk visits the partitions that were busy. It returns early when it must queue at one.
func (l *leg) walk() {
	for len(l.busy) > 0 && l.outcome == nil {
		next := l.busy[0]
		l.busy = l.busy[1:]
		l.met.Store(false)
		if l.node.config.Partitions.Submit(int(next), l); !l.met.Swap(true) {
			return
		}
	}
	if l.outcome == nil { // A leg that is declined goes on as a scan, which must not take a core from itself.
		l.node.KeyRequestArrived()
	}
	l.node.config.Clock.Release(l.at)
	l.result.ScannedRows, l.result.Until = uint64(l.budget.ScannedRows()), uint64(l.at)
	l.result.Rows, l.result.Batch = uint64(l.collected.rows), l.collected.pack()
	l.budget.Close()
	l.settled(nil)
}

// Run implements Task.
func (l *leg) Run(partition Partition) { l.leave(l.visit(partition)) }

// Fail implements Task.
func (l *leg) Fail(err error) { l.leave(err) }

func (l *leg) visit(partition Partition) error {
	if l.met.Load() {
		l.dash.checkpoints = 0 // Time spent in a mailbox says nothing of the query's size.
	}
	machine, err := partition.Entries()
	if err != nil {
		return err
	}
	view, since, ok := machine.Glance(l.at, l.Plan.Tables)
	if !ok {
		return errDeclined
	}
	l.dash.view, l.result.Since = view, max(l.result.Since, uint64(since))
	if l.sought == nil || !view.Store.Lacks(l.sought) {
		if err := l.dash.run(l.Plan.Stages[0], exec.Task{Query: l.budget, Env: &l.Env}); err != nil {
			return err
		}
	}
	l.unsettled.Add(1)
	partition.Settle(l.onSettled)
	return nil
}

func (l *leg) leave(err error) {
	l.outcome = err
	if l.met.Swap(true) {
		go l.walk() // Walking on from here would keep this partition busy.
	}
}

func (l *leg) settled(doubt error) {
	if doubt != nil {
		l.inDoubt.Store(true)
	}
	switch {
	case l.unsettled.Add(-1) > 0:
	case l.inDoubt.Load():
		l.finish(errDeclined)
	default:
		l.finish(l.outcome)
	}
}
