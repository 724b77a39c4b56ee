package entries

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// A keySet takes memory in blocks that double up to these sizes.
const (
	blockEntries = 256
	blockBytes   = 16 << 10
)

var keySeed = maphash.MakeSeed()

// keySet holds entries by key. One statement may write millions, so they and their bytes
// are cut from blocks: one by one, they cost more to allocate and collect than to write.
type keySet struct {
	// entries is in the order of arrival.
	entries []*entry
	// cells is a hash table with linear probing. Each holds half a hash above a position in entries, plus one.
	cells []uint64

	spareEntries []entry
	spareBytes   []byte
}

// locate returns the cell that has a key or else would get it, and the hash as cells hold it.
func (s *keySet) locate(key []byte) (cell *uint64, hash uint64) {
	hash, mask := maphash.Bytes(keySeed, key), uint64(len(s.cells)-1)
	for at := hash & mask; ; at = (at + 1) & mask {
		if cell = &s.cells[at]; *cell == 0 || (*cell^hash)>>32 == 0 && bytes.Equal(s.entryIn(*cell).key(), key) {
			return cell, hash >> 32 << 32
		}
	}
}

func (s *keySet) entryIn(cell uint64) *entry { return s.entries[uint32(cell)-1] }

func (s *keySet) find(key []byte) *entry {
	if len(s.entries) > 0 {
		if cell, _ := s.locate(key); *cell != 0 {
			return s.entryIn(*cell)
		}
	}
	return nil
}

// include returns the entry for a row's key, and whether it is new. It may append to key.
func (s *keySet) include(t *table, key []byte, row schema.Row) (e *entry, added bool) {
	if e = s.find(key); e != nil {
		return e, false
	}
	if len(s.spareEntries) == 0 {
		s.spareEntries = make([]entry, min(len(s.entries)+1, blockEntries))
	}
	e, s.spareEntries = &s.spareEntries[0], s.spareEntries[1:]
	e.table, e.keyBytes, e.keys = t, int32(len(key)), s.keep(t.PackKey(key, row))
	s.add(e)
	return e, true
}

// keep returns a copy that lasts as long as the set's entries do.
func (s *keySet) keep(data []byte) []byte {
	const usualEntryBytes = 64
	if len(data) > blockBytes/16 {
		return slices.Clone(data)
	}
	if len(data) > len(s.spareBytes) {
		s.spareBytes = make([]byte, min(len(data)+usualEntryBytes*(len(s.entries)+1), blockBytes))
	}
	kept := s.spareBytes[:len(data):len(data)]
	s.spareBytes = s.spareBytes[copy(kept, data):]
	return kept
}

// add takes an entry, unless the set has one with its key.
func (s *keySet) add(e *entry) {
	if 2*len(s.entries) >= len(s.cells) {
		s.grow()
	}
	if cell, hash := s.locate(e.key()); *cell == 0 {
		s.entries = append(s.entries, e)
		*cell = hash | uint64(len(s.entries))
	}
}

// grow enters the keys in the order of their arrival, on which shrink relies.
func (s *keySet) grow() {
	s.cells = make([]uint64, max(2*len(s.cells), 4))
	s.entries = slices.Grow(s.entries, len(s.cells)/2-len(s.entries))
	for i, e := range s.entries {
		cell, hash := s.locate(e.key())
		*cell = hash | uint64(i+1)
	}
}

// shrink drops all but the first entries. It goes backwards, so no probe has passed a cell that it empties.
func (s *keySet) shrink(keep int) {
	for _, e := range slices.Backward(s.entries[keep:]) {
		cell, _ := s.locate(e.key())
		*cell = 0
	}
	s.entries = s.entries[:keep]
}
