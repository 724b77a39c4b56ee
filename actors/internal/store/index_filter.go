package store

import "hash/maphash"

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
func (f *keyFilter) place(key []byte) (word *uint64, bits uint64) {
	hash := maphash.Bytes(filterSeed, key)
	return &f.words[(hash>>32)*uint64(len(f.words))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63)
}

func (f *keyFilter) add(key []byte) {
	if f.words == nil {
		return
	}
	word, bits := f.place(key)
	*word |= bits
	if f.room--; f.room < 0 {
		*f = keyFilter{}
	}
}

func (f *keyFilter) rulesOut(key []byte) bool {
	if !f.complete {
		return false
	}
	word, bits := f.place(key)
	return *word&bits != bits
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
