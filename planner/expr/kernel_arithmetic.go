package expr

import (
	"math"
	"math/bits"

	"github.com/troupe-db/troupe/schema"
)

// These kernels compute every row of the batch, and look for overflow once, after the loop.

func addVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	if out.Type.Kind.IsFloat() {
		return combineFloats(out.Floats, n.operands[0].Floats, n.operands[1].Floats, func(a, b float64) float64 { return a + b })
	}
	x, y, scale, ok := n.alignedOperands()
	out.Scale = scale
	return ok && addInts(out.Ints, x, y) || addWide(n, out, rows, 1)
}

func subtractVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	if out.Type.Kind.IsFloat() {
		return combineFloats(out.Floats, n.operands[0].Floats, n.operands[1].Floats, func(a, b float64) float64 { return a - b })
	}
	x, y, scale, ok := n.alignedOperands()
	out.Scale = scale
	return ok && subtractInts(out.Ints, x, y) || addWide(n, out, rows, -1)
}

func multiplyVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	if out.Type.Kind.IsFloat() {
		return combineFloats(out.Floats, n.operands[0].Floats, n.operands[1].Floats, func(a, b float64) float64 { return a * b })
	}
	a, b := n.operands[0], n.operands[1]
	out.Scale = a.Scale + b.Scale
	return out.Scale <= schema.MaxDecimalDigits &&
		(a.IsPlainInts() && b.IsPlainInts() && multiplyInts(out.Ints, a.Ints, b.Ints) || multiplyWide(n, out, rows))
}

func divideVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	a, b := n.operands[0], n.operands[1]
	switch {
	case out.Type.Kind.IsFloat():
		return combineRows(out.Floats, a.Floats, b.Floats, rows, func(x, y float64) (float64, bool) { return x / y, isFinite(x / y) })
	case out.Type.Kind.IsInteger():
		return combineRows(out.Ints, a.Ints, b.Ints, rows, func(x, y int64) (int64, bool) {
			if y == 0 {
				return 0, false
			}
			return divideIntegers(x, y)
		})
	case !a.IsPlainInts() || !b.IsPlainInts() || a.Scale+quotientExtraScale > quotientScale:
		return false
	}
	out.Scale = quotientScale
	digits := quotientScale - a.Scale + b.Scale
	return combineRows(out.Ints, a.Ints, b.Ints, rows, func(x, y int64) (int64, bool) { return scaledQuotient(x, y, digits) })
}

func remainderVectors(n *callNode, out *schema.Vector, rows []int32) bool {
	x, y, scale, ok := n.alignedOperands()
	out.Scale = scale
	return ok && combineRows(out.Ints, x, y, rows, func(x, y int64) (int64, bool) {
		if y == 0 {
			return 0, false
		}
		return remainder(x, y)
	})
}

func negateVector(n *callNode, out *schema.Vector, _ []int32) bool {
	v := n.operands[0]
	for i, f := range first(v.Floats, len(out.Floats)) {
		out.Floats[i] = 0 - f
	}
	out.Scale = v.Scale
	return out.Type.Kind.IsFloat() || v.IsPlainInts() && scaleInts(out.Ints, v.Ints, -1)
}

// alignedOperands returns the two operands as integers of one scale, if they fit.
func (n *callNode) alignedOperands() (x, y []int64, scale int32, ok bool) {
	scale = max(n.operands[0].Scale, n.operands[1].Scale)
	x, xFits := n.operandAt(0, scale)
	y, yFits := n.operandAt(1, scale)
	return x, y, scale, xFits && yFits
}

func (n *callNode) operandAt(i int, scale int32) ([]int64, bool) {
	v := n.operands[i]
	if !v.IsPlainInts() || v.Scale == scale {
		return v.Ints, v.IsPlainInts()
	}
	n.scratch[i] = schema.Sized(n.scratch[i], v.Len)
	return n.scratch[i], scaleUpInts(n.scratch[i], v.Ints, scale-v.Scale)
}

func addInts(out, x, y []int64) (fits bool) {
	var overflow int64
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		a, b := x[i], y[i]
		out[i] = a + b
		overflow |= (a ^ (a + b)) & (b ^ (a + b))
	}
	return overflow >= 0
}

func subtractInts(out, x, y []int64) (fits bool) {
	var overflow int64
	x, y = x[:len(out)], y[:len(out)]
	for i := range out {
		a, b := x[i], y[i]
		out[i] = a - b
		overflow |= (a ^ b) & (a ^ (a - b))
	}
	return overflow >= 0
}

func multiplyInts(out, x, y []int64) (fits bool) {
	x, y = x[:len(out)], y[:len(out)]
	var xBits, yBits int64
	for i := range out {
		a, b := x[i], y[i]
		out[i] = a * b
		xBits |= a ^ a>>63
		yBits |= b ^ b>>63
	}
	if productFits(xBits, yBits) {
		return true
	}
	for i := range out {
		if _, fits := multiplyIntegers(x[i], y[i]); !fits {
			return false
		}
	}
	return true
}

// productFits reports whether numbers with no more significant bits than a and b are sure to have a product that fits.
func productFits(a, b int64) bool { return bits.Len64(uint64(a))+bits.Len64(uint64(b)) < 63 }

func scaleUpInts(out, values []int64, digits int32) (fits bool) {
	return int(digits) < len(schema.PowersOfTen) && scaleInts(out, values, schema.PowersOfTen[digits])
}

func scaleInts(out, values []int64, factor int64) (fits bool) {
	var significant int64
	for i, value := range values[:len(out)] {
		out[i] = value * factor
		significant |= value ^ value>>63
	}
	return significant < math.MaxInt64/max(factor, -factor)
}

// combineFloats gives up on an infinity or NaN, which may or may not be an error. It is small enough to be inlined with combine.
func combineFloats(out, x, y []float64, combine func(a, b float64) float64) bool {
	odd := 0
	for i := range out {
		out[i] = combine(x[i], y[i])
		odd |= oneIf(out[i]*0 != 0)
	}
	return odd == 0
}

// combineRows is for operations that are too slow or too partial to run on rows that do not matter.
func combineRows[T any](out, x, y []T, rows []int32, combine func(a, b T) (T, bool)) (ok bool) {
	for _, row := range rows {
		if out[row], ok = combine(x[row], y[row]); !ok {
			return false
		}
	}
	return true
}

func absoluteVector(n *callNode, out *schema.Vector, _ []int32) bool {
	v := n.operands[0]
	for i, f := range v.Floats {
		out.Floats[i] = math.Abs(f)
	}
	var overflow int64
	for i, value := range v.Ints {
		out.Ints[i] = max(value, -value)
		overflow |= out.Ints[i]
	}
	out.Scale = v.Scale
	return !v.IsWide() && !v.IsHuge() && overflow >= 0
}

// floatKernel is the kernel of a function of the first and the last operand.
func floatKernel(f func(a, b float64) float64) kernel {
	return func(n *callNode, out *schema.Vector, rows []int32) bool {
		return combineRows(out.Floats, n.operands[0].Floats, n.operands[len(n.operands)-1].Floats, rows, func(a, b float64) (float64, bool) {
			result := f(a, b)
			return result, isFinite(result)
		})
	}
}
