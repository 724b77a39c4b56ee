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
	count, at := len(rows), func(i int) int { return int(rows[i]) }
	if rows == nil {
		count, at = src.Len, func(i int) int { return i }
	}
	switch kind := v.Type.Kind; {
	case count == 0:
		return
	case kind.IsBytes() && src.Type.Kind.IsBytes():
		v.decode()
		v.Spans = slices.Grow(v.Spans, count)
		for i := range count {
			v.appendSpan(src.Bytes(at(i)))
		}
	case kind.IsFloat() && src.Type.Kind.IsFloat():
		v.Floats = appendPicked(v.Floats, src.Floats, rows)
	case v.IsPlainInts() && src.IsPlainInts() && v.adoptScale(src.Scale):
		v.Ints = appendPicked(v.Ints, src.Ints, rows)
	default:
		for i := range count {
			v.Append(src.Value(at(i)))
		}
		return
	}
	if src.HasNulls() {
		v.Nulls = appendPicked(padded(v.Nulls, v.Len), src.Nulls, rows)
	} else if v.HasNulls() {
		v.Nulls = padded(v.Nulls, v.Len+count)
	}
	v.Len += count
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
	case src.IsWide():
		v.Wide = appendPicked(v.Wide, src.Wide, rows)
	default:
		v.Ints = appendPicked(v.Ints, src.Ints, rows)
	}
	if len(src.Nanos) > 0 {
		v.Nanos = appendPicked(v.Nanos, src.Nanos, rows)
	}
	if src.HasNulls() {
		v.Nulls = appendPicked(v.Nulls, src.Nulls, rows)
	}
}

// Fill replaces the vector's rows by n copies of a value of type t.
func (v *Vector) Fill(t Type, value Value, n int) {
	v.Reset(t)
	if n == 0 {
		return
	}
	v.Append(value)
	v.Len = n
	v.Nulls, v.Ints, v.Wide, v.Nanos = repeated(v.Nulls, n), repeated(v.Ints, n), repeated(v.Wide, n), repeated(v.Nanos, n)
	v.Floats, v.Spans = repeated(v.Floats, n), repeated(v.Spans, n)
}

// Widen moves a decimal vector's rows from Ints to Wide.
func (v *Vector) Widen() {
	if v.IsWide() {
		return
	}
	v.Wide = make([]decimal.Decimal, v.Len, v.Len+1)
	for i, n := range v.Ints[:v.Len] {
		v.Wide[i] = decimal.New(n, -v.Scale)
	}
	v.Ints = v.Ints[:0]
}

func (v *Vector) appendSpan(b []byte) {
	v.Spans = append(v.Spans, Span{Start: uint32(len(v.Data)), Len: uint32(len(b))})
	if len(b) > 0 {
		// Borrowed Data has no spare capacity, so append moves it into memory of our own.
		v.Data, v.borrowed = append(v.Data, b...), false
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
	if !v.IsWide() && value.bytes == "" && (value.fine <= v.Scale || v.adoptScale(value.fine)) {
		if n, fits := ScaleUp(value.number, v.Scale-value.fine); fits {
			v.Ints = append(v.Ints, n)
			return
		}
	}
	v.Widen()
	v.Wide = append(v.Wide, value.Decimal())
}

// adoptScale reports whether the vector has that scale, after raising an undeclared one if all its rows still fit.
func (v *Vector) adoptScale(scale int32) bool {
	if scale <= v.Scale || v.Type.Scale != AnyScale {
		return scale == v.Scale
	}
	for _, n := range v.Ints {
		if _, fits := ScaleUp(n, scale-v.Scale); !fits {
			return false
		}
	}
	for i, n := range v.Ints {
		v.Ints[i], _ = ScaleUp(n, scale-v.Scale)
	}
	v.Scale = scale
	return true
}

// appendPicked appends the given rows of src, or all of them for nil.
func appendPicked[T any](dst, src []T, rows []int32) []T {
	if rows == nil {
		return append(dst, src...)
	}
	dst = slices.Grow(dst, len(rows))
	added := dst[len(dst):][:len(rows)]
	for i, row := range rows {
		added[i] = src[row]
	}
	return dst[:len(dst)+len(rows)]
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
