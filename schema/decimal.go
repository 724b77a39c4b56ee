package schema

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

// PowersOfTen holds every power of ten that fits an int64.
var PowersOfTen = [...]int64{
	1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18,
}

// ScaleUp multiplies n by ten to the power of digits, and reports whether the product fits.
func ScaleUp(n int64, digits int32) (int64, bool) {
	if int(digits) >= len(PowersOfTen) {
		return 0, n == 0
	}
	high, low := bits.Mul64(magnitude(n), uint64(PowersOfTen[digits]))
	return n * PowersOfTen[digits], digits == 0 || high == 0 && low <= math.MaxInt64
}

// RoundedQuotient divides by a power of ten, and rounds half away from zero.
func RoundedQuotient(n, unit int64) int64 { return n/unit + n%unit*2/unit }

func magnitude(n int64) uint64 {
	if n < 0 {
		return -uint64(n)
	}
	return uint64(n)
}

// ScaledValue makes the DECIMAL unscaled / 10^scale. The scale is not negative.
func ScaledValue(unscaled int64, scale int32) Value {
	return Value{kind: Decimal, number: unscaled, fine: scale}
}

// DecimalValue makes a DECIMAL. Use CheckDecimal first on one that may be huge.
func DecimalValue(d decimal.Decimal) Value {
	if d.Exponent() > 0 {
		d = d.Round(0)
	}
	unscaled := d.Coefficient()
	if unscaled.IsInt64() {
		return ScaledValue(unscaled.Int64(), -d.Exponent())
	}
	return Value{kind: Decimal, fine: -d.Exponent(), bytes: unscaled.String()}
}

// CheckDecimal refuses a decimal of more than MaxDecimalDigits.
func CheckDecimal(d decimal.Decimal) error {
	exponent := int(d.Exponent())
	if -exponent > MaxDecimalDigits || d.NumDigits()+max(exponent, 0) > MaxDecimalDigits {
		return errDecimalDigits()
	}
	return nil
}

func errDecimalDigits() error {
	return Errorf(CodeOutOfRange, "a decimal number has at most %d digits", MaxDecimalDigits)
}

// Scaled is an exact number as unscaled / 10^scale, and whether unscaled fits an int64.
func (v Value) Scaled() (unscaled int64, scale int32, fits bool) {
	return v.number, v.fine, v.bytes == ""
}

// Decimal is an exact number as a decimal.
func (v Value) Decimal() decimal.Decimal {
	if v.bytes == "" {
		return decimal.New(v.number, -v.fine)
	}
	unscaled, _ := new(big.Int).SetString(v.bytes, 10)
	return decimal.NewFromBigInt(unscaled, -v.fine)
}

// Trimmed drops the zeros that end a decimal's fraction, so that equal decimals are identical.
func (v Value) Trimmed() Value {
	if v.bytes != "" {
		for v.fine > 0 && v.bytes[len(v.bytes)-1] == '0' {
			v.bytes, v.fine = v.bytes[:len(v.bytes)-1], v.fine-1
		}
		if n, err := strconv.ParseInt(v.bytes, 10, 64); err == nil {
			v.number, v.bytes = n, ""
		}
		return v
	}
	for v.fine > 0 && v.number%10 == 0 {
		v.number, v.fine = v.number/10, v.fine-1
	}
	return v
}

// withScale gives an exact number that scale, rounding half away from zero if it must.
func (v Value) withScale(scale int32) Value {
	if scale == v.fine {
		v.kind = Decimal
		return v
	}
	if n, fits := v.Unscaled128(scale); fits {
		return Scaled128Value(n, scale)
	}
	if dropped := int(v.fine - scale); v.bytes == "" && 0 < dropped && dropped < len(PowersOfTen) {
		return ScaledValue(RoundedQuotient(v.number, PowersOfTen[dropped]), scale)
	}
	return DecimalValue(v.Decimal().Round(scale))
}

// hasAtMostDigits reports whether a decimal's unscaled number has no more digits than that.
func (v Value) hasAtMostDigits(digits int32) bool {
	if v.bytes != "" {
		return len(strings.TrimPrefix(v.bytes, "-")) <= int(digits)
	}
	return int(digits) >= len(PowersOfTen) || magnitude(v.number) < uint64(PowersOfTen[digits])
}

func (v Value) isNegative() bool { return v.number < 0 || v.bytes != "" && v.bytes[0] == '-' }

// appendDigits appends a decimal's unscaled number without its sign.
func (v Value) appendDigits(dst []byte) []byte {
	switch {
	case v.bytes == "":
		return strconv.AppendUint(dst, magnitude(v.number), 10)
	case v.isNegative():
		return append(dst, v.bytes[1:]...)
	default:
		return append(dst, v.bytes...)
	}
}

func (v Value) decimalAsFloat() float64 {
	// Both operands are exact as floats here, so the quotient is rounded correctly.
	if v.bytes == "" && magnitude(v.number) < 1<<53 && int(v.fine) < len(PowersOfTen) {
		return float64(v.number) / float64(PowersOfTen[v.fine])
	}
	f, _ := strconv.ParseFloat(string(v.appendDecimal(make([]byte, 0, 32))), 64) // One that is too large gives an infinity.
	return f
}

func compareDecimals(a, b Value) int {
	scale := max(a.fine, b.fine)
	x, xFits := a.Unscaled128(scale)
	y, yFits := b.Unscaled128(scale)
	if xFits && yFits {
		return x.Compare(y)
	}
	return a.Decimal().Cmp(b.Decimal())
}
