package schema

import (
	"slices"

	"github.com/shopspring/decimal"
)

// Append adds a row. The value is NULL or already of the vector's type; its bytes are copied.
func (v *Vector) Append(value Value) {
	switch kind := v.Type.Kind; {
	case kind.IsBytes():
		v.decode()
		v.appendSpan(value.Bytes())
	case kind.IsFloat():
		v.Floats = append(v.Floats, value.Float())
	case kind == Decimal:
		v.appendDecimal(value)
	default:
		v.Ints = append(v.Ints, value.number)
		if value.fine != 0 || len(v.Nanos) > 0 {
			v.Nanos = append(padded(v.Nanos, v.Len), value.fine)
		}
	}
	if value.IsNull() || v.HasNulls() {
		v.Nulls = append(padded(v.Nulls, v.Len), value.IsNull())
	}
	v.Len++
}

// AppendNull adds a NULL row.
func (v *Vector) AppendNull() { v.Append(Value{}) }

// AppendBytes adds a copy of b to a string vector.
func (v *Vector) AppendBytes(b []byte) { v.Append(BytesValue(v.Type.Kind, b)) }

// AppendVector adds copies of all the rows of src, which has the same type.
func (v *Vector) AppendVector(src *Vector) { v.AppendRows(src, nil) }

// AppendRows adds copies of the given rows of src, which has the same type. Nil means all its rows.
func (v *Vector) AppendRows(src *Vector, rows []int32) {
	count := len(rows)
	if rows == nil {
		count = src.Len
	}
	switch kind := v.Type.Kind; {
	case count == 0:
		return
	case kind.IsBytes() && src.Type.Kind.IsBytes():
		v.appendStrings(src, rows, count)
	case kind.IsFloat() && src.Type.Kind.IsFloat():
		v.Floats = appendPicked(v.Floats, src.Floats, rows)
	case src.IsHuge() && kind == Decimal && v.Type.Scale == src.Type.Scale:
		v.makeHuge()
		v.Huge = appendPicked(v.Huge, src.Huge, rows)
	case len(src.Ints) > 0 && !kind.IsBytes() && !kind.IsFloat() && !v.IsHuge() && v.adoptScale(src.Scale):
		v.Ints = appendPicked(v.Ints, src.Ints, rows)
		v.Highs = appendOptional(v.Highs, v.Len, src.Highs, rows, count)
		v.Nanos = appendOptional(v.Nanos, v.Len, src.Nanos, rows, count)
	default:
		for i := range count {
			v.Append(src.Value(rowAt(rows, i)))
		}
		return
	}
	v.Nulls = appendOptional(v.Nulls, v.Len, src.Nulls, rows, count)
	v.Len += count
}

func rowAt(rows []int32, i int) int {
	if rows == nil {
		return i
	}
	return int(rows[i])
}

// appendStrings gathers the spans first, so that it can make room once, and copy strings that lie side by side as one.
func (v *Vector) appendStrings(src *Vector, rows []int32, count int) {
	v.decode()
	v.Spans = Roomy(v.Spans, count)[:v.Len+count]
	added, bytes := v.Spans[v.Len:], 0
	for i := range added {
		added[i] = src.Span(rowAt(rows, i))
		bytes += int(added[i].Len)
	}
	data, pending := Roomy(v.Data, bytes), Span{}
	for i, span := range added {
		if span.Start != pending.Start+pending.Len {
			data, pending = append(data, pending.In(src.Data)...), Span{Start: span.Start}
		}
		added[i].Start = uint32(len(data)) + pending.Len
		pending.Len += span.Len
	}
	v.Data, v.borrowed = append(data, pending.In(src.Data)...), v.borrowed && bytes == 0
}

// appendOptional is appendPicked for slices that may be absent: dst stands for had rows, and count are added.
func appendOptional[T any](dst []T, had int, src []T, rows []int32, count int) []T {
	switch {
	case len(src) > 0:
		return appendPicked(padded(dst, had), src, rows)
	case len(dst) > 0:
		return padded(dst, had+count)
	default:
		return dst
	}
}

// Gather replaces the vector's rows by the given rows of another, src. It shares
// src's Data and keeps its dictionary, so it is valid only as long as src is.
func (v *Vector) Gather(src *Vector, rows []int32) {
	v.Reset(src.Type)
	if len(rows) == 0 {
		return
	}
	v.Len, v.Scale = len(rows), src.Scale
	switch {
	case src.IsCoded():
		v.Spans, v.Codes = append(v.Spans, src.Spans...), appendPicked(v.Codes, src.Codes, rows)
		v.Borrow(src.Data)
	case src.Type.Kind.IsBytes():
		v.Spans = appendPicked(v.Spans, src.Spans, rows)
		v.Borrow(src.Data)
	case src.Type.Kind.IsFloat():
		v.Floats = appendPicked(v.Floats, src.Floats, rows)
	case src.IsHuge():
		v.Huge = appendPicked(v.Huge, src.Huge, rows)
	default:
		v.Ints = appendPicked(v.Ints, src.Ints, rows)
	}
	v.Highs = appendOptional(v.Highs, 0, src.Highs, rows, v.Len)
	v.Nanos = appendOptional(v.Nanos, 0, src.Nanos, rows, v.Len)
	v.Nulls = appendOptional(v.Nulls, 0, src.Nulls, rows, v.Len)
}

// Fill replaces the vector's rows by n copies of a value of type t.
func (v *Vector) Fill(t Type, value Value, n int) {
	v.Reset(t)
	if n == 0 {
		return
	}
	v.Append(value)
	v.Len = n
	v.Nulls, v.Ints, v.Highs, v.Huge = repeated(v.Nulls, n), repeated(v.Ints, n), repeated(v.Highs, n), repeated(v.Huge, n)
	v.Nanos, v.Floats, v.Spans = repeated(v.Nanos, n), repeated(v.Floats, n), repeated(v.Spans, n)
}

// makeHuge moves a decimal vector's rows to Huge.
func (v *Vector) makeHuge() {
	if v.IsHuge() {
		return
	}
	v.Huge = make([]decimal.Decimal, v.Len, v.Len+1)
	for i := range v.Huge {
		v.Huge[i] = Scaled128Value(v.Int128(i), v.Scale).Decimal()
	}
	v.Ints, v.Highs = v.Ints[:0], v.Highs[:0]
}

func (v *Vector) appendSpan(b []byte) {
	v.Spans = append(v.Spans, Span{Start: uint32(len(v.Data)), Len: uint32(len(b))})
	if len(b) > 0 {
		// Borrowed Data has no spare capacity, so it moves into memory of our own.
		v.Data, v.borrowed = append(Roomy(v.Data, len(b)), b...), false
	}
}

// decode gives each row of a dictionary-coded vector its own span.
func (v *Vector) decode() {
	if !v.IsCoded() {
		return
	}
	spans := make([]Span, v.Len)
	for i := range spans {
		spans[i] = v.Span(i)
	}
	v.Spans, v.Codes = spans, v.Codes[:0]
}

func (v *Vector) appendDecimal(value Value) {
	if !v.IsHuge() && (value.fine <= v.Scale || v.adoptScale(value.fine)) {
		if n, fits := value.Unscaled128(v.Scale); fits {
			v.Ints = append(v.Ints, 0)
			v.SetInt128(v.Len, n)
			return
		}
	}
	v.makeHuge()
	v.Huge = append(v.Huge, value.Decimal())
}

// SetInt128 sets row i of Ints, and adds Highs if it must.
func (v *Vector) SetInt128(i int, n Int128) {
	if v.Ints[i] = n.Low; n.High != 0 || v.IsWide() {
		v.Highs = padded(v.Highs, len(v.Ints))
		v.Highs[i] = n.High
	}
}

// adoptScale reports whether the vector has that scale, after raising an undeclared one if all its rows still fit.
func (v *Vector) adoptScale(scale int32) bool {
	if scale <= v.Scale || v.Type.Scale != AnyScale {
		return scale == v.Scale
	}
	for i := range v.Ints {
		if _, fits := v.Int128(i).ScaleUp(scale - v.Scale); !fits {
			return false
		}
	}
	for i := range v.Ints {
		n, _ := v.Int128(i).ScaleUp(scale - v.Scale)
		v.SetInt128(i, n)
	}
	v.Scale = scale
	return true
}

// appendPicked appends the given rows of src, or all of them for nil.
func appendPicked[T any](dst, src []T, rows []int32) []T {
	if rows == nil {
		return append(Roomy(dst, len(src)), src...)
	}
	dst = Roomy(dst, len(rows))
	added := dst[len(dst):][:len(rows)]
	for i, row := range rows {
		added[i] = src[row]
	}
	return dst[:len(dst)+len(rows)]
}

// Roomy makes room for more elements. It doubles a buffer of up to a few million, which append would grow
// by a quarter at a time, and so copy five times over.
func Roomy[T any](s []T, more int) []T {
	const mostDoubled = 1 << 21
	if len(s)+more <= cap(s) {
		return s
	}
	return slices.Grow(s, max(more, min(len(s), mostDoubled)))
}

// repeated turns one element into n, and leaves an absent slice absent.
func repeated[T any](s []T, n int) []T {
	if len(s) == 0 {
		return s
	}
	first := s[0]
	s = Sized(s, n)
	for i := range s {
		s[i] = first
	}
	return s
}
