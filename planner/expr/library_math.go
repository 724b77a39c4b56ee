package expr

import (
	"math"
	"math/rand/v2"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

var mathFunctions = definitions{
	"ABS":  {signature: takes(number).typedBy(widened), compute: absolute, kernel: absoluteVector},
	"SIGN": {signature: takes(number).gives(schema.BigInt), total: true, compute: signum},

	"CEIL":     rounder{decimal.Decimal.RoundCeil, math.Ceil}.define(takes(number), "CEILING"),
	"FLOOR":    rounder{decimal.Decimal.RoundFloor, math.Floor}.define(takes(number)),
	"ROUND":    halfAway.define(takes(number).optionally(integer)),
	opTruncate: rounder{decimal.Decimal.RoundDown, math.Trunc}.define(takes(number).optionally(integer)),

	"SQRT":    floatFunction(math.Sqrt),
	"EXP":     floatFunction(math.Exp),
	"LN":      floatFunction(math.Log, "LOG"),
	"LOG10":   floatFunction(log10),
	"SIN":     floatFunction(math.Sin),
	"COS":     floatFunction(math.Cos),
	"TAN":     floatFunction(math.Tan),
	"COT":     floatFunction(func(x float64) float64 { return 1 / math.Tan(x) }),
	"ASIN":    floatFunction(math.Asin),
	"ACOS":    floatFunction(math.Acos),
	"ATAN":    floatFunction(math.Atan),
	"SINH":    floatFunction(math.Sinh),
	"COSH":    floatFunction(math.Cosh),
	"TANH":    floatFunction(math.Tanh),
	"DEGREES": floatFunction(func(x float64) float64 { return x / math.Pi * 180 }),
	"RADIANS": floatFunction(func(x float64) float64 { return x / 180 * math.Pi }),
	"POWER":   binaryFloatFunction(power, "POW"),
	"ATAN2":   binaryFloatFunction(math.Atan2),
	"PI": {
		signature: takes().gives(schema.Double), total: true,
		compute: func(*invocation) (schema.Value, error) { return schema.FloatValue(math.Pi), nil },
	},

	"BITAND": bitFunction(func(a, b int64) int64 { return a & b }),
	"BITOR":  bitFunction(func(a, b int64) int64 { return a | b }),
	"BITXOR": bitFunction(func(a, b int64) int64 { return a ^ b }),
	"BITGET": {signature: takes(integer, integer).gives(schema.Boolean), compute: bitAt},

	"RAND": {
		signature: takes().optionally(integer).gives(schema.Double), stability: perRow, total: true,
		compute: random, aliases: []string{"RANDOM"},
	},
	"RANDOM_UUID": {
		signature: takes().gives(schema.UUID), stability: perRow, total: true, compute: randomUUID, aliases: []string{"UUID"},
	},
}

// opTruncate takes numbers. The shorthand of the same name also takes a timestamp.
const opTruncate Op = "TRUNCATE"

func absolute(in *invocation) (schema.Value, error) {
	switch x := in.args[0]; {
	case schema.Compare(x, schema.IntValue(0)) < 0:
		return negate(in)
	case x.Kind().IsFloat():
		return schema.FloatValue(math.Abs(x.Float())), nil
	default:
		return schema.Cast(x, in.Typ)
	}
}

func signum(in *invocation) (schema.Value, error) {
	return schema.IntValue(int64(schema.Compare(in.args[0], schema.IntValue(0)))), nil
}

// log10 is exact for the powers of ten, which math.Log10 is not.
func log10(x float64) float64 {
	result := math.Log10(x)
	if whole := math.Round(result); isFinite(whole) && math.Pow10(int(whole)) == x {
		return whole
	}
	return result
}

// power squares, which is the usual wish, without the general method's cost.
func power(base, exponent float64) float64 {
	if exponent == 2 {
		return base * base
	}
	return math.Pow(base, exponent)
}

func floatFunction(f func(float64) float64, aliases ...string) *definition {
	return &definition{
		signature: takes(double).gives(schema.Double), aliases: aliases,
		compute: func(in *invocation) (schema.Value, error) { return in.finite(f(in.args[0].Float())) },
		kernel:  floatKernel(func(x, _ float64) float64 { return f(x) }),
	}
}

func binaryFloatFunction(f func(a, b float64) float64, aliases ...string) *definition {
	return &definition{
		signature: takes(double, double).gives(schema.Double), aliases: aliases,
		compute: func(in *invocation) (schema.Value, error) {
			return in.finite(f(in.args[0].Float(), in.args[1].Float()))
		},
		kernel: floatKernel(f),
	}
}

func bitFunction(f func(a, b int64) int64) *definition {
	return &definition{
		signature: takes(integer, integer).gives(schema.BigInt), total: true,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.IntValue(f(in.integer(0), in.integer(1))), nil
		},
	}
}

func bitAt(in *invocation) (schema.Value, error) {
	bit := in.integer(1)
	if bit < 0 || bit > 63 {
		return schema.Value{}, invalidArgument("BITGET takes a bit from 0 to 63, not %d", bit)
	}
	return schema.BoolValue(in.integer(0)>>bit&1 != 0), nil
}

// random makes a seed stand for one number, since rows on several nodes have no order in which to share a sequence.
func random(in *invocation) (schema.Value, error) {
	if len(in.args) == 0 {
		return schema.FloatValue(rand.Float64()), nil
	}
	return schema.FloatValue(rand.New(rand.NewPCG(uint64(in.integer(0)), 0)).Float64()), nil
}

func randomUUID(*invocation) (schema.Value, error) {
	id := uuid.New()
	return schema.BytesValue(schema.UUID, id[:]), nil
}

// rounder is one direction of rounding.
type rounder struct {
	toPlaces func(d decimal.Decimal, places int32) decimal.Decimal
	toWhole  func(float64) float64
}

var halfAway = rounder{decimal.Decimal.Round, math.Round}

func (r rounder) define(s signature, aliases ...string) *definition {
	return &definition{signature: s.typedBy(typeRounded), compute: r.compute, kernel: r.roundVector, aliases: aliases}
}

// typeRounded gives a decimal the places that were asked for, if a literal says how many.
func typeRounded(args []Expr) (schema.Type, error) {
	switch {
	case args[0].Type().Kind != schema.Decimal:
		return widened(args)
	case len(args) == 1:
		return schema.DecimalType(0, 0), nil
	}
	if places, ok := args[1].(*Literal); ok {
		return schema.DecimalType(0, max(clampPlaces(places.Value.Int()), 0)), nil
	}
	return schema.TypeOf(schema.Decimal), nil
}

func clampPlaces(places int64) int32 {
	return int32(min(max(places, -schema.MaxDecimalDigits), schema.MaxDecimalDigits))
}

// compute rounds a float by its shortest decimal spelling, so that ROUND(2.675e0, 2) is 2.68 as it reads.
func (r rounder) compute(in *invocation) (schema.Value, error) {
	x, places := in.args[0], clampPlaces(in.integerOr(1, 0))
	if x.Kind().IsFloat() {
		if places == 0 || !isFinite(x.Float()) {
			return schema.FloatValue(r.toWhole(x.Float()) + 0), nil // Adding zero drops the sign of a negative zero.
		}
		x, _ = schema.Cast(x, schema.TypeOf(schema.Decimal)) // Every finite float is a decimal.
	}
	if scaleOf(x) > places {
		x = schema.DecimalValue(r.toPlaces(x.Decimal(), places))
	}
	return schema.Cast(x, in.Typ)
}
