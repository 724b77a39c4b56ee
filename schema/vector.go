package schema

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/shopspring/decimal"
)

// Span locates one string in Vector.Data.
type Span struct{ Start, Len uint32 }

// Vector is one column of a batch. Which slices hold its rows follows from the
// kind; an optional slice is absent when its length is 0. What a NULL row holds
// is arbitrary but safe to read, so a kernel may compute on it and must ignore the result.
type Vector struct {
	Type Type
	Len  int
	// Nulls marks the NULL rows. Optional.
	Nulls []bool

	// Ints holds booleans as 0 and 1, integers, dates, times, timestamps, and decimals times 10^Scale.
	Ints []int64
	// Scale equals Type.Scale, unless that is AnyScale: then it varies from batch to batch.
	Scale int32
	// Highs makes each of Ints the low half of an Int128, when some decimal does not fit an int64. Optional.
	Highs []int64
	// Huge replaces Ints and Highs when some decimal does not fit even so. Optional.
	Huge []decimal.Decimal
	// Nanos holds timestamps' nanoseconds past the microsecond. Optional.
	Nanos []int32

	// Floats holds REAL and DOUBLE.
	Floats []float64

	// Spans locates each row's bytes in Data, in any order. With Codes it is a
	// dictionary instead, and row i is Spans[Codes[i]].
	Spans []Span
	Codes []uint8
	Data  []byte
	// borrowed says that Data belongs to someone else, and must never be overwritten.
	borrowed bool
}

// NewVector returns an empty vector.
func NewVector(t Type) *Vector {
	v := &Vector{}
	v.Reset(t)
	return v
}

// Reset empties the vector and gives it a type, keeping its memory for reuse.
// Values and vectors that share its Data become invalid.
func (v *Vector) Reset(t Type) {
	if v.borrowed {
		v.Data, v.borrowed = nil, false
	}
	v.Type, v.Len, v.Scale = t, 0, max(t.Scale, 0)
	v.Nulls, v.Ints, v.Highs, v.Huge, v.Nanos, v.Floats = v.Nulls[:0], v.Ints[:0], v.Highs[:0], nil, v.Nanos[:0], v.Floats[:0]
	v.Spans, v.Codes, v.Data = v.Spans[:0], v.Codes[:0], v.Data[:0]
}

// Resize resets the vector to n rows with no NULLs, for the caller to fill in Ints, Floats or Spans.
func (v *Vector) Resize(t Type, n int) {
	v.Reset(t)
	v.Len = n
	switch {
	case t.Kind.IsBytes():
		v.Spans = Sized(v.Spans, n)
	case t.Kind.IsFloat():
		v.Floats = Sized(v.Floats, n)
	default:
		v.Ints = Sized(v.Ints, n)
	}
}

// Sized returns a slice of n arbitrary elements, reusing the memory of s if it can.
func Sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// Borrow makes data, which the vector will never overwrite, its Data.
func (v *Vector) Borrow(data []byte) { v.Data, v.borrowed = slices.Clip(data), true }

// HasNulls reports whether Nulls is present.
func (v *Vector) HasNulls() bool { return len(v.Nulls) > 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) > 0 && v.Nulls[i] }

// SetNull makes row i NULL.
func (v *Vector) SetNull(i int) {
	v.Nulls = padded(v.Nulls, v.Len)
	v.Nulls[i] = true
}

// IsWide reports whether a decimal vector has Highs.
func (v *Vector) IsWide() bool { return len(v.Highs) > 0 }

// IsHuge reports whether a decimal vector's rows are in Huge.
func (v *Vector) IsHuge() bool { return len(v.Huge) > 0 }

// Int128 is row i of Ints, with its high half if it has one.
func (v *Vector) Int128(i int) Int128 {
	if v.IsWide() {
		return Int128{v.Highs[i], v.Ints[i]}
	}
	return Int128{Low: v.Ints[i]}
}

// IsCoded reports whether a string vector's rows are dictionary codes.
func (v *Vector) IsCoded() bool { return len(v.Codes) > 0 }

// IsPlainInts reports that Ints and Nulls say everything about the rows, given Scale.
func (v *Vector) IsPlainInts() bool {
	return !v.Type.Kind.IsBytes() && !v.Type.Kind.IsFloat() && len(v.Highs) == 0 && len(v.Huge) == 0 && len(v.Nanos) == 0
}

// Span locates row i of a string vector.
func (v *Vector) Span(i int) Span {
	if len(v.Codes) > 0 {
		return v.Spans[v.Codes[i]]
	}
	return v.Spans[i]
}

// Bytes is row i of a string vector. It shares Data.
func (v *Vector) Bytes(i int) []byte { return v.Span(i).In(v.Data) }

// In is the span's part of data.
func (s Span) In(data []byte) []byte { return data[s.Start : s.Start+s.Len : s.Start+s.Len] }

// Value is row i. A string shares Data, so Clone it to keep it beyond the vector's next Reset.
func (v *Vector) Value(i int) Value {
	kind := v.Type.Kind
	switch {
	case kind == Null || v.IsNull(i):
		return Value{}
	case kind.IsBytes():
		return BytesValue(kind, v.Bytes(i))
	case kind.IsFloat():
		return Value{kind: kind, number: int64(math.Float64bits(v.Floats[i]))}
	case kind == Decimal:
		return v.decimalAt(i)
	case len(v.Nanos) > 0:
		return TimestampValue(kind, v.Ints[i], v.Nanos[i])
	default:
		return NumberValue(kind, v.Ints[i])
	}
}

// decimalAt has the declared scale or else the least one, so that it does not depend on the row's neighbours.
func (v *Vector) decimalAt(i int) (d Value) {
	if v.IsHuge() {
		d = DecimalValue(v.Huge[i])
	} else {
		d = Scaled128Value(v.Int128(i), v.Scale)
	}
	if v.Type.Scale == AnyScale {
		return d.Trimmed()
	}
	return d.withScale(v.Type.Scale)
}

// Compare orders row i against row j of a vector of a comparable type, as Compare orders values.
func (v *Vector) Compare(i int, other *Vector, j int) int {
	if v.Type.Kind == other.Type.Kind && v.Type.Kind != Null && !v.IsNull(i) && !other.IsNull(j) {
		switch {
		case v.Type.Kind.IsBytes():
			return bytes.Compare(v.Bytes(i), other.Bytes(j))
		case v.Type.Kind.IsFloat():
			return CompareFloats(v.Floats[i], other.Floats[j])
		case len(v.Nanos) > 0 || len(other.Nanos) > 0:
			if v.Ints[i] != other.Ints[j] {
				return cmp.Compare(v.Ints[i], other.Ints[j])
			}
		case !v.IsHuge() && !other.IsHuge() && v.Scale == other.Scale:
			return v.Int128(i).Compare(other.Int128(j))
		}
	}
	return Compare(v.Value(i), other.Value(j))
}

// Hash combines each row's Value.Hash into hashes, which the caller zeroes before the first column.
func (v *Vector) Hash(hashes []uint64) {
	hashes = hashes[:v.Len]
	switch {
	case v.IsPlainInts() && v.Scale == 0 && !v.HasNulls():
		for i, n := range v.Ints[:len(hashes)] {
			hashes[i] = CombineHashes(hashes[i], HashInt(n))
		}
	case v.IsCoded() && !v.HasNulls() && len(v.Spans) <= v.Len:
		var byCode [256]uint64
		for code, span := range v.Spans {
			byCode[code] = xxhash.Sum64(span.In(v.Data))
		}
		for i, code := range v.Codes[:len(hashes)] {
			hashes[i] = CombineHashes(hashes[i], byCode[code])
		}
	case v.Type.Kind.IsBytes() && !v.HasNulls():
		for i := range hashes {
			hashes[i] = CombineHashes(hashes[i], xxhash.Sum64(v.Bytes(i)))
		}
	default:
		for i := range hashes {
			hashes[i] = CombineHashes(hashes[i], v.Value(i).Hash())
		}
	}
}

// HugeDecimalBytes is about what an element of Huge takes.
const HugeDecimalBytes = 80

// MemorySize is about how many bytes the vector holds on to, borrowed Data aside.
func (v *Vector) MemorySize() int {
	size := cap(v.Nulls) + cap(v.Codes) + 4*cap(v.Nanos) + 8*(cap(v.Ints)+cap(v.Highs)+cap(v.Floats)+cap(v.Spans)) +
		HugeDecimalBytes*len(v.Huge)
	if !v.borrowed {
		size += cap(v.Data)
	}
	return size
}

// padded lengthens s with zeros to n elements.
func padded[T any](s []T, n int) []T {
	if len(s) >= n {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
