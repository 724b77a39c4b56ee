package store

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Probe is a range of the keys of an index.
type Probe struct {
	Index schema.IndexID
	KeyRange
}

type searchPosition struct {
	// clauses are those still to be walked, and Cursor.next is the number of a probe of the first.
	clauses [][]Probe
	// indexes are those that the probes named when the cursor opened.
	indexes []*index
	// found has the slots that this clause has found among allowed, which has those that all earlier ones found.
	found, allowed slotSet
	narrowed       bool
	budget         int
	// Once the current probe is entered, key and slot are the first item not yet visited.
	entered bool
	key     []byte
	slot    Slot
}

// Search opens the cursor on candidates: it gives, once each and in no particular order, every row
// that has a key in some probe of every clause. It may give other rows too, such as one that had
// such a key in another version, so the caller must test them. There must be a clause.
func (c *Cursor) Search(view View, def *schema.Table, clauses [][]Probe) error {
	if err := c.open(view, def, (*Cursor).fillFromSearch); err != nil {
		return err
	}
	at := &c.search
	*at = searchPosition{clauses: clauses, budget: firstBudget, found: at.found[:0], allowed: at.allowed[:0], key: at.key}
	for _, clause := range clauses {
		for _, probe := range clause {
			x, err := c.readableIndex(probe.Index)
			if err != nil {
				return err
			}
			if !slices.Contains(at.indexes, x) {
				at.indexes = append(at.indexes, x)
			}
		}
	}
	c.own = view.ownWrites(c.block.table)
	c.scan = scanPosition{images: c.own.rows, imagesDef: c.own.def}
	return nil
}

func (c *Cursor) fillFromSearch() (bool, error) {
	at := &c.search
	switch {
	case c.fillFromImages():
		return true, nil
	case len(at.clauses) == 0:
		return false, nil
	case slices.ContainsFunc(at.indexes, func(x *index) bool { return c.block.table.index(x.def.ID) != x }):
		return false, errChanged(c.block.planned)
	}
	for budget := at.budget; budget > 0 && len(at.clauses) > 0; budget-- {
		if c.next == len(at.clauses[0]) {
			at.nextClause()
			c.next = 0
		} else if c.walkProbe(at.clauses[0][c.next], &budget) {
			c.next, at.entered = c.next+1, false
		}
	}
	at.budget = min(4*at.budget, maxScatteredRows)
	return true, nil
}

func (at *searchPosition) nextClause() {
	if at.clauses = at.clauses[1:]; len(at.found) == 0 {
		at.clauses = nil
	}
	at.found, at.allowed, at.narrowed = at.allowed[:0], at.found, true
}

// walkProbe notes the slots in a range while the budget lasts, and reports whether it reached the range's end.
func (c *Cursor) walkProbe(probe Probe, budget *int) (finished bool) {
	at, tree := &c.search, c.block.table.index(probe.Index).tree
	if !at.entered {
		at.entered, at.key, at.slot = true, append(at.key[:0], probe.Low...), 0
	}
	finished = true
	tree.ascend(at.key, at.slot, func(it item) bool {
		if at.key = tree.appendKey(at.key[:0], it); !probe.holds(at.key) {
			return false
		}
		if *budget--; *budget < 0 || c.block.isFull(maxScatteredRows) {
			at.slot, finished, *budget = it.slot, false, 0
			return false
		}
		c.note(it.slot)
		return true
	})
	return finished
}

// note takes a slot that a probe has found. Only the last clause reads rows. A slot that
// the view can see keeps its row's items, and is not reused, for as long as the view lasts.
func (c *Cursor) note(slot Slot) {
	at := &c.search
	if at.found.has(slot) || at.narrowed && !at.allowed.has(slot) {
		return
	}
	if at.found.add(slot); len(at.clauses) > 1 {
		return
	}
	if found, visible := c.view.resolve(c.block.table, slot); visible && !c.own.shadows(slot) {
		c.block.add(found)
	}
}

// slotSet is a bitmap that grows.
type slotSet []uint64

func (s *slotSet) has(slot Slot) bool {
	return int(slot/64) < len(*s) && (*s)[slot/64]>>(slot%64)&1 != 0
}

func (s *slotSet) add(slot Slot) {
	if missing := int(slot/64) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]uint64, missing)...)
	}
	(*s)[slot/64] |= 1 << (slot % 64)
}
