package schema

import "fmt"

// Kind is a type without its length or scale. The numbers are stored: append only.
type Kind uint8

// The kinds. Numeric ones are ordered from narrow to wide.
const (
	Null Kind = iota // the type of a bare NULL
	Boolean
	TinyInt
	SmallInt
	Int
	BigInt
	Decimal
	Real
	Double
	Varchar
	Binary
	Date
	Time
	Timestamp
	TimestampTZ // an instant; it keeps no zone, and shows in UTC
	UUID
	JSON
)

var kindNames = [...]string{
	"NULL", "BOOLEAN", "TINYINT", "SMALLINT", "INT", "BIGINT", "DECIMAL", "REAL", "DOUBLE", "VARCHAR",
	"VARBINARY", "DATE", "TIME", "TIMESTAMP", "TIMESTAMP WITH TIME ZONE", "UUID", "JSON",
}

func (k Kind) String() string {
	if k > JSON {
		return fmt.Sprintf("kind %d", uint8(k))
	}
	return kindNames[k]
}

// IsInteger reports TINYINT to BIGINT.
func (k Kind) IsInteger() bool { return TinyInt <= k && k <= BigInt }

// IsExact reports integers and DECIMAL.
func (k Kind) IsExact() bool { return TinyInt <= k && k <= Decimal }

// IsFloat reports REAL and DOUBLE.
func (k Kind) IsFloat() bool { return k == Real || k == Double }

// IsNumeric reports exact and floating-point numbers.
func (k Kind) IsNumeric() bool { return TinyInt <= k && k <= Double }

// IsTimestamp reports TIMESTAMP with or without a zone.
func (k Kind) IsTimestamp() bool { return k == Timestamp || k == TimestampTZ }

// IsBytes reports the kinds that are held as a string of bytes.
func (k Kind) IsBytes() bool { return k == Varchar || k == Binary || k == UUID || k == JSON }

// Range is the least and greatest number that a kind held in Vector.Ints may have.
func (k Kind) Range() (least, greatest int64) {
	switch k {
	case Boolean:
		return 0, 1
	case TinyInt:
		return -1 << 7, 1<<7 - 1
	case SmallInt:
		return -1 << 15, 1<<15 - 1
	case Int:
		return -1 << 31, 1<<31 - 1
	case Date:
		return firstDay, lastDay
	case Time:
		return 0, NanosPerDay - 1
	case Timestamp, TimestampTZ:
		return firstDay * MicrosPerDay, (lastDay+1)*MicrosPerDay - 1
	default:
		return -1 << 63, 1<<63 - 1
	}
}

// AnyScale is the Scale of a DECIMAL that keeps every value exactly.
const AnyScale = -1

// Type is the type of a column or an expression. Types compare with ==.
type Type struct {
	Kind Kind `json:"kind"`
	// Size is a DECIMAL's precision, or the most characters or bytes of a string. 0 is no bound.
	Size int32 `json:"size,omitempty"`
	// Scale is the number of digits after a DECIMAL's point, or AnyScale.
	Scale int32 `json:"scale,omitempty"`
}

// TypeOf is the type that holds every value of a kind.
func TypeOf(kind Kind) Type {
	if kind == Decimal {
		return Type{Kind: Decimal, Scale: AnyScale}
	}
	return Type{Kind: kind}
}

// DecimalType is DECIMAL(precision, scale); a precision of 0 is no bound.
func DecimalType(precision, scale int32) Type {
	return Type{Kind: Decimal, Size: precision, Scale: scale}
}

func (t Type) String() string {
	switch {
	case t.Size == 0:
		return t.Kind.String()
	case t.Kind == Decimal:
		return fmt.Sprintf("DECIMAL(%d,%d)", t.Size, t.Scale)
	default:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Size)
	}
}

// Holds reports that every value of other converts to t without loss.
func (t Type) Holds(other Type) bool {
	switch {
	case other.Kind == Null:
		return true
	case t.Kind == Decimal && other.Kind.IsExact():
		other = other.AsDecimal()
		return t.Scale == AnyScale || other.Scale != AnyScale && t.Scale >= other.Scale &&
			(t.Size == 0 || other.Size != 0 && t.Size-t.Scale >= other.Size-other.Scale)
	case t.Kind == other.Kind:
		return t.Size == 0 || other.Size != 0 && t.Size >= other.Size
	case t.Kind.IsInteger():
		return other.Kind.IsInteger() && t.Kind > other.Kind
	case t.Kind == Double:
		return other.Kind == Real || other.Kind.IsInteger() && other.Kind < BigInt
	default:
		return t.Kind == Timestamp && other.Kind == Date
	}
}

// AsDecimal is the DECIMAL that just holds an integer type. Other types stay as they are.
func (t Type) AsDecimal() Type {
	if !t.Kind.IsInteger() {
		return t
	}
	return DecimalType([...]int32{3, 5, 10, 19}[t.Kind-TinyInt], 0)
}

// HashesLike reports that equal values of the two types have equal hashes, and so share a partition.
func (t Type) HashesLike(other Type) bool {
	a, b := t.Kind, other.Kind
	return a == b || a.IsExact() && b.IsExact() || a.IsFloat() && b.IsFloat() || a.IsTimestamp() && b.IsTimestamp()
}

func (t Type) validate() error {
	switch {
	case t.Kind == Null || t.Kind > JSON || t.Size < 0:
		return Errorf(CodeBadDefinition, "%s is not a column type", t)
	case t.Kind != Decimal && t.Scale != 0:
		return Errorf(CodeBadDefinition, "%s takes no scale", t.Kind)
	case t.Kind == Decimal && max(t.Size, t.Scale) > MaxDecimalDigits:
		return Errorf(CodeLimit, "a DECIMAL has at most %d digits", MaxDecimalDigits)
	case t.Scale < AnyScale || t.Size > 0 && (t.Scale < 0 || t.Scale > t.Size):
		return Errorf(CodeBadDefinition, "the scale of %s must lie between 0 and its precision", t)
	}
	return nil
}
