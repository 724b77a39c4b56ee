package store

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// About so many index items can be walked in the time that it takes to read and test a row, and to seek a key.
const itemsInRow, itemsInSeek = 16, 8

// Probe is a range of the keys of an index or, if PrimaryKey is set, just that key, as [Cursor.Lookup] takes it.
type Probe struct {
	Index schema.IndexID
	KeyRange
	// Seek, if set, leaves out some keys in the range. It returns a wanted key as it is, and for any other, a later one at which to go on.
	Seek       func(key []byte) []byte
	PrimaryKey schema.Row
}

type searchPosition struct {
	// indexes are those that the probes named when the cursor opened.
	indexes []*index
	// walks has the clauses that are under way. They take turns, so that a broad one cannot hold up a narrow one.
	walks []*clauseWalk
	// streams is set if there is one clause, whose rows are read as they are found.
	streams bool
	// common has the slots that all finished clauses found, and worth is how many items a clause may walk to rule some out.
	common slotSet
	worth  int
	budget int
}

type clauseWalk struct {
	// probes are those still to be walked. Once the first is entered, key and slot are the first item not yet visited.
	probes  []Probe
	entered bool
	key     []byte
	slot    Slot
	visited int
	found   slotSet
	// sought is what the probe's Seek last returned.
	sought []byte
}

// Search opens the cursor on candidates: it gives, once each and in no particular order, every row
// that has a key in some probe of every clause. It may give other rows too, such as one that had
// such a key in another version, so the caller must test them. There must be a clause.
func (c *Cursor) Search(view View, def *schema.Table, clauses [][]Probe) error {
	if err := c.open(view, def, (*Cursor).fillFromSearch); err != nil {
		return err
	}
	c.search = searchPosition{streams: len(clauses) == 1, worth: math.MaxInt, budget: firstBudget}
	for _, probes := range clauses {
		c.search.walks = append(c.search.walks, &clauseWalk{probes: probes})
		for _, probe := range probes {
			if probe.PrimaryKey != nil {
				continue
			}
			x, err := c.readableIndex(probe.Index)
			if err != nil {
				return err
			}
			if !slices.Contains(c.search.indexes, x) {
				c.search.indexes = append(c.search.indexes, x)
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
	case len(at.walks) == 0:
		return c.fillFromCommon(), nil
	case slices.ContainsFunc(at.indexes, func(x *index) bool { return c.block.table.index(x.def.ID) != x }):
		return false, errChanged(c.block.planned)
	}
	if err := c.requireStoredAlike(c.block.planned.Key...); err != nil {
		return false, err
	}
	for _, walk := range at.walks {
		if c.advance(walk); len(walk.probes) == 0 && !at.streams {
			at.intersect(walk.found)
		}
	}
	at.walks = slices.DeleteFunc(at.walks, func(walk *clauseWalk) bool { return len(walk.probes) == 0 || walk.visited >= at.worth })
	at.budget = min(4*at.budget, maxScatteredRows)
	return true, nil
}

func (at *searchPosition) intersect(found slotSet) {
	if at.worth == math.MaxInt {
		at.common = found
	}
	at.common, at.worth = at.common[:min(len(at.common), len(found))], 0
	for i := range at.common {
		at.common[i] &= found[i]
		at.worth += itemsInRow * bits.OnesCount64(at.common[i])
	}
}

// advance gives a clause one turn.
func (c *Cursor) advance(walk *clauseWalk) {
	t, end := c.block.table, walk.visited+c.search.budget
	hasRoom := func() bool { return walk.visited < end && !c.block.isFull(maxScatteredRows) }
	for ; len(walk.probes) > 0 && hasRoom(); walk.probes, walk.entered, walk.visited = walk.probes[1:], false, walk.visited+1 {
		if key := walk.probes[0].PrimaryKey; key == nil {
			for !c.walkProbe(walk, hasRoom) {
				if !hasRoom() {
					return
				}
			}
		} else if slot, found := t.locate(c.rowWithKey(key), t.def.KeyPositions()); found {
			c.note(walk, slot)
		}
	}
}

// walkProbe notes the slots in a clause's first range until room runs out or it must seek, and reports whether it reached the range's end.
func (c *Cursor) walkProbe(walk *clauseWalk, hasRoom func() bool) (finished bool) {
	probe := &walk.probes[0]
	if !walk.entered {
		walk.entered, walk.key, walk.slot = true, append(walk.key[:0], probe.Low...), 0
		walk.sought = walk.sought[:0]
	}
	finished = true
	passed := 0
	tree := c.block.table.index(probe.Index).tree
	tree.ascend(walk.key, walk.slot, func(it item) bool {
		if walk.key, walk.slot = tree.appendKey(walk.key[:0], it), it.slot; !probe.holds(walk.key) {
			return false
		}
		if finished = hasRoom(); finished {
			if walk.visited++; probe.Seek == nil || walk.reaches(probe) {
				passed = 0
				c.note(walk, it.slot)
			} else if passed++; passed == itemsInSeek {
				walk.key, walk.slot, finished = append(walk.key[:0], walk.sought...), 0, false
			}
		}
		return finished
	})
	return finished
}

// reaches reports that the current key is wanted. It asks the probe once for each key that it has not ruled out.
func (w *clauseWalk) reaches(probe *Probe) bool {
	if bytes.Compare(w.key, w.sought) > 0 {
		w.sought = append(w.sought[:0], probe.Seek(w.key)...)
	}
	return bytes.Equal(w.key, w.sought)
}

// note takes a slot that a probe has found. One that the view can see keeps its
// row's items, and is not reused, for as long as the view lasts.
func (c *Cursor) note(walk *clauseWalk, slot Slot) {
	if walk.found.add(slot) && c.search.streams {
		c.addCandidate(slot)
	}
}

// fillFromCommon counts in Cursor.next the words of the set that it has emptied.
func (c *Cursor) fillFromCommon() (more bool) {
	for common, read := c.search.common, 0; c.next < len(common); c.next++ {
		for word := &common[c.next]; *word != 0; *word &= *word - 1 {
			if read++; read > maxScatteredRows || c.block.isFull(maxScatteredRows) {
				return true
			}
			c.addCandidate(Slot(64*c.next + bits.TrailingZeros64(*word)))
		}
	}
	return len(c.block.refs) > 0
}

func (c *Cursor) addCandidate(slot Slot) {
	if t := c.block.table; slot < t.End() && !c.own.shadows(slot) {
		if found, visible := c.view.resolve(t, slot); visible {
			c.block.add(found)
		}
	}
}

// slotSet is a bitmap that grows.
type slotSet []uint64

func (s *slotSet) add(slot Slot) (isNew bool) {
	if missing := int(slot/64) + 1 - len(*s); missing > 0 {
		*s = append(*s, make([]uint64, missing)...)
	}
	word, bit := &(*s)[slot/64], uint64(1)<<(slot%64)
	isNew = *word&bit == 0
	*word |= bit
	return isNew
}
