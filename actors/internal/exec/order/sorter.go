package order

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// maxOffset is how far into strings ranking goes before it leaves them to comparison.
const maxOffset = 16 * rankBytes

// Sorter orders the rows of a batch in memory, one key column at a time: it sorts
// by the ranks of the first, then each group of ties by the ranks of the next.
type Sorter struct {
	batch            *schema.Batch
	entries, scratch []entry
	rows, buckets    []int32
}

// SorterBytes is what a Sorter needs for each row.
const SorterBytes = 40

// Sort returns the batch's row numbers in order, valid until the next call.
func (s *Sorter) Sort(batch *schema.Batch, keys Keys) []int32 {
	s.batch = batch
	s.entries, s.scratch, s.rows = schema.Sized(s.entries, batch.Len), schema.Sized(s.scratch, batch.Len), schema.Sized(s.rows, batch.Len)
	for i := range s.entries {
		s.entries[i].row = int32(i)
	}
	s.sort(s.entries, keys, 0)
	for i, e := range s.entries {
		s.rows[i] = e.row
	}
	s.batch = nil
	return s.rows
}

// sort orders entries whose first key, if a string or a wide decimal, is the same up to offset.
func (s *Sorter) sort(entries []entry, keys Keys, offset int) {
	if len(entries) < 2 || len(keys) == 0 {
		return
	}
	key, v := keys[0], s.batch.Columns[keys[0].Column]
	if offset > maxOffset {
		s.sortByComparing(entries, keys)
		return
	}
	if v.HasNulls() && offset == 0 {
		var nulls []entry
		entries, nulls = s.splitNulls(entries, v, key.NullsLast)
		s.sort(nulls, keys[1:], 0)
	}
	key.rank(v, entries, offset)
	s.sortByRank(entries)
	for len(entries) > 0 {
		ties := 1
		for ties < len(entries) && entries[ties].rank == entries[0].rank {
			ties++
		}
		if ties > 1 {
			s.breakTie(entries[:ties], keys, offset)
		}
		entries = entries[ties:]
	}
}

func (s *Sorter) breakTie(entries []entry, keys Keys, offset int) {
	switch v := s.batch.Columns[keys[0].Column]; {
	case v.Type.Kind.IsBytes() && len(v.Bytes(int(entries[0].row))) >= offset+goesOn, v.IsWide() && offset == 0:
		s.sort(entries, keys, offset+rankBytes)
	case v.IsHuge() || len(v.Nanos) > 0:
		s.sortByComparing(entries, keys)
	default:
		s.sort(entries, keys[1:], 0)
	}
}

func (s *Sorter) sortByComparing(entries []entry, keys Keys) {
	slices.SortFunc(entries, func(a, b entry) int {
		return cmp.Or(keys.Compare(s.batch, int(a.row), s.batch, int(b.row)), cmp.Compare(a.row, b.row))
	})
}

// splitNulls moves the NULLs to their end of the entries, keeping the order on both sides.
func (s *Sorter) splitNulls(entries []entry, v *schema.Vector, nullsLast bool) (values, nulls []entry) {
	front, back := entries[:0], s.scratch[:0]
	for _, e := range entries {
		if v.Nulls[e.row] == nullsLast {
			back = append(back, e)
		} else {
			front = append(front, e)
		}
	}
	copy(entries[len(front):], back)
	if nullsLast {
		return front, entries[len(front):]
	}
	return entries[len(front):], front
}
