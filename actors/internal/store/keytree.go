package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sync"

	"github.com/google/btree"
)

const (
	treeDegree = 32
	// A key of up to inlineBytes lies wholly in its item.
	headBytes, inlineBytes = 8, 11
	// isLong marks a tail that locates the rest of a key in the arena, in units of arenaUnit bytes.
	isLong    = 1 << 31
	arenaUnit = 8
	// probeTail stands for the rest of the key that is being searched for.
	probeTail = 1<<32 - 1
)

// item is one key and its slot, in 16 bytes with no pointer.
type item struct {
	head uint64 // the key's first bytes, padded with zeros
	tail uint32 // its next three bytes and its length; or isLong and the place of its rest
	slot Slot
}

// keyTree is an ordered set of (key, slot).
type keyTree struct {
	items *btree.BTreeG[item]
	// stem, if any, is left out of the items; see [keyTree.shorten].
	stem []byte
	// stemmedAt is the size at which it was last chosen.
	stemmedAt int
	arena     []byte
	// vacant lists the freed places in arena, by their size in units.
	vacant map[int][]uint32
	// probe is the rest of the long key being searched for. Readers of the
	// replicated partition run side by side, so they take turns with it.
	probe     []byte
	probeTurn sync.Mutex
	filter    keyFilter
}

func newKeyTree() *keyTree {
	t := &keyTree{}
	t.items = btree.NewG(treeDegree, t.less)
	return t
}

func (t *keyTree) less(a, b item) bool {
	if a.head != b.head {
		return a.head < b.head
	}
	if (a.tail|b.tail)&isLong == 0 {
		return uint64(a.tail)<<32|uint64(a.slot) < uint64(b.tail)<<32|uint64(b.slot)
	}
	var aInline, bInline [inlineBytes - headBytes]byte
	return cmp.Or(bytes.Compare(t.rest(a, aInline[:0]), t.rest(b, bInline[:0])), cmp.Compare(a.slot, b.slot)) < 0
}

// rest is the part of an item's key after its head. An inline one is appended to spare.
func (t *keyTree) rest(it item, spare []byte) []byte {
	switch {
	case it.tail == probeTail:
		return t.probe
	case it.tail&isLong != 0:
		stored := t.arena[int(it.tail&^isLong)*arenaUnit:]
		size, prefix := binary.Uvarint(stored)
		return stored[prefix:][:size]
	default:
		return append(spare, byte(it.tail>>20), byte(it.tail>>12), byte(it.tail>>4))[:max(int(it.tail&0xF)-headBytes, 0)]
	}
}

// appendKey appends an item's whole key.
func (t *keyTree) appendKey(dst []byte, it item) []byte {
	return t.lengthen(t.appendShortKey(dst, it), len(dst))
}

func (t *keyTree) appendShortKey(dst []byte, it item) []byte {
	start := len(dst)
	if dst = binary.BigEndian.AppendUint64(dst, it.head); it.tail&isLong != 0 {
		return append(dst, t.rest(it, nil)...)
	}
	return append(dst, byte(it.tail>>20), byte(it.tail>>12), byte(it.tail>>4))[:start+int(it.tail&0xF)]
}

func makeItem(key []byte, slot Slot) item {
	var padded [inlineBytes + 1]byte
	copy(padded[:inlineBytes], key)
	it := item{head: binary.BigEndian.Uint64(padded[:]), tail: probeTail, slot: slot}
	if len(key) <= inlineBytes {
		it.tail = binary.BigEndian.Uint32(padded[headBytes:])>>4 | uint32(len(key))
	}
	return it
}

// search runs a tree operation with an item that stands for a key.
func (t *keyTree) search(key []byte, slot Slot, operation func(item)) {
	var room [usualKeyBytes]byte
	key = t.shorten(room[:0], key)
	it := makeItem(key, slot)
	if it.tail == probeTail {
		t.probeTurn.Lock()
		defer t.probeTurn.Unlock()
		t.probe = append(t.probe[:0], key[headBytes:]...)
	}
	operation(it)
}

func (t *keyTree) insert(key []byte, slot Slot) {
	t.filter.add(key)
	t.add(key, slot)
	t.reviewStem()
}

func (t *keyTree) add(key []byte, slot Slot) {
	var room [usualKeyBytes]byte
	key = t.shorten(room[:0], key)
	it := makeItem(key, slot)
	if it.tail == probeTail {
		it.tail = isLong | t.allocate(key[headBytes:])
	}
	if twin, existed := t.items.ReplaceOrInsert(it); existed {
		t.free(twin)
	}
}

func (t *keyTree) remove(key []byte, slot Slot) {
	t.search(key, slot, func(it item) {
		if removed, existed := t.items.Delete(it); existed {
			t.free(removed)
		}
	})
}

// ascend visits the items from (key, slot) upward, until visit returns false.
func (t *keyTree) ascend(key []byte, slot Slot, visit func(item) bool) {
	t.search(key, slot, func(it item) { t.items.AscendGreaterOrEqual(it, visit) })
}

// descend visits the items from (key, slot) downward, or from the very last for a nil key.
func (t *keyTree) descend(key []byte, slot Slot, visit func(item) bool) {
	if key == nil {
		t.items.Descend(visit)
		return
	}
	t.search(key, slot, func(it item) { t.items.DescendLessOrEqual(it, visit) })
}

func (t *keyTree) allocate(rest []byte) (place uint32) {
	units := unitsFor(len(rest))
	if places := t.vacant[units]; len(places) > 0 {
		place, t.vacant[units] = places[len(places)-1], places[:len(places)-1]
	} else {
		place = uint32(len(t.arena) / arenaUnit)
		t.arena = append(t.arena, make([]byte, units*arenaUnit)...)
	}
	stored := t.arena[int(place)*arenaUnit:]
	copy(stored[binary.PutUvarint(stored, uint64(len(rest))):], rest)
	return place
}

func (t *keyTree) free(it item) {
	if it.tail&isLong == 0 {
		return
	}
	if t.vacant == nil {
		t.vacant = map[int][]uint32{}
	}
	units := unitsFor(len(t.rest(it, nil)))
	t.vacant[units] = append(t.vacant[units], it.tail&^isLong)
}

func unitsFor(size int) int {
	var prefix [binary.MaxVarintLen64]byte
	return (binary.PutUvarint(prefix[:], uint64(size)) + size + arenaUnit - 1) / arenaUnit
}
