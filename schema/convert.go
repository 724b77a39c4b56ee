package schema

import (
	"math"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// Convert assigns a value to a type. It fails rather than round an exact number
// or drop a time of day; only conversion to REAL or DOUBLE approximates.
func Convert(v Value, to Type) (Value, error) {
	if v.kind == to.Kind && to.Size == 0 && v.kind != Decimal {
		return v, nil
	}
	return conversion{to: to}.apply(v)
}

// Cast is SQL's CAST: like Convert, but it rounds numbers half away from zero,
// and takes the date or the time out of a timestamp.
func Cast(v Value, to Type) (Value, error) { return conversion{to: to, rounds: true}.apply(v) }

// Converts reports whether any value of one kind can be converted to the other.
func Converts(from, to Kind) bool {
	isNumber := func(k Kind) bool { return k == Boolean || k.IsNumeric() }
	isRaw := func(k Kind) bool { return k == Binary || k == UUID }
	return from == to || from == Null || from == Varchar || to == Varchar || from == JSON || to == JSON ||
		isNumber(from) && isNumber(to) || isRaw(from) && isRaw(to) ||
		from.HasDay() && to.HasDay() || from.IsTimestamp() && to == Time
}

type conversion struct {
	to     Type
	rounds bool
}

func (c conversion) apply(v Value) (Value, error) {
	kind := c.to.Kind
	if v.kind == JSON && kind != JSON {
		v = v.Unwrap()
	}
	switch {
	case v.IsNull():
		return v, nil
	case kind == Varchar:
		return c.withinLength(StringValue(v.String()))
	case v.kind == Varchar:
		parsed, err := parseText(v, kind)
		if err != nil {
			return Value{}, err
		}
		return c.apply(parsed)
	case kind == JSON:
		return Document(v), nil
	case v.kind == JSON || !Converts(v.kind, kind):
		return Value{}, Errorf(CodeTypeMismatch, "the %s %s cannot become %s", v.kind, v.Literal(), c.to)
	case kind.IsExact():
		return c.toExact(v)
	case kind.IsFloat():
		return c.toFloat(v)
	case kind == Boolean:
		return c.unlessLossy(v, BoolValue(v.Float() != 0), v.Float() == 0 || v.Float() == 1)
	case kind == UUID && len(v.bytes) != uuidBytes:
		return Value{}, c.outOfRange(v)
	case kind.IsBytes():
		return c.withinLength(Value{kind: kind, bytes: v.bytes})
	case v.kind == kind:
		return v, nil
	default:
		part := v.timestampPart(kind)
		return c.unlessLossy(v, part, Equal(v, part))
	}
}

func (c conversion) toExact(original Value) (Value, error) {
	v := original
	if v.kind.IsFloat() {
		switch f := v.Float(); {
		case math.IsNaN(f) || math.IsInf(f, 0):
			return Value{}, c.outOfRange(v)
		case v.kind == Real:
			v = DecimalValue(decimal.NewFromFloat32(float32(f)))
		default:
			v = DecimalValue(decimal.NewFromFloat(f))
		}
	}
	v.kind = Decimal
	if c.to.Scale == AnyScale {
		return v.Trimmed(), nil
	}
	if v.fine > c.to.Scale {
		v = v.Trimmed()
	}
	exact := v.fine <= c.to.Scale
	if v.fine != c.to.Scale {
		v = v.withScale(c.to.Scale)
	}
	v.kind = c.to.Kind
	least, greatest := v.kind.Range()
	if v.kind == Decimal && c.to.Size > 0 && !v.hasAtMostDigits(c.to.Size) ||
		v.kind != Decimal && (v.bytes != "" || v.number < least || v.number > greatest) {
		return Value{}, c.outOfRange(original)
	}
	return c.unlessLossy(original, v, exact)
}

func (c conversion) toFloat(v Value) (Value, error) {
	converted := FloatValue(v.Float())
	if c.to.Kind == Real {
		converted = RealValue(float32(v.Float()))
	}
	if math.IsInf(converted.Float(), 0) && (!v.kind.IsFloat() || !math.IsInf(v.Float(), 0)) {
		return Value{}, c.outOfRange(v)
	}
	return converted, nil
}

func (c conversion) withinLength(v Value) (Value, error) {
	most := int(c.to.Size)
	if most == 0 || len(v.bytes) <= most || v.kind == Varchar && utf8.RuneCountInString(v.bytes) <= most {
		return v, nil
	}
	return Value{}, Errorf(CodeTooLong, "%s is too long for %s", v.Literal(), c.to)
}

func (c conversion) unlessLossy(original, converted Value, exact bool) (Value, error) {
	if exact || c.rounds {
		return converted, nil
	}
	return Value{}, Errorf(CodeOutOfRange, "%s does not fit %s without loss; CAST it to round", original.Literal(), c.to)
}

func (c conversion) outOfRange(v Value) error {
	return Errorf(CodeOutOfRange, "%s is out of range for %s", v.Literal(), c.to)
}
