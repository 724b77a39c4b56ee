package join

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// walk lists the pairs of a probing row and a built row that have equal keys. It
// takes one step along all chains at a time, so that their cache misses overlap.
type walk struct {
	chains *chains
	// active lists the probing rows whose chains go on, and at where each has got to.
	active, at     []int32
	probing, built []int32
	// aligned says that the pairs are one for each probing row, in order.
	aligned bool
	rows    int
}

// start finds the chain of each probing row, given the number of its key.
func (w *walk) start(c *chains, ids []int32) {
	w.chains, w.rows = c, len(ids)
	active, at, kept := schema.Sized(w.active, len(ids)), schema.Sized(w.at, len(ids)), 0
	for row, id := range ids {
		head := c.heads[id+1]
		active[kept], at[kept] = int32(row), head
		kept += flow.Count(head != endOfChain)
	}
	w.active, w.at = active[:kept], at[:kept]
}

// advance fills probing and built with about a batch of further pairs, and reports whether there were any.
func (w *walk) advance() bool {
	w.aligned = len(w.active) == w.rows
	if !w.chains.longer {
		w.probing, w.active, w.built, w.at = w.active, w.probing[:0], w.at, w.built[:0]
		return len(w.probing) > 0
	}
	w.probing, w.built = w.probing[:0], w.built[:0]
	for len(w.active) > 0 && (len(w.probing) == 0 || len(w.probing)+len(w.active) <= schema.BatchRows) {
		w.probing, w.built = append(w.probing, w.active...), append(w.built, w.at...)
		w.step()
	}
	w.aligned = w.aligned && len(w.probing) == w.rows
	return len(w.probing) > 0
}

func (w *walk) step() {
	active, at, next, kept := w.active, w.at, w.chains.next, 0
	for i, row := range at {
		following := next[row]
		active[kept], at[kept] = active[i], following
		kept += flow.Count(following != endOfChain)
	}
	w.active, w.at = active[:kept], at[:kept]
}

// skip abandons the chains of the probing rows that are flagged.
func (w *walk) skip(flags []bool) {
	kept := 0
	for i, row := range w.active {
		w.active[kept], w.at[kept] = row, w.at[i]
		kept += flow.Count(!flags[row])
	}
	w.active, w.at = w.active[:kept], w.at[:kept]
}

// flagBuilt flags every built row that is in a pair, without listing the pairs.
func (w *walk) flagBuilt(flags []bool) {
	for _, row := range w.at {
		for ; row != endOfChain && !flags[row]; row = w.chains.next[row] {
			flags[row] = true
		}
	}
}
