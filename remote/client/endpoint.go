package client

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

const (
	dialTimeout = 3 * time.Second
	redialPause = 250 * time.Millisecond
)

// A node answers one connection's small requests on one core, and meanwhile their callers all wait.
// So calls that crowd a link spill over to another, which is dialled when first needed.
const (
	crowdedCalls = 8
	// linksPerCore, over all nodes, keeps the client busy while some of its calls are away.
	// More would only make smaller batches, and so more system calls.
	linksPerCore     = 2
	mostLinksPerNode = 8
)

// endpoint is an address at which a node may be, and the link to it if there is one.
type endpoint struct {
	grid    *Grid
	address string
	link    atomic.Pointer[link]
	// overflow is the next way to the same address, or nil for the last.
	overflow *endpoint

	mutex sync.Mutex
	// dialled is closed when the dial under way ends; nil while there is none.
	dialled  chan struct{}
	failure  error
	failedAt time.Time
}

func newEndpoint(grid *Grid, address string) (first *endpoint) {
	for range mostLinksPerNode {
		first = &endpoint{grid: grid, address: address, overflow: first}
	}
	return first
}

// open returns the first link that is not crowded, or else the least crowded. It is nil unless the first is open.
func (e *endpoint) open() *link {
	best := e.link.Load()
	if !best.isOpen() {
		return nil
	}
	for spare := e.grid.routes.Load().linksPerNode - 1; spare > 0 && best.waiting.Load() >= crowdedCalls; spare-- {
		e = e.overflow
		l := e.link.Load()
		if !l.isOpen() {
			_, _ = e.startDial() // for a later call
			break
		}
		if l.waiting.Load() < best.waiting.Load() {
			best = l
		}
	}
	return best
}

// links yields all the links that are open.
func (e *endpoint) links(yield func(*link) bool) {
	for ; e != nil; e = e.overflow {
		if l := e.link.Load(); l.isOpen() && !yield(l) {
			return
		}
	}
}

// reach returns an open link, or nil. It waits for a dial unless the last one
// failed, so that a node that cannot be reached does not slow every request.
func (e *endpoint) reach(ctx context.Context) *link {
	if l := e.open(); l != nil {
		return l
	}
	if dialled, failure := e.startDial(); failure == nil {
		select {
		case <-dialled:
		case <-ctx.Done():
		}
	}
	return e.open()
}

// startDial dials in the background, unless a dial is under way or has only just
// failed. It returns a channel that is closed once none is, and the last failure.
func (e *endpoint) startDial() (<-chan struct{}, error) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if e.dialled != nil {
		return e.dialled, e.failure
	}
	dialled := make(chan struct{})
	if e.link.Load().isOpen() || e.failure != nil && time.Since(e.failedAt) < redialPause {
		close(dialled)
	} else {
		e.dialled = dialled
		go e.dial()
	}
	return dialled, e.failure
}

func (e *endpoint) dial() {
	ctx, cancel := context.WithTimeout(e.grid.life, dialTimeout)
	defer cancel()
	l, err := dial(ctx, e.grid, e.address)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if err == nil {
		e.link.Store(l)
	}
	e.failure, e.failedAt = err, time.Now()
	close(e.dialled)
	e.dialled = nil
	if e.grid.life.Err() != nil {
		e.hangUp()
	}
}

func (e *endpoint) lastFailure() error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return e.failure
}

func (e *endpoint) hangUp() {
	for l := range e.links {
		l.conn.Close()
	}
}
