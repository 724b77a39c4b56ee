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

// endpoint is an address at which a node may be, and the link to it if there is one.
type endpoint struct {
	grid    *Grid
	address string
	link    atomic.Pointer[link]

	mutex sync.Mutex
	// dialled is closed when the dial under way ends; nil while there is none.
	dialled  chan struct{}
	failure  error
	failedAt time.Time
}

// reach returns the open link, or nil. It waits for a dial unless the last one
// failed, so that a node that cannot be reached does not slow every request.
func (e *endpoint) reach(ctx context.Context) *link {
	if l := e.link.Load(); l.isOpen() {
		return l
	}
	if dialled, failure := e.startDial(); failure == nil {
		select {
		case <-dialled:
		case <-ctx.Done():
		}
	}
	if l := e.link.Load(); l.isOpen() {
		return l
	}
	return nil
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
	if l := e.link.Load(); l.isOpen() {
		l.conn.Close()
	}
}
