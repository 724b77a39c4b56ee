package fragment

import "iter"

// coroutine runs straight-line work that can pause, so that the actor which
// resumes it gets back to its mailbox. Coroutines are reused because growing a
// new stack costs more than a small fragment does.
type coroutine struct {
	next  func() (finished, alive bool)
	stop  func()
	yield func(finished bool) bool
	work  worker
}

// worker is the body of a coroutine.
type worker interface{ compute() }

func newCoroutine() *coroutine {
	c := &coroutine{}
	c.next, c.stop = iter.Pull(func(yield func(bool) bool) {
		c.yield = yield
		for {
			c.work.compute()
			c.work = nil
			if !yield(true) {
				return
			}
		}
	})
	return c
}

// resume continues the work until it pauses or ends.
func (c *coroutine) resume() (finished bool) {
	finished, _ = c.next()
	return finished
}

// pause is called by the work, and returns at the next resume.
func (c *coroutine) pause() {
	c.yield(false)
}

// coroutines keeps idle coroutines. A sync.Pool would not do: a coroutine that
// is dropped without being stopped leaks its goroutine.
type coroutines chan *coroutine

func (idle coroutines) start(work worker) *coroutine {
	var c *coroutine
	select {
	case c = <-idle:
	default:
		c = newCoroutine()
	}
	c.work = work
	return c
}

// retire takes back a coroutine whose work has finished.
func (idle coroutines) retire(c *coroutine) {
	select {
	case idle <- c:
	default:
		c.stop()
	}
}

func (idle coroutines) stopAll() {
	for {
		select {
		case c := <-idle:
			c.stop()
		default:
			return
		}
	}
}
