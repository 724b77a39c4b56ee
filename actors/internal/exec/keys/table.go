package keys

import (
	"math/bits"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// Table is a set of numbered keys of one column or more. The zero value is empty.
type Table struct {
	slots slots
	// words holds the keys one after the other, in the order of their numbers.
	words      []int64
	count      int
	dictionary dictionary

	// direct, once Seal has filled it, holds the number plus 1 of the key base+i at i.
	direct []int32
	base   int64
}

// Len is the number of keys.
func (t *Table) Len() int { return t.count }

// Bytes is about how much memory the keys take.
func (t *Table) Bytes() int {
	return slotBytes*t.count + 8*len(t.words) + 4*len(t.direct) + t.dictionary.bytes()
}

// Reset removes all keys.
func (t *Table) Reset() {
	if t.Bytes() > flow.RetainedBytes {
		*t = Table{}
		return
	}
	t.slots.reset(t.count)
	t.dictionary.reset()
	t.words, t.direct, t.count = t.words[:0], t.direct[:0], 0
}

// maxDirectGap is how many array elements a key may take, for an array to be no larger than the hash table.
const maxDirectGap = 8

// Seal says that no key will be added. If the keys are integers that lie close together, they are then found in an array.
func (t *Table) Seal() {
	if t.count == 0 || len(t.words) != t.count {
		return
	}
	least, greatest := bounds(t.words)
	if span := uint64(greatest - least); span < uint64(maxDirectGap*t.count) {
		t.direct, t.base = flow.Extended(t.direct[:0], int(span)+1), least
		for id, word := range t.words {
			t.direct[word-least] = int32(id + 1)
		}
	}
}

func (t *Table) findDirect(words []int64, ids []int32) {
	direct, base := t.direct, t.base
	for i, word := range words {
		id := int32(0)
		if at := uint64(word - base); at < uint64(len(direct)) {
			id = direct[at]
		}
		ids[i] = id - 1
	}
}

// numberWords numbers keys of one word. With fresh set it adds the new ones and lists their rows there.
func (t *Table) numberWords(words []int64, ids []int32, fresh *[]int32) {
	for i, word := range words {
		hash := uint64(word) * flow.Multiplier
		at := t.slots.home(hash)
		s := t.slots.all[at]
		for s != 0 && (!s.mayHold(hash) || t.words[s.id()] != word) {
			at = t.slots.after(at)
			s = t.slots.all[at]
		}
		if s == 0 && fresh != nil {
			s = t.claim(at, hash)
			t.words, *fresh = append(t.words, word), append(*fresh, int32(i))
		}
		ids[i] = s.id()
	}
}

// numberTuples is numberWords for keys of several words.
func (t *Table) numberTuples(columns [][]int64, hashes []uint64, ids []int32, fresh *[]int32) {
	for i, hash := range hashes {
		at := t.slots.home(hash)
		s := t.slots.all[at]
		for s != 0 && (!s.mayHold(hash) || !t.equals(s.id(), columns, i)) {
			at = t.slots.after(at)
			s = t.slots.all[at]
		}
		if s == 0 && fresh != nil {
			s = t.claim(at, hash)
			for _, column := range columns {
				t.words = append(t.words, column[i])
			}
			*fresh = append(*fresh, int32(i))
		}
		ids[i] = s.id()
	}
}

func (t *Table) claim(at, hash uint64) slot {
	t.slots.all[at] = newSlot(hash, int32(t.count))
	t.count++
	return t.slots.all[at]
}

func (t *Table) equals(id int32, columns [][]int64, row int) bool {
	key := t.words[int(id)*len(columns):]
	for c, column := range columns {
		if key[c] != column[row] {
			return false
		}
	}
	return true
}

func hashTuples(columns [][]int64, hashes []uint64) []uint64 {
	hashes = schema.Sized(hashes, len(columns[0]))
	clear(hashes)
	for _, column := range columns {
		for i, word := range column[:len(hashes)] {
			hashes[i] = (bits.RotateLeft64(hashes[i], 32) ^ uint64(word)) * flow.Multiplier
		}
	}
	return hashes
}

func bounds(ints []int64) (least, greatest int64) {
	least, greatest = ints[0], ints[0]
	for _, n := range ints {
		least, greatest = min(least, n), max(greatest, n)
	}
	return least, greatest
}
