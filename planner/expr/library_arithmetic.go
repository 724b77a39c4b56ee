package expr

import (
	"math"
	"math/bits"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// A quotient of decimals is rounded to quotientScale places, or to quotientExtraScale more than its dividend needs if
// that is more. With twelve places, a quotient below nine million still fits an int64.
const (
	quotientScale      = 12
	quotientExtraScale = 6
)

var arithmeticOperators = definitions{
	OpAdd: arithmetic{
		integers: addIntegers, decimals: aligned(addIntegers, decimal.Decimal.Add), scale: commonScale,
		floats: func(a, b float64) float64 { return a + b },
	}.define(addVectors),
	OpSubtract: arithmetic{
		integers: subtractIntegers, decimals: aligned(subtractIntegers, decimal.Decimal.Sub), scale: commonScale,
		floats: func(a, b float64) float64 { return a - b },
	}.define(subtractVectors),
	OpMultiply: arithmetic{
		integers: multiplyIntegers, decimals: multiplyDecimals, scale: productScale,
		floats: func(a, b float64) float64 { return a * b },
	}.define(multiplyVectors),
	OpDivide: arithmetic{
		integers: divideIntegers, decimals: divideDecimals, scale: func(_, _ int32) int32 { return schema.AnyScale },
		floats: func(a, b float64) float64 { return a / b }, divides: true,
	}.define(divideVectors),
	OpModulo: arithmetic{
		integers: remainder, decimals: aligned(remainder, decimal.Decimal.Mod), scale: commonScale,
		floats: math.Mod, divides: true,
	}.define(remainderVectors),
	OpNegate: {signature: takes(number).typedBy(widened), compute: negate, kernel: negateVector},
}

// arithmetic is a binary operator in each of the three types that it may work in: BIGINT, DECIMAL and DOUBLE.
type arithmetic struct {
	integers func(a, b int64) (result int64, fits bool)
	decimals func(a, b schema.Value) (schema.Value, error)
	floats   func(a, b float64) float64
	// scale is that of a DECIMAL result, from those of the operands.
	scale   func(a, b int32) int32
	divides bool
}

func (a arithmetic) define(k kernel) *definition {
	return &definition{signature: takes(number, number).typedBy(a.resultType), compute: a.compute, kernel: k}
}

// resultType converts operands only to floats: an integer already is a decimal of scale 0.
func (a arithmetic) resultType(args []Expr) (t schema.Type, err error) {
	left, right := args[0].Type(), args[1].Type()
	switch {
	case left.Kind.IsFloat() || right.Kind.IsFloat():
		for i := 0; i < len(args) && err == nil; i++ {
			args[i], err = double(args[i])
		}
		return schema.TypeOf(schema.Double), err
	case left.Kind.IsInteger() && right.Kind.IsInteger():
		return schema.TypeOf(schema.BigInt), nil
	default:
		return schema.DecimalType(0, a.scale(left.Scale, right.Scale)), nil
	}
}

func (a arithmetic) compute(in *invocation) (schema.Value, error) {
	x, y := in.args[0], in.args[1]
	switch {
	case a.divides && schema.Equal(y, schema.IntValue(0)):
		return schema.Value{}, schema.Errorf(schema.CodeDivisionByZero, "division by zero")
	case in.Typ.Kind == schema.Double:
		return in.finite(a.floats(x.Float(), y.Float()))
	case in.Typ.Kind == schema.Decimal:
		result, err := a.decimals(x, y)
		if in.Typ.Scale == schema.AnyScale {
			result = result.Trimmed()
		}
		return result, err
	}
	if n, fits := a.integers(x.Int(), y.Int()); fits {
		return schema.IntValue(n), nil
	}
	return schema.Value{}, in.outOfRange()
}

// finite refuses an infinity or NaN that did not come from an argument.
func (in *invocation) finite(f float64) (schema.Value, error) {
	if isFinite(f) || !every(in.args, func(arg schema.Value) bool { return isFinite(arg.Float()) }) {
		return schema.FloatValue(f), nil
	}
	if math.IsNaN(f) {
		return schema.Value{}, invalidArgument("%s is undefined", in.withValues())
	}
	return schema.Value{}, in.outOfRange()
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func (in *invocation) outOfRange() error {
	return schema.Errorf(schema.CodeOutOfRange, "%s is out of range for %s", in.withValues(), in.Typ.Kind)
}

// withValues is the call with the current row's values for its arguments.
func (in *invocation) withValues() Expr {
	call := &Call{Op: in.Op, Typ: in.Typ}
	for _, arg := range in.args {
		call.Args = append(call.Args, Constant(arg))
	}
	return call
}

// widened types a call as the type that arithmetic on its first argument works in.
func widened(args []Expr) (schema.Type, error) {
	switch t := args[0].Type(); {
	case t.Kind.IsInteger():
		return schema.TypeOf(schema.BigInt), nil
	case t.Kind.IsFloat():
		return schema.TypeOf(schema.Double), nil
	default:
		return unbounded(t), nil
	}
}

func productScale(a, b int32) int32 {
	if commonScale(a, b) == schema.AnyScale || a+b > schema.MaxDecimalDigits {
		return schema.AnyScale
	}
	return a + b
}

func negate(in *invocation) (schema.Value, error) {
	switch x := in.args[0]; {
	case x.Kind().IsFloat():
		return schema.FloatValue(0 - x.Float()), nil // Unlike -x, this makes no negative zero.
	case x.Kind() == schema.Decimal:
		return multiplyDecimals(x, schema.IntValue(-1))
	case x.Int() == math.MinInt64:
		return schema.Value{}, in.outOfRange()
	default:
		return schema.IntValue(-x.Int()), nil
	}
}

func addIntegers(a, b int64) (int64, bool)      { return a + b, (a+b > a) == (b > 0) }
func subtractIntegers(a, b int64) (int64, bool) { return a - b, (a-b < a) == (b > 0) }
func divideIntegers(a, b int64) (int64, bool)   { return a / b, a != math.MinInt64 || b != -1 }
func remainder(a, b int64) (int64, bool)        { return a % b, true }

func multiplyIntegers(a, b int64) (int64, bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	signedHigh := int64(high) - (a >> 63 & b) - (b >> 63 & a)
	return int64(low), signedHigh == int64(low)>>63
}

// aligned makes an operation on decimals out of one on integers of equal scale, and one for all that those cannot hold.
func aligned(
	narrow func(a, b int64) (int64, bool), wide func(a, b decimal.Decimal) decimal.Decimal,
) func(a, b schema.Value) (schema.Value, error) {
	return func(a, b schema.Value) (schema.Value, error) {
		scale := max(scaleOf(a), scaleOf(b))
		x, xFits := unscaledAt(a, scale)
		y, yFits := unscaledAt(b, scale)
		if xFits && yFits {
			if n, fits := narrow(x, y); fits {
				return schema.ScaledValue(n, scale), nil
			}
		}
		return wideDecimal(wide(a.Decimal(), b.Decimal()))
	}
}

func multiplyDecimals(a, b schema.Value) (schema.Value, error) {
	x, xScale, xFits := a.Scaled()
	y, yScale, yFits := b.Scaled()
	if n, fits := multiplyIntegers(x, y); fits && xFits && yFits && xScale+yScale <= schema.MaxDecimalDigits {
		return schema.ScaledValue(n, xScale+yScale), nil
	}
	return wideDecimal(a.Decimal().Mul(b.Decimal()))
}

// divideDecimals goes by the dividend's value and not its type, so that equal numbers give equal quotients.
func divideDecimals(a, b schema.Value) (schema.Value, error) {
	x, xScale, xFits := a.Trimmed().Scaled()
	y, yScale, yFits := b.Scaled()
	scale := min(max(quotientScale, xScale+quotientExtraScale), schema.MaxDecimalDigits)
	if xFits && yFits {
		if n, fits := scaledQuotient(x, y, scale-xScale+yScale); fits {
			return schema.ScaledValue(n, scale).Trimmed(), nil
		}
	}
	quotient, err := wideDecimal(a.Decimal().DivRound(b.Decimal(), scale))
	return quotient.Trimmed(), err
}

// scaledQuotient is a * 10^digits / b, rounded half away from zero. A zero divisor does not fit.
func scaledQuotient(a, b int64, digits int32) (quotient int64, fits bool) {
	if int(digits) >= len(schema.PowersOfTen) {
		return 0, false
	}
	divisor := magnitude(b)
	high, low := bits.Mul64(magnitude(a), uint64(schema.PowersOfTen[digits]))
	if high >= divisor {
		return 0, false
	}
	whole, rest := bits.Div64(high, low, divisor)
	quotient = int64(whole) + int64(oneIf(rest >= divisor-rest))
	if (a < 0) != (b < 0) {
		quotient = -quotient
	}
	return quotient, whole < math.MaxInt64
}

func magnitude(n int64) uint64 { return uint64(max(n, -n)) }

func scaleOf(v schema.Value) int32 {
	_, scale, _ := v.Scaled()
	return scale
}

// unscaledAt is an exact number times 10^scale, if that is a whole number that fits.
func unscaledAt(v schema.Value, scale int32) (unscaled int64, fits bool) {
	if scaleOf(v) > scale {
		v = v.Trimmed()
	}
	unscaled, own, fits := v.Scaled()
	if !fits || own > scale {
		return 0, false
	}
	return schema.ScaleUp(unscaled, scale-own)
}

func wideDecimal(d decimal.Decimal) (schema.Value, error) {
	if err := schema.CheckDecimal(d); err != nil {
		return schema.Value{}, err
	}
	return schema.DecimalValue(d), nil
}
