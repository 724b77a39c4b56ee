package keys

import (
	"math/bits"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// Table is a set of numbered keys of one column or more. The zero value is empty.
type Table struct {
	// words holds the keys one after the other, in the order of their numbers.
	words      []int64
	count      int
	dictionary dictionary

	// The keys are found through slots if hashed is set, and otherwise through array.
	hashed bool
	slots  slots
	array  array
	// extent is kept for keys of one word.
	extent extent
}

// Len is the number of keys.
func (t *Table) Len() int { return t.count }

// Bytes is about how much memory the keys take.
func (t *Table) Bytes() int {
	finder := 4 * len(t.array.cells)
	if t.hashed {
		finder = slotBytes * t.count
	}
	return finder + 8*len(t.words) + t.dictionary.bytes()
}

// Reset removes all keys.
func (t *Table) Reset() {
	if t.Bytes() > flow.RetainedBytes {
		*t = Table{}
		return
	}
	t.unhash()
	t.dictionary.reset()
	t.words, t.array.cells, t.count = t.words[:0], t.array.cells[:0], 0
}

// prepare makes room for some keys, in the array if it suits them and the others.
func (t *Table) prepare(columns [][]int64) {
	most := t.count + len(columns[0])
	t.words = schema.Roomy(t.words, len(columns)*len(columns[0]))
	if len(columns) == 1 && t.fitsArray(columns[0], most) {
		if t.hashed || !t.array.covers(t.extent) {
			t.unhash()
			t.array.fill(t.words, t.extent)
		}
		return
	}
	t.slots.reserve(most)
	for id := 0; !t.hashed && id < t.count; id++ {
		t.slots.insert(newSlot(mix(0, t.words[id]), int32(id)))
	}
	t.hashed = true
}

func (t *Table) unhash() {
	if t.hashed {
		t.slots.reset(t.count)
		t.hashed = false
	}
}

func (t *Table) fitsArray(words []int64, keys int) bool {
	if t.count == 0 {
		t.extent = emptyExtent()
	}
	if t.extent = t.extent.including(words); t.hashed {
		return t.extent.span() < uint64(denseGap*t.count)
	}
	return t.extent.span() < uint64(sparseGap*keys)
}

// addToArray numbers the words whose ids are Absent, and lists the rows of new keys in fresh.
func (t *Table) addToArray(words []int64, ids []int32, fresh *[]int32) {
	for i, id := range ids {
		if id != Absent {
			continue
		}
		cell := t.array.cell(words[i])
		if *cell == 0 {
			t.count++
			*cell, t.words, *fresh = int32(t.count), append(t.words, words[i]), append(*fresh, int32(i))
		}
		ids[i] = *cell - 1
	}
}

// refute sets the ids that are not those of their rows' keys to Absent. It has no branch on what it
// reads, so that its cache misses overlap.
func (t *Table) refute(columns [][]int64, ids []int32) {
	if t.count == 0 {
		return
	}
	for c, column := range columns {
		words, width := t.words[c:], len(columns)
		for i, word := range column[:len(ids)] {
			id := ids[i]
			ids[i] = id | -int32(flow.Count(words[int(max(id, 0))*width] != word))
		}
	}
}

// search numbers some rows. With fresh set it adds new keys, and lists their rows there.
func (t *Table) search(columns [][]int64, hashes []uint64, ids, rows []int32, fresh *[]int32) {
	for _, row := range rows {
		hash := hashes[row]
		at := t.slots.home(hash)
		s := t.slots.all[at]
		for s != 0 && (!s.mayHold(hash) || !t.equals(s.id(), columns, row)) {
			at = t.slots.after(at)
			s = t.slots.all[at]
		}
		if s == 0 && fresh != nil {
			s = newSlot(hash, int32(t.count))
			t.slots.all[at], t.count, *fresh = s, t.count+1, append(*fresh, row)
			for _, column := range columns {
				t.words = append(t.words, column[row])
			}
		}
		ids[row] = s.id()
	}
}

func (t *Table) equals(id int32, columns [][]int64, row int32) bool {
	key := t.words[int(id)*len(columns):]
	for c, column := range columns {
		if key[c] != column[row] {
			return false
		}
	}
	return true
}

func hashWords(columns [][]int64, hashes []uint64) []uint64 {
	hashes = schema.Sized(hashes, len(columns[0]))
	clear(hashes)
	for _, column := range columns {
		for i, word := range column[:len(hashes)] {
			hashes[i] = mix(hashes[i], word)
		}
	}
	return hashes
}

func mix(hash uint64, word int64) uint64 {
	return (bits.RotateLeft64(hash, 32) ^ uint64(word)) * flow.Multiplier
}
