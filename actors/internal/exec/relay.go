package exec

import "sync"

// Relay passes trees on among the runs of one stage of one query on one node. Partial groups and half-filled
// batches go along with a tree, so a node sends them once for each core, and not once for each partition.
// Rows arrive only if every run takes place. A nil Relay passes nothing on.
type Relay struct {
	mu sync.Mutex
	// Each waiting tree will be taken, since they are never more than the runs to come.
	waiting []*tree
	toCome  int
}

// Expect says how many runs there will be, before the first.
func (r *Relay) Expect(runs int) { r.toCome = runs }

// take starts a run, and returns the tree that it must go on with, if any.
func (r *Relay) take() (t *tree) {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.toCome--
	if last := len(r.waiting) - 1; last >= 0 {
		t, r.waiting = r.waiting[last], r.waiting[:last]
	}
	return t
}

// passOn ends a tree's run and keeps the tree for a later one, unless there is none.
func (r *Relay) passOn(t *tree) bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.waiting) >= r.toCome {
		return false
	}
	t.end()
	r.waiting = append(r.waiting, t)
	return true
}
