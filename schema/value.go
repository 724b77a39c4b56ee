package schema

import (
	"cmp"
	"math"
	"strings"
	"unsafe"
)

// Value is one immutable datum. The zero Value is NULL.
//
// Constructors trust their arguments to lie in the kind's range; Convert and
// ReadValue are the doors for values from outside.
type Value struct {
	kind Kind
	// fine is a decimal's scale, or a timestamp's nanoseconds past its microsecond.
	fine int32
	// number is what Vector.Ints would hold, or the bits of a float64.
	number int64
	// bytes is what Vector.Data would hold, or the digits of a decimal too wide for number.
	bytes string
}

// Row is one value for each column of a table or a batch, in order.
type Row []Value

// BoolValue makes a BOOLEAN.
func BoolValue(b bool) Value {
	if b {
		return Value{kind: Boolean, number: 1}
	}
	return Value{kind: Boolean}
}

// IntValue makes a BIGINT.
func IntValue(n int64) Value { return Value{kind: BigInt, number: n} }

// NumberValue makes a value of any kind from what Vector.Ints would hold for it.
func NumberValue(kind Kind, n int64) Value { return Value{kind: kind, number: n} }

// FloatValue makes a DOUBLE.
func FloatValue(f float64) Value { return Value{kind: Double, number: int64(math.Float64bits(f))} }

// RealValue makes a REAL.
func RealValue(f float32) Value {
	return Value{kind: Real, number: int64(math.Float64bits(float64(f)))}
}

// StringValue makes a VARCHAR.
func StringValue(s string) Value { return Value{kind: Varchar, bytes: s} }

// BytesValue makes a value of a kind held as bytes. It shares b, which must never change afterwards.
func BytesValue(kind Kind, b []byte) Value {
	return Value{kind: kind, bytes: unsafe.String(unsafe.SliceData(b), len(b))}
}

// Kind is the value's kind; Null for NULL.
func (v Value) Kind() Kind { return v.kind }

// Type is the widest type of the value's kind; a decimal keeps its scale.
func (v Value) Type() Type {
	if v.kind == Decimal {
		return DecimalType(0, v.fine)
	}
	return Type{Kind: v.kind}
}

// IsNull reports NULL.
func (v Value) IsNull() bool { return v.kind == Null }

// Bool is a BOOLEAN's truth; false for NULL.
func (v Value) Bool() bool { return v.number != 0 }

// Int is what Vector.Ints would hold for the value.
func (v Value) Int() int64 { return v.number }

// Float is any number as a float64.
func (v Value) Float() float64 {
	switch v.kind {
	case Real, Double:
		return math.Float64frombits(uint64(v.number))
	case Decimal:
		return v.decimalAsFloat()
	default:
		return float64(v.number)
	}
}

// Text is the content of a kind held as bytes.
func (v Value) Text() string { return v.bytes }

// Bytes is Text as a slice, which must not be changed.
func (v Value) Bytes() []byte { return unsafe.Slice(unsafe.StringData(v.bytes), len(v.bytes)) }

// Clone returns an equal value that shares no memory, for keeping beyond a batch or a message.
func (v Value) Clone() Value {
	v.bytes = strings.Clone(v.bytes)
	return v
}

// MemorySize is about how many bytes the value occupies.
func (v Value) MemorySize() int { return int(unsafe.Sizeof(v)) + len(v.bytes) }

// Compare orders values: NULL first, numbers by magnitude whatever their kinds,
// dates with timestamps, strings by code point. Unrelated kinds order by kind.
func Compare(a, b Value) int {
	switch {
	case a.kind.IsNumeric() && b.kind.IsNumeric():
		return compareNumbers(a, b)
	case a.kind.HasDay() && b.kind.HasDay():
		return cmp.Or(cmp.Compare(a.micros(), b.micros()), cmp.Compare(a.fine, b.fine))
	case a.kind != b.kind:
		return cmp.Compare(a.kind, b.kind)
	case a.kind.IsBytes():
		return strings.Compare(a.bytes, b.bytes)
	default:
		return cmp.Compare(a.number, b.number)
	}
}

// Equal reports that Compare finds no difference; NULL equals NULL.
func Equal(a, b Value) bool { return a == b || Compare(a, b) == 0 }

func compareNumbers(a, b Value) int {
	switch {
	case a.kind.IsFloat() || b.kind.IsFloat():
		return CompareFloats(a.Float(), b.Float())
	case a.fine == b.fine && a.bytes == "" && b.bytes == "":
		return cmp.Compare(a.number, b.number)
	default:
		return compareDecimals(a, b)
	}
}

// CompareFloats is the total order of floats: the two zeros are equal, and NaN equals itself and exceeds all else.
func CompareFloats(a, b float64) int {
	return cmp.Compare(-b, -a) // cmp puts NaN first; mirroring puts it last
}

// FloatOrder maps floats to integers in the same order, with -0 just below 0 and NaN on top.
func FloatOrder(f float64) int64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return mirrorNegative(int64(math.Float64bits(f)))
}

// FloatFromOrder undoes FloatOrder.
func FloatFromOrder(order int64) float64 { return math.Float64frombits(uint64(mirrorNegative(order))) }

// mirrorNegative reverses the order of the negative numbers. It is its own inverse.
func mirrorNegative(n int64) int64 { return n ^ n>>63&math.MaxInt64 }
