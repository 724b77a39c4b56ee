package store

import (
	"math/bits"

	"github.com/troupe-db/troupe/schema"
)

// keyHash finds slots by primary key, with open addressing and linear probing.
// A hash's high bits choose its home. There are fewer slots than cells, so a slot plus
// one fits in slotBits, and the hash's low bits above it settle most comparisons.
type keyHash struct {
	cells    []uint32
	slotBits uint8
	count    int
}

func (h *keyHash) home(hash uint32) int { return int(uint64(hash) * uint64(len(h.cells)) >> 32) }

func (h *keyHash) after(at int) int {
	if at++; at == len(h.cells) {
		return 0
	}
	return at
}

// steps counts the probes from one cell to another.
func (h *keyHash) steps(from, to int) int { return to - from + oneIf(to < from)*len(h.cells) }

func (h *keyHash) slotIn(cell uint32) Slot { return Slot(cell&(1<<h.slotBits-1) - 1) }

func (h *keyHash) place(hash uint32, slot Slot) {
	at := h.home(hash)
	for h.cells[at] != 0 {
		at = h.after(at)
	}
	h.cells[at] = hash<<h.slotBits | uint32(slot+1)
	h.count++
}

// locate finds the slot of the key that lies at the given positions of values, live or not.
func (t *Table) locate(values schema.Row, positions []int) (Slot, bool) {
	h := &t.keys
	if h.count == 0 {
		return 0, false
	}
	hash := uint32(values.HashAt(positions))
	for at := h.home(hash); h.cells[at] != 0; at = h.after(at) {
		if cell := h.cells[at]; (cell^hash<<h.slotBits)>>h.slotBits == 0 && t.hasKey(h.slotIn(cell), values, positions) {
			return h.slotIn(cell), true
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
	if cells := len(t.keys.cells); 4*(t.keys.count+1) > 3*cells {
		t.rehash(max(8, cells+cells/2))
	}
	t.keys.place(uint32(row.HashAt(t.def.KeyPositions())), slot)
}

// rehash goes by chunk, not by cell, so that it hashes whole columns at a time.
func (t *Table) rehash(cells int) {
	t.keys = keyHash{cells: make([]uint32, cells), slotBits: uint8(bits.Len(uint(cells)))}
	var rows selection
	var values schema.Vector
	var hashes []uint64
	for number, c := range t.chunks {
		if rows.selectFirst(c.rows); c.live.count < c.rows {
			rows.keepIf(func(row int) bool { return c.live.has(row) || c.undo[uint16(row)] != nil })
		}
		hashes = append(hashes[:0], make([]uint64, rows.count)...)
		for _, position := range t.def.KeyPositions() {
			c.columns[position].read(&values, t.def.Columns[position].Type, &rows)
			values.Hash(hashes)
		}
		for i, hash := range hashes {
			t.keys.place(uint32(hash), slotAt(number, rows.at(i)))
		}
	}
}

// removeKey closes the gap that it leaves, so that no tombstone lengthens later probes.
func (t *Table) removeKey(slot Slot) {
	h := &t.keys
	gap := h.home(t.hashOf(slot))
	for h.slotIn(h.cells[gap]) != slot {
		gap = h.after(gap)
	}
	for at := h.after(gap); h.cells[at] != 0; at = h.after(at) {
		if home := h.home(t.hashOf(h.slotIn(h.cells[at]))); h.steps(home, at) >= h.steps(gap, at) {
			h.cells[gap], gap = h.cells[at], at
		}
	}
	h.cells[gap] = 0
	h.count--
}
