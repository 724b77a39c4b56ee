package store

import "github.com/troupe-db/troupe/schema"

// keyHash finds slots by primary key, with open addressing and linear probing.
// There are fewer slots than cells, so a slot plus one fits under the mask, and
// the bits above it hold part of the hash, which settles most comparisons.
type keyHash struct {
	cells []uint32
	count int
}

func (h *keyHash) mask() uint32 { return uint32(len(h.cells) - 1) }

func (h *keyHash) place(hash uint32, slot Slot) {
	mask := h.mask()
	at := hash & mask
	for h.cells[at] != 0 {
		at = (at + 1) & mask
	}
	h.cells[at] = hash&^mask | uint32(slot+1)
	h.count++
}

// locate finds the slot of the key that lies at the given positions of values, live or not.
func (t *Table) locate(values schema.Row, positions []int) (Slot, bool) {
	if t.keys.count == 0 {
		return 0, false
	}
	hash, mask := uint32(values.HashAt(positions)), t.keys.mask()
	for at := hash & mask; t.keys.cells[at] != 0; at = (at + 1) & mask {
		cell := t.keys.cells[at]
		if slot := Slot(cell&mask - 1); (cell^hash)&^mask == 0 && t.hasKey(slot, values, positions) {
			return slot, true
		}
	}
	return 0, false
}

func (t *Table) hasKey(slot Slot, values schema.Row, positions []int) bool {
	c, row := t.place(slot)
	c.prefetch(row) // The hash has matched, so this is almost surely the row that the caller is about to use.
	for i, position := range t.def.KeyPositions() {
		if !schema.Equal(t.Value(slot, position), values[positions[i]]) {
			return false
		}
	}
	return true
}

func (t *Table) hashOf(slot Slot) uint32 {
	var hash uint64
	for _, position := range t.def.KeyPositions() {
		hash = schema.CombineHashes(hash, t.Value(slot, position).Hash())
	}
	return uint32(hash)
}

// addKey enters a slot that is not yet live.
func (t *Table) addKey(slot Slot, row schema.Row) {
	if 5*(t.keys.count+1) > 4*len(t.keys.cells) {
		t.rehash(max(8, 2*len(t.keys.cells)))
	}
	t.keys.place(uint32(row.HashAt(t.def.KeyPositions())), slot)
}

// rehash goes by slot, not by cell, so that it reads the key columns in order.
func (t *Table) rehash(cells int) {
	t.keys = keyHash{cells: make([]uint32, cells)}
	for slot := range t.End() {
		if c, row := t.place(slot); c.live.has(row) || c.undo[uint16(row)] != nil {
			t.keys.place(t.hashOf(slot), slot)
		}
	}
}

// removeKey closes the gap that it leaves, so that no tombstone lengthens later probes.
func (t *Table) removeKey(slot Slot) {
	cells, mask := t.keys.cells, t.keys.mask()
	gap := t.hashOf(slot) & mask
	for cells[gap]&mask != uint32(slot+1) {
		gap = (gap + 1) & mask
	}
	for at := (gap + 1) & mask; cells[at] != 0; at = (at + 1) & mask {
		if home := t.hashOf(Slot(cells[at]&mask - 1)); (at-home)&mask >= (at-gap)&mask {
			cells[gap], gap = cells[at], at
		}
	}
	cells[gap] = 0
	t.keys.count--
}
