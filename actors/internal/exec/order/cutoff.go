package order

import (
	"sync"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// cutoff is the worst first key that can still make a top-N. Rows beyond it are
// dropped on arrival, and by the scan below if one takes the sieve.
type cutoff struct {
	key      Key
	attached bool
	parallel bool
	sieve    flow.Sieve
	// best is shared with the query's other partitions on this node: their rows all meet in one top-N later.
	best *bestCutoff
	rows []int32
}

type bestCutoff struct {
	mu    sync.Mutex
	value schema.Value
}

func (c *cutoff) attach(key Key, input flow.Operator, parallel bool) {
	c.key, c.attached, c.parallel = key, true, parallel
	c.sieve = flow.Sieve{KeepsNulls: !key.NullsLast, Moves: true}
	flow.Sift(input, key.Column, &c.sieve)
}

func (c *cutoff) open(step *flow.Step) {
	if c.parallel {
		c.best, _ = flow.Shared(step, func() *bestCutoff { return &bestCutoff{} })
		c.offer(schema.Value{})
	}
}

func (c *cutoff) close() {
	c.best = nil
	c.sieve.Clear()
}

// candidates returns the rows of a batch that are within the cutoff, or reports that all are.
func (c *cutoff) candidates(batch *schema.Batch) (rows []int32, all bool) {
	if !c.sieve.IsSet() {
		return nil, true
	}
	c.rows = c.sieve.Within(batch.Columns[c.key.Column], c.rows)
	return c.rows, false
}

// tighten notes that there are enough rows as good as this one.
func (c *cutoff) tighten(batch *schema.Batch, row int) {
	if c.attached {
		c.offer(batch.Columns[c.key.Column].Value(row).Clone())
	}
}

func (c *cutoff) offer(value schema.Value) {
	if c.best != nil {
		c.best.mu.Lock()
		c.best.value = c.better(c.best.value, value)
		value = c.best.value
		c.best.mu.Unlock()
	}
	if c.key.Descending {
		c.sieve.Low = c.better(c.sieve.Low, value)
	} else {
		c.sieve.High = c.better(c.sieve.High, value)
	}
}

// better picks the tighter of two cutoffs, where NULL is none.
func (c *cutoff) better(a, b schema.Value) schema.Value {
	if a.IsNull() || !b.IsNull() && (schema.Compare(b, a) > 0) == c.key.Descending {
		return b
	}
	return a
}
