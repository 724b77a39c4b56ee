package expr

import "github.com/troupe-db/troupe/schema"

// These kernels take over, in 128 bits, the decimals that the others give up on.

// addWide adds the second operand times sign to the first, at the scale of out.
func addWide(n *callNode, out *schema.Vector, rows []int32, sign int64) bool {
	xDigits, yDigits := out.Scale-n.operands[0].Scale, out.Scale-n.operands[1].Scale
	return combineWide(n, out, rows, func(x, y schema.Int128) (schema.Int128, bool) {
		x, xFits := x.ScaleUp(xDigits)
		y, yFits := y.ScaleUp(yDigits)
		y, signFits := y.Times(sign)
		sum, fits := x.Add(y)
		return sum, xFits && yFits && signFits && fits
	})
}

func multiplyWide(n *callNode, out *schema.Vector, rows []int32) bool {
	return combineWide(n, out, rows, func(x, y schema.Int128) (schema.Int128, bool) {
		if y.High != 0 {
			x, y = y, x
		}
		product, fits := x.Times(y.Low)
		return product, fits && y.High == 0
	})
}

func combineWide(n *callNode, out *schema.Vector, rows []int32, combine func(x, y schema.Int128) (schema.Int128, bool)) bool {
	a, b := n.operands[0], n.operands[1]
	if out.Type.Kind != schema.Decimal || a.IsHuge() || b.IsHuge() {
		return false
	}
	for _, row := range rows {
		result, fits := combine(a.Int128(int(row)), b.Int128(int(row)))
		if !fits {
			return false
		}
		out.SetInt128(int(row), result)
	}
	return true
}

// matchWide compares exact numbers of any scales.
func (o ordering) matchWide(a, b *schema.Vector, rows, chosen []int32) (matching []int32, done bool) {
	if !a.Type.Kind.IsExact() || !b.Type.Kind.IsExact() || a.IsHuge() || b.IsHuge() {
		return nil, false
	}
	done = true
	matching = keepIf(rows, chosen, func(row int32) bool {
		x, xFits := a.Int128(int(row)).ScaleUp(b.Scale - a.Scale)
		y, yFits := b.Int128(int(row)).ScaleUp(a.Scale - b.Scale)
		done = done && xFits && yFits
		return o.admits(x.Compare(y))
	})
	return matching, done
}
