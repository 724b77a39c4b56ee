package store

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// View is a store as of a version, with a transaction's own writes on top.
// It does not show the rows that have expired by then.
// The node must stay pinned at or below At for as long as writes can happen
// beside a reader; a reader that ends before the next write may use schema.Latest.
type View struct {
	Store   *Store
	At      schema.Version
	Overlay *Overlay // may be nil
}

// Get reads the row that has this one's key, by the table's current definition, reusing the memory of into.
func (v View) Get(t *Table, key, into schema.Row) (schema.Row, bool) {
	found, ok := v.find(t, key)
	switch {
	case !ok || t.hasExpired(found, v.At):
		return into[:0], false
	case found.image != nil:
		return append(into[:0], found.image...), true
	default:
		return t.Read(found.slot, into), true
	}
}

// rowRef is a visible row: a live slot, or else an image from the undo log or the overlay.
type rowRef struct {
	image schema.Row
	slot  Slot
	// origin is the number of the key or range that found it.
	origin int32
}

func (v View) find(t *Table, key schema.Row) (rowRef, bool) {
	if row, written := v.Overlay.Get(t.def, key); written {
		return rowRef{image: row}, row != nil
	}
	slot, found := t.locate(key, t.def.KeyPositions())
	if !found {
		return rowRef{}, false
	}
	return v.resolve(t, slot)
}

func (v View) resolve(t *Table, slot Slot) (rowRef, bool) {
	c, row := t.place(slot)
	if undo := c.firstChangeAfter(row, v.At); undo != nil {
		return rowRef{image: undo.before, slot: slot}, undo.before != nil
	}
	return rowRef{slot: slot}, c.live.count == chunkRows || c.live.has(row) // The count spares a cache miss.
}

// ownWrites is what an overlay did to one table when a cursor opened.
type ownWrites struct {
	def  *schema.Table
	rows []schema.Row
	// shadowed lists, in order, the slots whose rows the overlay replaces or deletes.
	shadowed []Slot
}

func (v View) ownWrites(t *Table) ownWrites {
	own := ownWrites{def: t.def}
	for row, deleted := range v.Overlay.Rows(t.def) {
		if !deleted {
			own.rows = append(own.rows, row)
		}
		// A slot that the view cannot see might be freed, and given to another key.
		if slot, found := t.locate(row, t.def.KeyPositions()); found {
			if _, visible := v.resolve(t, slot); visible {
				own.shadowed = append(own.shadowed, slot)
			}
		}
	}
	slices.Sort(own.shadowed)
	return own
}

func (o *ownWrites) shadows(slot Slot) bool {
	_, found := slices.BinarySearch(o.shadowed, slot)
	return found
}

func (o *ownWrites) shadowsChunk(chunk int) bool {
	at, _ := slices.BinarySearch(o.shadowed, slotAt(chunk, 0))
	return at < len(o.shadowed) && o.shadowed[at] < slotAt(chunk+1, 0)
}
