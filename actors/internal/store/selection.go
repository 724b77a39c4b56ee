package store

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// selection is the rows of a chunk that are still wanted, in order.
type selection struct {
	// whole means the first count rows, and then rows is only spare memory.
	whole bool
	count int
	rows  []int32
}

func (s *selection) selectFirst(count int) { s.whole, s.count = true, count }

func (s *selection) selectAll(set *bitmap) {
	rows, kept := schema.Sized(s.rows, set.count), 0
	for i, word := range set.words {
		for ; word != 0; word &= word - 1 {
			rows[kept] = int32(64*i + bits.TrailingZeros64(word))
			kept++
		}
	}
	s.whole, s.count, s.rows = false, kept, rows
}

func (s *selection) clear() { s.settle(0) }

func (s *selection) add(row int) {
	s.rows = append(s.rows, int32(row))
	s.count++
}

func (s *selection) at(i int) int {
	if s.whole {
		return i
	}
	return int(s.rows[i])
}

// room is where a filter writes the rows that it keeps; it may be where it reads them.
func (s *selection) room() []int32 {
	s.rows = schema.Sized(s.rows, s.count)
	return s.rows
}

func (s *selection) settle(kept int) { s.whole, s.count, s.rows = false, kept, s.rows[:kept] }

// keep narrows to the given places among the selected rows.
func (s *selection) keep(places []int32) {
	if len(places) == s.count {
		return
	}
	rows := s.room()
	for i, place := range places {
		rows[i] = int32(s.at(int(place)))
	}
	s.settle(len(places))
}

func (s *selection) keepIf(wanted func(row int) bool) {
	rows, kept := s.room(), 0
	for i := range s.count {
		row := s.at(i)
		rows[kept] = int32(row)
		kept += oneIf(wanted(row))
	}
	if kept < s.count {
		s.settle(kept)
	}
}

// keepNear keeps the rows whose numbers lie in first..first+spread. Like the
// other filters here it has no branch on the data, which would be mispredicted.
func keepNear[T unsigned](s *selection, numbers []T, first, spread T) {
	rows, kept := s.room(), 0
	if s.whole {
		for row, n := range numbers[:s.count] {
			rows[kept] = int32(row)
			kept += oneIf(n-first <= spread)
		}
	} else {
		for _, row := range rows {
			rows[kept] = row
			kept += oneIf(numbers[row]-first <= spread)
		}
	}
	s.settle(kept)
}

// keepCodes keeps the rows whose dictionary codes are wanted.
func keepCodes(s *selection, codes []uint8, wanted *[maxCodes]bool) {
	rows, kept := s.room(), 0
	if s.whole {
		for row, code := range codes[:s.count] {
			rows[kept] = int32(row)
			kept += oneIf(wanted[code])
		}
	} else {
		for _, row := range rows {
			rows[kept] = row
			kept += oneIf(wanted[codes[row]])
		}
	}
	s.settle(kept)
}

// keepRareCode narrows a whole selection to one code, letting the processor's vector search skip the others.
func keepRareCode(s *selection, codes []uint8, code uint8) {
	codes = codes[:s.count]
	s.clear()
	for row := 0; ; row++ {
		skipped := bytes.IndexByte(codes[row:], code)
		if skipped < 0 {
			return
		}
		row += skipped
		s.add(row)
	}
}

// pick replaces into by the selected elements of from.
func pick[T any](into, from []T, s *selection) []T {
	if s.whole {
		return append(into[:0], from[:s.count]...)
	}
	into = slices.Grow(into[:0], s.count)[:s.count]
	for i, row := range s.rows[:len(into)] {
		into[i] = from[row]
	}
	return into
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}
