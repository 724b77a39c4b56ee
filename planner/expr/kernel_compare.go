package expr

import (
	"bytes"
	"math"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// match is the matcher of the comparison that accepts these outcomes.
func (o ordering) match(n *callNode, rows, chosen []int32) ([]int32, bool) {
	for side, accepted := range [...]ordering{o.mirrored(), o} {
		if value, ok := n.constant(side); ok {
			if matching, done := accepted.matchConstant(n.operands[1-side], value, rows, chosen); done {
				return matching, true
			}
		}
	}
	a, b := n.operands[0], n.operands[1]
	switch {
	case a.Type.Kind.IsBytes():
		return keepIf(rows, chosen, func(row int32) bool {
			return o.admits(bytes.Compare(a.Bytes(int(row)), b.Bytes(int(row))))
		}), true
	case a.Type.Kind.IsFloat():
		return o.matchFloats(a.Floats, b.Floats, rows, chosen), true
	}
	x, y, _, ok := n.alignedOperands()
	if !ok || !sameFamily(a.Type.Kind, b.Type.Kind) && !a.Type.HashesLike(b.Type) {
		return o.matchWide(a, b, rows, chosen)
	}
	return keepIf(rows, chosen, func(row int32) bool { return o.admits(oneIf(x[row] > y[row]) - oneIf(x[row] < y[row])) }), true
}

func (o ordering) mirrored() ordering { return o&equal | (o&less)<<2 | (o&greater)>>2 }

func (o ordering) matchFloats(x, y []float64, rows, chosen []int32) []int32 {
	return keepIf(rows, chosen, func(row int32) bool {
		a, b := x[row], y[row]
		if math.IsNaN(a - b) {
			return o.admits(schema.CompareFloats(a, b))
		}
		return o.admits(oneIf(a > b) - oneIf(a < b))
	})
}

func (o ordering) matchConstant(v *schema.Vector, value schema.Value, rows, chosen []int32) ([]int32, bool) {
	if constant := value.Bytes(); v.Type.Kind.IsBytes() {
		if o == o.mirrored() { // = and <> need no order, and mostly decide by length.
			return keepTexts(v, rows, chosen, func(text []byte) bool { return bytes.Equal(text, constant) == (o == equal) }), true
		}
		return keepTexts(v, rows, chosen, func(text []byte) bool { return o.admits(bytes.Compare(text, constant)) }), true
	}
	if v.Type.Kind.IsFloat() && value.Kind().IsFloat() && isFinite(value.Float()) {
		return o.matchFinite(v.Floats, value.Float(), rows, chosen), true
	}
	if !v.IsPlainInts() {
		return nil, false
	}
	pivot, ok := heldAs(value, v)
	if !ok || pivot == math.MinInt64 || pivot == math.MaxInt64 {
		return nil, false
	}
	low, high := o.around(pivot)
	return keepBetween(v.Ints, low, high, rows, chosen), true
}

// matchFinite compares floats with a finite one. NaN is neither below nor equal to it, and so counts as greater.
func (o ordering) matchFinite(values []float64, pivot float64, rows, chosen []int32) []int32 {
	return keepIf(rows, chosen, func(row int32) bool { return o.admits(1 - oneIf(values[row] < pivot) - oneIf(values[row] <= pivot)) })
}

// around is the range of integers that compare with pivot as accepted. For <> it wraps around.
func (o ordering) around(pivot int64) (low, high int64) {
	strict := int64(oneIf(o&equal == 0))
	low, high = pivot+strict, pivot-strict
	switch o &^ equal {
	case less:
		low = math.MinInt64
	case greater:
		high = math.MaxInt64
	}
	return low, high
}

func keepBetween(values []int64, low, high int64, rows, chosen []int32) []int32 {
	width := uint64(high - low)
	return keepIf(rows, chosen, func(row int32) bool { return uint64(values[row]-low) <= width })
}

// heldAs is what the Ints of v would hold for a value of its family, if they can hold it.
func heldAs(value schema.Value, v *schema.Vector) (int64, bool) {
	if value.Kind().IsExact() {
		return unscaledAt(value, v.Scale)
	}
	return value.Int(), value.Nanos() == 0
}

// keepTexts picks the rows whose text passes. It tests each entry of a dictionary just once.
func keepTexts(v *schema.Vector, rows, chosen []int32, passes func(text []byte) bool) []int32 {
	spans, codes, data := v.Spans, v.Codes, v.Data
	switch {
	case !v.IsCoded():
		return keepIf(rows, chosen, func(row int32) bool { return passes(spans[row].In(data)) })
	case len(spans) > len(rows):
		return keepIf(rows, chosen, func(row int32) bool { return passes(spans[codes[row]].In(data)) })
	}
	var byCode [math.MaxUint8 + 1]bool
	for code, span := range spans {
		byCode[code] = passes(span.In(data))
	}
	return keepIf(rows, chosen, func(row int32) bool { return byCode[codes[row]] })
}

// extremeVector is GREATEST or LEAST of two integers or decimals, none of them NULL.
func (o ordering) extremeVector(n *callNode, out *schema.Vector, _ []int32) bool {
	if len(n.operands) != 2 || slices.ContainsFunc(n.operands, (*schema.Vector).HasNulls) {
		return false
	}
	x, y, scale, ok := n.alignedOperands()
	for i := 0; ok && i < len(out.Ints); i++ {
		if out.Ints[i] = min(x[i], y[i]); o == greater {
			out.Ints[i] = max(x[i], y[i])
		}
	}
	out.Scale = scale
	return ok
}

func nullIfVector(n *callNode, out *schema.Vector, _ []int32) bool {
	a, b := n.operands[0], n.operands[1]
	x, y, _, ok := n.alignedOperands()
	if !ok {
		return false
	}
	out.Ints, out.Scale, n.nulls = append(out.Ints[:0], a.Ints...), a.Scale, schema.Sized(n.nulls, out.Len)
	for i := range n.nulls {
		n.nulls[i] = a.IsNull(i) || x[i] == y[i] && !b.IsNull(i)
	}
	return true
}
