package flow

import (
	"math/bits"

	"github.com/troupe-db/troupe/schema"
)

// Sieve tells a scan which values of a column are of any use to an operator
// further up: those that a join has built, or those that can still make a top-N.
// The operator sets it while it runs. A scan may ignore it, so it changes no result.
type Sieve struct {
	// Low and High bound the useful values, themselves included. NULL means no bound.
	Low, High schema.Value
	// KeepsNulls says that NULL is useful although there are bounds.
	KeepsNulls bool
	// Members, if set, holds all the useful values, and perhaps a few more.
	Members *Members
	// Moves says that the bounds tighten while rows flow.
	Moves bool
	// Steady asks the scan to drop all rows of a value or none, because they are being grouped.
	Steady bool
}

// Sifter is an operator that can pass a sieve on to a scan.
type Sifter interface {
	// Sift offers a sieve for an output column, and reports whether a scan took it.
	Sift(column uint32, sieve *Sieve) bool
}

// Sift offers a sieve to any operator.
func Sift(op Operator, column uint32, sieve *Sieve) bool {
	sifter, ok := op.(Sifter)
	return ok && sifter.Sift(column, sieve)
}

// IsSet reports whether the sieve has a bound.
func (s *Sieve) IsSet() bool { return !s.Low.IsNull() || !s.High.IsNull() }

// Clear makes every value useful again.
func (s *Sieve) Clear() { s.Low, s.High, s.Members = schema.Value{}, schema.Value{}, nil }

// Within returns the rows of v that lie within the bounds, in the memory of rows.
func (s *Sieve) Within(v *schema.Vector, rows []int32) []int32 {
	rows = rows[:0]
	if low, high, ok := s.intBounds(v); ok && !v.HasNulls() {
		for i, n := range v.Ints {
			if low <= n && n <= high {
				rows = append(rows, int32(i))
			}
		}
		return rows
	}
	for i := range v.Len {
		if s.admits(v.Value(i)) {
			rows = append(rows, int32(i))
		}
	}
	return rows
}

func (s *Sieve) admits(value schema.Value) bool {
	if value.IsNull() {
		return s.KeepsNulls
	}
	return (s.Low.IsNull() || schema.Compare(s.Low, value) <= 0) && (s.High.IsNull() || schema.Compare(value, s.High) <= 0)
}

func (s *Sieve) intBounds(v *schema.Vector) (low, high int64, ok bool) {
	asInt := func(bound schema.Value, open int64) (int64, bool) {
		if bound.IsNull() {
			return open, true
		}
		n, scale, fits := bound.Scaled()
		return n, fits && scale == v.Scale
	}
	low, lowFits := asInt(s.Low, -1<<63)
	high, highFits := asInt(s.High, 1<<63-1)
	return low, high, lowFits && highFits && v.IsPlainInts()
}

const (
	// A set may always have cachedBits, which fit the fastest caches, as long as a member gets no
	// more than mostBits. A larger one has leastBits a member, and lets one stranger in twenty through.
	cachedBits          = 1 << 18
	leastBits, mostBits = 16, 128
	// exactFactor is how much larger a set may be for the sake of being exact.
	exactFactor = 4
	// Multiplier spreads numbers over the high bits of a word: it is 2^64 divided by the golden ratio.
	Multiplier = 0x9e3779b97f4a7c15
)

// Members is a set of integers that may also claim some that were never added.
// Where the integers lie close together, each has a bit and the set is exact.
type Members struct {
	bits []uint64
	// A number's bit is (n - base) * factor >> shift, modulo the size.
	base, factor uint64
	shift        uint
}

// Reset empties the set, and sizes it for count numbers from least to greatest.
func (m *Members) Reset(count int, least, greatest int64) {
	log := bits.Len(uint(max(count*leastBits, min(count*mostBits, cachedBits), 64) - 1))
	m.base, m.factor, m.shift = 0, Multiplier, uint(64-log)
	if span := uint64(greatest - least); span < exactFactor<<log {
		log = max(bits.Len64(span), 6)
		m.base, m.factor, m.shift = uint64(least), 1, 0
	}
	m.bits = Extended(m.bits[:0], 1<<(log-6))
}

// Add makes n, which lies in the range given to Reset, a member.
func (m *Members) Add(n int64) {
	bit := (uint64(n) - m.base) * m.factor >> m.shift
	m.bits[bit/64] |= 1 << (bit % 64)
}

// Select returns the positions of the members among ints, in the memory of rows.
func (m *Members) Select(ints []int64, rows []int32) []int32 {
	rows = schema.Sized(rows, len(ints))
	set, base, factor, shift := m.bits, m.base, m.factor, m.shift%64
	mask, kept := uint64(len(set)-1), 0
	for i, n := range ints {
		bit := (uint64(n) - base) * factor >> shift
		rows[kept] = int32(i)
		kept += int(set[bit/64&mask] >> (bit % 64) & 1)
	}
	return rows[:kept]
}
