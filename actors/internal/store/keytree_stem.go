package store

import (
	"bytes"
	"slices"
)

// Keys such as "order-2024-0017" begin alike, so an item's head would say nothing and each comparison
// would go to the arena. A tree therefore leaves out the stem that most of its first keys share.
const (
	// The stem is chosen at this size, and again at the last, past which rebuilding would hold up a write.
	firstStemAt, lastStemAt = 256, 4096
	leastStemBytes          = 3
	usualKeyBytes           = 64
)

// A shortened key begins with its place beside the keys that have the stem, which keeps the order.
const (
	belowStem byte = iota
	withStem
	aboveStem
)

// shorten gives a key as the items hold it, in room if it must change.
func (t *keyTree) shorten(room, key []byte) []byte {
	if t.stem == nil {
		return key
	}
	if rest, ok := bytes.CutPrefix(key, t.stem); ok {
		return append(append(room, withStem), rest...)
	}
	if bytes.Compare(key, t.stem) < 0 {
		return append(append(room, belowStem), key...)
	}
	return append(append(room, aboveStem), key...)
}

// lengthen restores the shortened key that ends a buffer.
func (t *keyTree) lengthen(buffer []byte, start int) []byte {
	switch {
	case t.stem == nil:
		return buffer
	case buffer[start] == withStem:
		return slices.Replace(buffer, start, start+1, t.stem...)
	default:
		return slices.Delete(buffer, start, start+1)
	}
}

// reviewStem rebuilds a tree that has just grown to one of those sizes, if it has long keys and their stem has changed.
func (t *keyTree) reviewStem() {
	size := t.items.Len()
	if size != firstStemAt && size != lastStemAt || size <= t.stemmedAt || len(t.arena) == 0 && t.stem == nil {
		return
	}
	t.stemmedAt = size
	keys, slots := make([][]byte, 0, size), make([]Slot, 0, size)
	t.items.Ascend(func(it item) bool {
		keys, slots = append(keys, t.appendKey(nil, it)), append(slots, it.slot)
		return true
	})
	const strays = 16 // That share at either end, such as NULLs, has no say.
	stem := sharedStem(keys[size/strays], keys[size-1-size/strays])
	if bytes.Equal(stem, t.stem) {
		return
	}
	t.items.Clear(false)
	t.stem, t.arena, t.vacant = stem, nil, nil
	for i, key := range keys {
		t.add(key, slots[i])
	}
}

func sharedStem(a, b []byte) []byte {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	if shared < leastStemBytes {
		return nil
	}
	return a[:shared]
}
