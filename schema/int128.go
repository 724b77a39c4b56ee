package schema

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"
	"strings"
)

// Int128 is High * 2^64 + Low, which holds any 38 digits. Low is signed, so High is 0 for just the numbers that fit an int64.
// An operation that reports that its result does not fit gives an arbitrary one.
type Int128 struct{ High, Low int64 }

// Compare orders two numbers.
func (a Int128) Compare(b Int128) int {
	if a.High != b.High {
		return cmp.Compare(a.High, b.High)
	}
	return cmp.Compare(a.Low, b.Low)
}

// Add adds.
func (a Int128) Add(b Int128) (sum Int128, fits bool) {
	low, high := a.Low+b.Low, a.High+b.High
	carry := ((a.Low ^ low) & (b.Low ^ low)) >> 63 & (a.Low>>63 | 1)
	return Int128{high + carry, low}, (a.High^high)&(b.High^high) >= 0 && magnitude(high) < math.MaxInt64-1
}

// Times multiplies.
func (a Int128) Times(factor int64) (product Int128, fits bool) {
	high, low, negative := a.magnitude()
	carry, low := bits.Mul64(low, magnitude(factor))
	excess, high := bits.Mul64(high, magnitude(factor))
	high, carry = bits.Add64(high, carry, 0)
	product, fits = signed128(high, low, negative != (factor < 0))
	return product, fits && excess|carry == 0
}

// ScaleUp multiplies by ten to the power of digits.
func (a Int128) ScaleUp(digits int32) (scaled Int128, fits bool) {
	for scaled, fits = a, true; digits > 0 && fits; digits -= int64Digits {
		scaled, fits = scaled.Times(PowersOfTen[min(digits, int64Digits)])
	}
	return scaled, fits
}

// int64Digits is how many digits always fit an int64.
const int64Digits = 18

func (a Int128) magnitude() (high, low uint64, negative bool) {
	high, low = uint64(a.High+a.Low>>63), uint64(a.Low)
	if negative = int64(high) < 0; negative {
		high, low = negated128(high, low)
	}
	return high, low, negative
}

func signed128(high, low uint64, negative bool) (n Int128, fits bool) {
	if fits = high < math.MaxInt64-1; negative {
		high, low = negated128(high, low)
	}
	return Int128{int64(high + low>>63), int64(low)}, fits
}

func negated128(high, low uint64) (newHigh, newLow uint64) {
	low, borrow := bits.Sub64(0, low, 0)
	return -high - borrow, low
}

// Scaled128Value is [ScaledValue] for an Int128.
func Scaled128Value(unscaled Int128, scale int32) Value {
	if unscaled.High == 0 {
		return ScaledValue(unscaled.Low, scale)
	}
	const lastDigits, lastUnit = 19, 1e19
	var room [2*lastDigits + 2]byte
	digits := room[:0]
	high, low, negative := unscaled.magnitude()
	if negative {
		digits = append(digits, '-')
	}
	first, last := bits.Div64(high, low, lastUnit)
	if first > 0 {
		digits = strconv.AppendUint(digits, first, 10)
		for unit := uint64(lastUnit / 10); unit > max(last, 1); unit /= 10 {
			digits = append(digits, '0')
		}
	}
	return Value{kind: Decimal, fine: scale, bytes: string(strconv.AppendUint(digits, last, 10))}
}

// Scaled128 is [Value.Scaled] for an Int128.
func (v Value) Scaled128() (unscaled Int128, scale int32, fits bool) {
	if v.bytes == "" {
		return Int128{Low: v.number}, v.fine, true
	}
	digits, negative := strings.CutPrefix(v.bytes, "-")
	if len(digits) > 2*int64Digits+2 {
		return Int128{}, v.fine, false
	}
	var high, low uint64
	for _, digit := range []byte(digits) {
		var over, carry uint64
		over, low = bits.Mul64(low, 10)
		low, carry = bits.Add64(low, uint64(digit-'0'), 0)
		high = 10*high + over + carry
	}
	unscaled, fits = signed128(high, low, negative)
	return unscaled, v.fine, fits
}

// Unscaled128 is an exact number times 10^scale, if that scale is no less than its own and the product fits.
func (v Value) Unscaled128(scale int32) (unscaled Int128, fits bool) {
	unscaled, own, fits := v.Scaled128()
	if !fits || own >= scale {
		return unscaled, fits && own == scale
	}
	return unscaled.ScaleUp(scale - own)
}
