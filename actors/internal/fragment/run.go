package fragment

import (
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/schema"
)

// What a run is doing, as far as whoever wakes it must know.
const (
	active int32 = iota // in a mailbox, in line for a turn, or computing
	woken               // active, and must look again before it parks
	parked              // waits to be woken
)

// run is one stage on one partition, or in the reducer: a fragment. It is the
// Task that its actor gets, again and again, until it has finished. Only one
// goroutine at a time holds it, and all that others may do is wake it.
type run struct {
	stage     *stage
	partition int
	state     atomic.Int32

	// Guarded by the stage's mutex.
	seated, standing bool

	opened    bool
	snapshot  snapshot
	coroutine *coroutine
	hasTurn   bool
	// morselEnd is when the coroutine must pause.
	morselEnd time.Time
	// waiting says that the coroutine paused for some event, and not for the time.
	waiting bool
	err     error
}

// Brief implements Task.
func (r *run) Brief() bool { return !r.opened && r.stage.isOnTrial() }

// Run implements Task.
func (r *run) Run(partition Partition) {
	if !r.opened {
		r.opened = true
		r.snapshot.open(r, partition)
	}
	r.state.Store(active)
	if r.coroutine == nil && !r.begin() {
		return
	}
	if turns := &r.stage.query.node.turns; !r.hasTurn && r.stage.isLong() {
		if !turns.acquire(r) {
			return
		}
		r.hasTurn = true
	}
	switch finished := r.runMorsel(); {
	case finished:
		r.finish()
	case r.waiting:
		r.park()
	default:
		r.submit()
	}
}

// Fail implements Task.
func (r *run) Fail(err error) {
	r.stage.query.fail(err)
	r.endTurn()
	if r.coroutine != nil {
		r.coroutine.resume() // It unwinds without another pause, now that the query is over.
	}
	if r.snapshot.isReady() {
		r.finish()
	}
}

// begin starts the coroutine, unless the run must wait or has nothing left to do.
func (r *run) begin() bool {
	switch {
	case !r.snapshot.isReady():
		r.park()
	case r.interruption() != nil:
		r.finish()
	case r.snapshot.err() != nil:
		r.err = r.snapshot.err()
		r.finish()
	case !r.stage.seat(r):
		r.park()
	default:
		r.coroutine = r.stage.query.node.coroutines.start(r)
	}
	return r.coroutine != nil
}

// compute is the body of the coroutine.
func (r *run) compute() {
	defer func() {
		if cause := recover(); cause != nil {
			r.err = Fault(cause)
		}
	}()
	s, q := r.stage, r.stage.query
	program, err := s.program()
	if err == nil {
		task := exec.Task{Host: r, Router: r, Query: q.shared, Env: &q.env, Observe: observer(r.snapshot.own.reader, false)}
		task.Excluded = q.within != nil && !slices.Contains(q.within.Numbers, uint32(r.partition))
		if q.profiled {
			task.Profile = s.addProfile
		}
		err = program.RunIn(&s.relay, &task)
	}
	r.err = err
}

// Fault is the error of a statement that panicked. It only read, so no data is harmed.
func Fault(cause any) error {
	return schema.Errorf(schema.CodeInternal, "the statement failed on a fault in Troupe: %v", cause)
}

func (r *run) runMorsel() (finished bool) {
	start := time.Now()
	r.morselEnd, r.waiting = start.Add(morsel), false
	onTrial := r.stage.isOnTrial()
	if onTrial {
		r.morselEnd = start.Add(trialMorsel)
	}
	r.snapshot.lock()
	if finished = r.coroutine.resume(); onTrial && !finished {
		r.stage.outgrewTrial.Store(true)
	}
	r.snapshot.unlock()
	r.stage.spent.Add(int64(time.Since(start)))
	r.endTurn()
	return finished
}

func (r *run) finish() {
	if r.coroutine != nil {
		r.stage.query.node.coroutines.retire(r.coroutine)
	}
	r.snapshot.close()
	if r.err != nil && !errors.Is(r.err, exec.ErrEnough) {
		r.stage.query.fail(r.err)
	}
	r.stage.leave(r)
}

// interruption is the error with which a run unwinds when nobody wants more of it.
func (r *run) interruption() error {
	switch {
	case r.stage.query.over.Load():
		return schema.CodeCanceled
	case r.stage.stopped.Load():
		return exec.ErrEnough
	default:
		return nil
	}
}

func (r *run) submit() {
	if reducer := r.stage.reducer; reducer != nil {
		reducer.Submit(r)
		return
	}
	r.stage.query.node.config.Partitions.Submit(r.partition, r)
}

func (r *run) takeTurn() {
	r.hasTurn = true
	r.submit()
}

func (r *run) endTurn() {
	if r.hasTurn {
		r.hasTurn = false
		r.stage.query.node.turns.release()
	}
}

func (r *run) park() {
	if !r.state.CompareAndSwap(active, parked) {
		r.submit()
	}
}

// wake makes the run look again at whatever it waits for. Any goroutine may call it, at any time.
func (r *run) wake() {
	if r.state.Swap(woken) == parked {
		r.submit()
	}
}

// wait is called by the coroutine, and returns when the run has been woken.
func (r *run) wait() error {
	if r.interruption() == nil {
		r.waiting = true
		r.coroutine.pause()
	}
	return r.interruption()
}
