package store

import (
	"hash/maphash"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

const (
	// A filter is made with room for half as many keys again as its tree has, at so many keys a word.
	filterKeysAWord = 8
	// leastFilteredKeys is the size below which a tree is as quick to search as a filter.
	leastFilteredKeys = 256
	// A tree gets a filter after so many seeks have found nothing, and each further one enters so many keys.
	missesBeforeFilter = 64
	filterStep         = 256
)

var filterSeed = maphash.MakeSeed()

func hashKey(key []byte) uint64 { return maphash.Bytes(filterSeed, key) }

// Sought is some whole keys of an index, to be looked for in many partitions.
type Sought struct {
	table  *schema.Table
	index  schema.IndexID
	hashes []uint64
}

// NewSought returns nil unless every range is exact.
func NewSought(table *schema.Table, index schema.IndexID, ranges []KeyRange) *Sought {
	s := &Sought{table: table, index: index}
	for _, r := range ranges {
		if !r.Exact {
			return nil
		}
		s.hashes = append(s.hashes, hashKey(r.Low))
	}
	return s
}

// Lacks reports that no version of the store has a row with one of the keys. False says nothing.
func (s *Store) Lacks(sought *Sought) bool {
	t := s.Table(sought.table.ID)
	if t == nil || t.def.Version != sought.table.Version {
		return false
	}
	x := t.index(sought.index)
	return x != nil && x.built && !slices.ContainsFunc(sought.hashes, x.tree.filter.mayHave)
}

// keyFilter is a Bloom filter that rules most absent keys out of a tree with one look at memory. A look-up
// by an index that is not the affinity key asks every partition, and few of them have the key.
//
// The seeks that find nothing build it, a little each, so that an index without them pays nothing.
// Removed keys stay in it. It is dropped, to be built anew, once it has taken as many keys as it has room for.
type keyFilter struct {
	words []uint64 // nil while there is no filter
	room  int
	// Until the filter is complete, it lacks the items from (nextKey, nextSlot) up.
	complete bool
	nextKey  []byte
	nextSlot Slot
	misses   int
}

// place is the word of a key, and its four bits there.
func (f *keyFilter) place(hash uint64) (word *uint64, bits uint64) {
	return &f.words[(hash>>32)*uint64(len(f.words))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (f *keyFilter) add(key []byte) {
	if f.words == nil {
		return
	}
	word, bits := f.place(hashKey(key))
	*word |= bits
	if f.room--; f.room < 0 {
		*f = keyFilter{}
	}
}

func (f *keyFilter) mayHave(hash uint64) bool {
	if !f.complete {
		return true
	}
	word, bits := f.place(hash)
	return *word&bits == bits
}

// noteMiss is told that a seek for a whole key found nothing. Only the partition's own actor may call it.
func (t *keyTree) noteMiss() {
	f := &t.filter
	if f.misses++; f.complete || f.misses < missesBeforeFilter || t.items.Len() < leastFilteredKeys {
		return
	}
	if f.words == nil {
		f.room = t.items.Len() * 3 / 2
		f.words = make([]uint64, f.room/filterKeysAWord)
	}
	left := filterStep
	t.ascend(f.nextKey, f.nextSlot, func(it item) bool {
		f.nextKey, f.nextSlot = t.appendKey(f.nextKey[:0], it), it.slot
		if left--; left > 0 {
			f.add(f.nextKey)
		}
		return left > 0 && f.words != nil
	})
	f.complete = left > 0 && f.words != nil
}
