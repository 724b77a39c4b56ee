package store

import (
	"iter"
	"unsafe"

	"github.com/troupe-db/troupe/schema"
)

// change remembers what one write replaced. A slot's changes are linked in order.
type change struct {
	table   *Table
	slot    Slot
	version schema.Version
	// before is the row that snapshots below version see; nil if there was none.
	before       schema.Row
	older, newer *change
	// retained lists the index items that are kept for before's sake.
	retained []retainedItem
	size     int
}

// keepsUndo reports whether the next write needs a before-image. If not, it first
// drops all older ones, so that a slot's changes never have a gap.
func (s *Store) keepsUndo() bool {
	if s.pinned() {
		return true
	}
	if len(s.undo) > 0 {
		s.Trim(schema.Latest)
	}
	return false
}

func (t *Table) recordChange(slot Slot, version schema.Version) *change {
	c, row := t.place(slot)
	undo := &change{table: t, slot: slot, version: version, older: c.undo[uint16(row)], size: int(unsafe.Sizeof(change{}))}
	if c.live.has(row) {
		undo.before = t.Read(slot, nil).Clone()
		for _, value := range undo.before {
			undo.size += value.MemorySize()
		}
	}
	if undo.older != nil {
		undo.older.newer = undo
	}
	if c.undo == nil {
		c.undo = map[uint16]*change{}
	}
	c.undo[uint16(row)], c.newest = undo, max(c.newest, version)
	t.changes++
	t.store.undo, t.store.undoBytes = append(t.store.undo, undo), t.store.undoBytes+undo.size
	return undo
}

// Trim drops before-images that no snapshot at or above oldest needs, with their index items and slots.
func (s *Store) Trim(oldest schema.Version) {
	for len(s.undo) > 0 && s.undo[0].version <= oldest {
		undo := s.undo[0]
		s.undo[0], s.undo, s.undoBytes = nil, s.undo[1:], s.undoBytes-undo.size
		if !undo.table.dropped {
			undo.table.forgetChange(undo)
		}
	}
	if len(s.undo) == 0 {
		s.undo = nil
	}
}

func (t *Table) forgetChange(undo *change) {
	t.changes--
	t.mayResize()
	for _, item := range undo.retained {
		item.release()
	}
	if undo.newer != nil {
		undo.newer.older = nil
		return
	}
	c, row := t.place(undo.slot)
	if delete(c.undo, uint16(row)); len(c.undo) == 0 {
		c.undo, c.newest = nil, 0
	}
	if !c.live.has(row) {
		t.release(undo.slot)
	}
}

// firstChangeAfter is the oldest change of a row above a version; nil if the row is as it was then.
func (c *chunk) firstChangeAfter(row int, version schema.Version) (first *change) {
	if c.newest <= version {
		return nil
	}
	for undo := c.undo[uint16(row)]; undo != nil && undo.version > version; undo = undo.older {
		first = undo
	}
	return first
}

// ChangedSince reports whether the row with this one's key was written or
// deleted above a version, at or below which the node has been pinned.
func (t *Table) ChangedSince(key schema.Row, version schema.Version) bool {
	slot, found := t.locate(key, t.def.KeyPositions())
	if !found {
		return false
	}
	c, row := t.place(slot)
	newest := c.undo[uint16(row)]
	return newest != nil && newest.version > version
}

// Change is one write to a row. Before is nil for an insert, and After for a delete.
type Change struct {
	Version       schema.Version
	Before, After schema.Row
}

// ChangesSince yields every change above a version, at or below which the node
// has been pinned. The rows must not be changed, nor the table meanwhile.
func (t *Table) ChangesSince(version schema.Version) iter.Seq[Change] {
	return func(yield func(Change) bool) {
		for i := 0; t.changes > 0 && i < len(t.store.undo); i++ {
			undo := t.store.undo[i]
			if undo.table == t && undo.version > version && !yield(Change{undo.version, undo.before, undo.after()}) {
				return
			}
		}
	}
}

func (c *change) after() schema.Row {
	switch {
	case c.newer != nil:
		return c.newer.before
	case c.table.IsLive(c.slot):
		return c.table.Read(c.slot, nil)
	default:
		return nil
	}
}
