package schema

import (
	"encoding/hex"
	"math"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// String is the value as CAST to VARCHAR gives it, and "NULL" for NULL.
func (v Value) String() string {
	if v.kind == Varchar {
		return v.bytes
	}
	return string(v.AppendString(nil))
}

// AppendString appends what String returns.
func (v Value) AppendString(dst []byte) []byte {
	switch v.kind {
	case Null:
		return append(dst, "NULL"...)
	case Boolean:
		return strconv.AppendBool(dst, v.Bool())
	case Decimal:
		return v.appendDecimal(dst)
	case Real:
		return appendFloat(dst, v.Float(), 32)
	case Double:
		return appendFloat(dst, v.Float(), 64)
	case Varchar:
		return append(dst, v.bytes...)
	case Binary:
		return hex.AppendEncode(dst, v.Bytes())
	case Date, Time, Timestamp, TimestampTZ:
		return v.appendMoment(dst)
	case UUID:
		return append(dst, uuid.UUID(v.Bytes()).String()...)
	case JSON:
		if v.IsUndefined() {
			return append(dst, "UNDEFINED"...)
		}
		return v.AppendJSON(dst)
	default:
		return strconv.AppendInt(dst, v.number, 10)
	}
}

// Literal is the value as SQL would spell it, shortened if long, for messages and plans.
func (v Value) Literal() string {
	const most = 80
	text := v.String()
	if len(text) > most {
		text = text[:most] + "..."
	}
	text = strings.ToValidUTF8(text, "?")
	if v.kind <= Double {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", "''") + "'"
}

func (r Row) String() string {
	literals := make([]string, len(r))
	for i, value := range r {
		literals[i] = value.Literal()
	}
	return "(" + strings.Join(literals, ", ") + ")"
}

func (v Value) appendDecimal(dst []byte) []byte {
	if v.isNegative() {
		dst = append(dst, '-')
	}
	digits := v.appendDigits(make([]byte, 0, 24))
	whole := len(digits) - int(v.fine)
	switch {
	case v.fine == 0:
		return append(dst, digits...)
	case whole > 0:
		return append(append(append(dst, digits[:whole]...), '.'), digits[whole:]...)
	default:
		return append(append(append(dst, "0."...), strings.Repeat("0", -whole)...), digits...)
	}
}

func appendFloat(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case size != 0 && (size < 1e-6 || size >= 1e21):
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	default:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
}

// parseText reads text as a value that can be converted to kind.
func parseText(original Value, kind Kind) (Value, error) {
	text := strings.TrimSpace(original.bytes)
	switch {
	case kind == Boolean:
		if b, err := strconv.ParseBool(strings.ToLower(text)); err == nil {
			return BoolValue(b), nil
		}
	case kind.IsExact():
		return ParseExact(text)
	case kind.IsFloat():
		if f, err := strconv.ParseFloat(text, 64); err == nil {
			return FloatValue(f), nil
		}
	case kind == Binary:
		if b, err := hex.DecodeString(text); err == nil {
			return BytesValue(Binary, b), nil
		}
	case kind == UUID:
		if id, err := uuid.Parse(text); err == nil {
			return BytesValue(UUID, id[:]), nil
		}
	case kind == JSON:
		return ParseJSON(text)
	default:
		if moment, ok := ParseMoment(text); ok && Converts(moment.kind, kind) {
			return moment, nil
		}
	}
	return Value{}, Errorf(CodeBadValue, "%s is not a valid %s", original.Literal(), kind)
}

// ParseExact reads a number without loss: as a BIGINT if it is written as one, else as a DECIMAL.
func ParseExact(text string) (Value, error) {
	if short, ok := ParseShort(text, '.'); ok {
		return short, nil
	}
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return IntValue(n), nil
	}
	if len(text) > 2*MaxDecimalDigits {
		return Value{}, errDecimalDigits()
	}
	d, err := decimal.NewFromString(text)
	if err != nil {
		return Value{}, Errorf(CodeBadValue, "%s is not a valid number", StringValue(text).Literal())
	}
	if err := CheckDecimal(d); err != nil {
		return Value{}, err
	}
	return DecimalValue(d), nil
}

// ParseShort is ParseExact's quick way for nearly every number: up to 18 significant digits,
// perhaps with a minus sign and a decimal mark. It reports false for any other text.
func ParseShort(text string, mark byte) (Value, bool) {
	const longest = 40
	digits, negative := strings.CutPrefix(text, "-")
	if digits == "" || len(digits) > longest {
		return Value{}, false
	}
	n, scale := int64(0), 0
	for i := range len(digits) {
		switch digit := digits[i]; {
		case '0' <= digit && digit <= '9' && n < 1e17:
			n = 10*n + int64(digit-'0')
		case digit == mark && scale == 0 && i+1 < len(digits):
			scale = len(digits) - i - 1
		default:
			return Value{}, false
		}
	}
	if negative {
		n = -n
	}
	if scale == 0 {
		return IntValue(n), true
	}
	return ScaledValue(n, int32(scale)), true
}
