package order

import "math/bits"

const (
	// insertionRows is the size up to which an insertion sort beats distributing.
	insertionRows = 24
	// maxDigitBits bounds the buckets of one pass, so that their counts stay in the processor's cache.
	maxDigitBits = 15
)

// sortByRank is a stable radix sort. It spreads the ranks' range over about as many buckets
// as there are entries, and does the same again within a bucket that gets many.
func (s *Sorter) sortByRank(entries []entry) {
	if len(entries) > insertionRows && s.distribute(entries) {
		return
	}
	for i := 1; i < len(entries); i++ {
		moved, at := entries[i], i
		for ; at > 0 && entries[at-1].rank > moved.rank; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = moved
	}
}

// distribute leaves each entry within insertionRows of its place, and reports whether all are right there.
func (s *Sorter) distribute(entries []entry) (sorted bool) {
	least, greatest := entries[0].rank, entries[0].rank
	for _, e := range entries {
		least, greatest = min(least, e.rank), max(greatest, e.rank)
	}
	if least == greatest {
		return true
	}
	shift := uint(max(bits.Len64(greatest-least)-min(bits.Len(uint(len(entries))), maxDigitBits), 0)) % 64
	next := append(s.buckets[:0], make([]int32, (greatest-least)>>shift+1)...)
	for _, e := range entries {
		next[(e.rank-least)>>shift]++
	}
	var start, largest int32
	for bucket, count := range next {
		next[bucket], start, largest = start, start+count, max(largest, count)
	}
	from := append(s.scratch[:0], entries...)
	for _, e := range from {
		bucket := (e.rank - least) >> shift
		entries[next[bucket]] = e
		next[bucket]++
	}
	if s.buckets = next; shift > 0 && largest > insertionRows {
		s.distributeCrowded(entries, least, shift)
	}
	return shift == 0
}

func (s *Sorter) distributeCrowded(entries []entry, least uint64, shift uint) {
	for first := 0; first+insertionRows < len(entries); first++ {
		bucket, end := (entries[first].rank-least)>>shift, first+insertionRows
		for end < len(entries) && (entries[end].rank-least)>>shift == bucket {
			end++
		}
		if end > first+insertionRows {
			s.distribute(entries[first:end])
			first = end - 1
		}
	}
}
