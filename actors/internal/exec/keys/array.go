package keys

import (
	"math"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
)

// Keys move into an array once there is one for every denseGap integers of their range, and out of it
// past sparseGap. An array then takes about what a hash table would, and moves are rare.
const denseGap, sparseGap = 8, 16

// extent is the range of some words, NULL aside. It is empty if least exceeds greatest.
type extent struct{ least, greatest int64 }

func emptyExtent() extent { return extent{math.MaxInt64, math.MinInt64} }

func (e extent) including(words []int64) extent {
	below, greatest := e.least-1, e.greatest
	for _, word := range words {
		// NULL is the least word, so taking 1 away makes it the greatest.
		below, greatest = min(below, word-1), max(greatest, word)
	}
	return extent{below + 1, greatest}
}

func (e extent) span() uint64 {
	if e.least > e.greatest {
		return 0
	}
	return uint64(e.greatest - e.least)
}

// array finds keys of one word that lie close together, with no hashing.
type array struct {
	// cells holds the number plus 1 of the key base+i at i, and null that of NULL if it has no cell.
	cells []int32
	base  int64
	null  int32
}

func (a *array) covers(e extent) bool {
	cells := uint64(len(a.cells))
	return cells > 0 && (e.least > e.greatest || uint64(e.least-a.base) < cells && uint64(e.greatest-a.base) < cells)
}

// fill lays out the given keys, with room to spare at both ends of their extent.
func (a *array) fill(keys []int64, e extent) {
	spare := int(e.span() / 4)
	a.cells, a.base, a.null = flow.Extended(a.cells[:0], int(e.span())+1+2*spare), e.least-int64(spare), 0
	for id, key := range keys {
		*a.cell(key) = int32(id + 1)
	}
}

// cell is the place of a word that is covered or NULL.
func (a *array) cell(word int64) *int32 {
	if at := uint64(word - a.base); at < uint64(len(a.cells)) {
		return &a.cells[at]
	}
	return &a.null
}

// find sets each id to the number of its word, or to Absent.
func (a *array) find(words []int64, ids []int32) {
	cells, base := a.cells, a.base
	for i, word := range words[:len(ids)] {
		id := int32(0)
		if at := uint64(word - base); at < uint64(len(cells)) {
			id = cells[at]
		} else if word == nullWord {
			id = a.null
		}
		ids[i] = id - 1
	}
}
