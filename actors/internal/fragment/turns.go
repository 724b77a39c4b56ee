package fragment

import (
	"sync"
	"sync/atomic"
	"time"
)

const (
	// morsel is how long a fragment runs before it returns to its mailbox.
	morsel = 200 * time.Microsecond

	// trialMorsel is the same for a fragment that runs on the goroutine that started it.
	trialMorsel = 20 * time.Microsecond

	// keyTrafficMemory is how long after a key request a core stays free.
	keyTrafficMemory = 50 * time.Millisecond
)

// turns shares a node's cores among the fragments that want them, a morsel at
// a time and first come, first served. While key requests are arriving it
// leaves one core free, because Go polls sockets late when all are busy.
type turns struct {
	cores      int
	keyTraffic atomic.Bool

	mutex       sync.Mutex
	taken       int
	waiting     []turnTaker
	reserveTill time.Time
}

// turnTaker is told when the turn that it waited for has come.
type turnTaker interface {
	takeTurn()
}

func (t *turns) noteKeyRequest() {
	if !t.keyTraffic.Load() { // Mostly a load, so that the cache line stays shared.
		t.keyTraffic.Store(true)
	}
}

// acquire reports whether a turn is free now. If not, the taker waits in line.
func (t *turns) acquire(taker turnTaker) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if len(t.waiting) == 0 && t.taken < t.limit() {
		t.taken++
		return true
	}
	t.waiting = append(t.waiting, taker)
	return false
}

// release ends a turn, and passes the free ones on.
func (t *turns) release() {
	t.mutex.Lock()
	t.taken--
	free := min(len(t.waiting), max(t.limit()-t.taken, 0))
	next := t.waiting[:free:free]
	t.waiting = t.waiting[free:]
	t.taken += free
	t.mutex.Unlock()

	for i, taker := range next {
		next[i] = nil
		taker.takeTurn()
	}
}

func (t *turns) limit() int {
	now := time.Now()
	if t.keyTraffic.Swap(false) {
		t.reserveTill = now.Add(keyTrafficMemory)
	}
	if now.Before(t.reserveTill) {
		return max(t.cores-1, 1)
	}
	return t.cores
}
