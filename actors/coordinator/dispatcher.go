package coordinator

import "sync/atomic"

const (
	// idleWorkers bounds the goroutines that a dispatcher keeps waiting.
	idleWorkers = 64
	// throughput is Proto.Actor's default number of messages between two yields.
	throughput = 300
)

// dispatcher runs coordinator actors on goroutines that it keeps, because growing a
// new stack to the depth that a statement needs costs a tenth of a small query.
type dispatcher struct {
	work chan func()
	idle atomic.Int32
	stop <-chan struct{}
}

// Schedule implements actor.Dispatcher.
func (d *dispatcher) Schedule(run func()) {
	select {
	case d.work <- run:
	default:
		go d.serve(run)
	}
}

// Throughput implements actor.Dispatcher.
func (d *dispatcher) Throughput() int { return throughput }

func (d *dispatcher) serve(run func()) {
	for ; run != nil; run = d.next() {
		run()
	}
}

// next returns nil when the goroutine should end.
func (d *dispatcher) next() (run func()) {
	defer d.idle.Add(-1)
	if d.idle.Add(1) <= idleWorkers {
		select {
		case run = <-d.work:
		case <-d.stop:
		}
	}
	return run
}
