package store

import "github.com/troupe-db/troupe/schema"

// Table is one partition's rows of one table. Its own methods see the latest
// rows; a View sees them as of a snapshot. Rows are by position in Definition,
// with values of the columns' types; where only a key matters, the rest may be NULL.
type Table struct {
	store   *Store
	def     *schema.Table
	dropped bool

	chunks  []*chunk
	free    []Slot
	keys    keyHash
	indexes []*index
	rows    int
	writes  uint64
	// changes counts the table's entries in the store's undo log.
	changes int
	// measured is the table's part of the store's tableBytes.
	measured   int
	unmeasured bool
}

// Definition is the table's current definition.
func (t *Table) Definition() *schema.Table { return t.def }

// Len counts the rows.
func (t *Table) Len() int { return t.rows }

// Writes counts the rows ever written or deleted, which tells when statistics are stale.
func (t *Table) Writes() uint64 { return t.writes }

// End is the slot after the last one ever used.
func (t *Table) End() Slot {
	if len(t.chunks) == 0 {
		return 0
	}
	return slotAt(len(t.chunks)-1, t.chunks[len(t.chunks)-1].rows)
}

// IsLive reports whether a slot below End holds a row.
func (t *Table) IsLive(slot Slot) bool {
	c, row := t.place(slot)
	return c.live.has(row)
}

// Find returns the slot of the row that has this one's key.
func (t *Table) Find(row schema.Row) (Slot, bool) {
	slot, found := t.locate(row, t.def.KeyPositions())
	return slot, found && t.IsLive(slot)
}

// Read returns a live slot's row, reusing the memory of into.
func (t *Table) Read(slot Slot, into schema.Row) schema.Row {
	c, row := t.place(slot)
	return c.readRow(row, t.def, into)
}

// Value returns one column of a live slot's row.
func (t *Table) Value(slot Slot, position int) schema.Value {
	c, row := t.place(slot)
	return c.columns[position].get(row, t.def.Columns[position].Type)
}

// Put inserts a copy of a row, or replaces the one with its key, and reports
// which. Versions must grow for each key, but need not across keys.
func (t *Table) Put(row schema.Row, version schema.Version) (replaced bool) {
	return t.put(row, version, t.store.keepsUndo())
}

func (t *Table) put(row schema.Row, version schema.Version, keepUndo bool) (replaced bool) {
	slot, found := t.locate(row, t.def.KeyPositions())
	if !found {
		slot = t.allocate(row)
	}
	replaced = t.IsLive(slot)
	t.write(slot, row, version, keepUndo)
	return replaced
}

// Replace is Put for a row that Find has just found.
func (t *Table) Replace(slot Slot, row schema.Row, version schema.Version) {
	t.write(slot, row, version, t.store.keepsUndo())
}

// Delete removes the row that has this one's key, and reports whether there was one.
func (t *Table) Delete(key schema.Row, version schema.Version) bool {
	slot, found := t.Find(key)
	if found {
		t.write(slot, nil, version, t.store.keepsUndo())
	}
	return found
}

// Clear removes every row: at once, unless a snapshot needs them.
func (t *Table) Clear(version schema.Version) {
	if !t.store.keepsUndo() {
		t.writes += uint64(t.rows)
		t.reset()
		return
	}
	for slot := range t.End() {
		if t.IsLive(slot) {
			t.write(slot, nil, version, true)
		}
	}
}

func (t *Table) place(slot Slot) (*chunk, int) {
	return t.chunks[slot/chunkRows], int(slot % chunkRows)
}

// write is the one place where a slot changes. A nil row deletes.
func (t *Table) write(slot Slot, row schema.Row, version schema.Version, keepUndo bool) {
	c, at := t.place(slot)
	c.saveForExports()
	t.mayResize()
	c.measured = 0
	var undo *change
	if keepUndo {
		undo = t.recordChange(slot, version)
	}
	for _, index := range t.indexes {
		index.update(slot, row, undo)
	}
	for position, value := range row {
		c.columns[position].set(at, t.def.Columns[position].Type, value)
	}
	t.rows += oneIf(row != nil) - oneIf(c.live.has(at))
	t.writes++
	c.live.set(at, row != nil)
	if row == nil && !keepUndo {
		t.release(slot)
	}
}

// allocate gives a new key a slot, which write must fill at once.
func (t *Table) allocate(row schema.Row) (slot Slot) {
	if last := len(t.free) - 1; last >= 0 {
		slot, t.free = t.free[last], t.free[:last]
		t.addKey(slot, row)
		return slot
	}
	slot = t.End()
	t.addKey(slot, row)
	if slot%chunkRows == 0 {
		t.chunks = append(t.chunks, &chunk{columns: make([]column, len(row))})
	}
	t.chunks[slot/chunkRows].rows++
	return slot
}

// release frees a slot that has neither a row nor a before-image.
func (t *Table) release(slot Slot) {
	t.removeKey(slot)
	if t.keys.count == 0 {
		t.reset()
		return
	}
	c, row := t.place(slot)
	c.forget(row, t.def)
	t.free = append(t.free, slot)
}

func (t *Table) reset() {
	t.mayResize()
	t.chunks, t.free, t.keys, t.rows = nil, nil, keyHash{}, 0
	for _, index := range t.indexes {
		index.reset()
	}
}
