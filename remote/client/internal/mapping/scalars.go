package mapping

import (
	"bytes"
	"encoding"
	"math"
	"reflect"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// scalar makes the codec of a type that is one SQL value; set receives that value converted to typ.
func scalar(typ schema.Type, get func(reflect.Value) (schema.Value, error), set func(schema.Value, reflect.Value) error) codec {
	return codec{
		typ:    typ,
		encode: func(from reflect.Value, _ int) (schema.Value, error) { return get(from) },
		decode: func(value schema.Value, into reflect.Value) error {
			converted, err := schema.Convert(value, typ)
			if err != nil {
				return err
			}
			return set(converted, into)
		},
	}
}

// simple is scalar for a type whose every value has a translation.
func simple(kind schema.Kind, get func(reflect.Value) schema.Value, set func(schema.Value, reflect.Value)) codec {
	return scalar(schema.TypeOf(kind),
		func(from reflect.Value) (schema.Value, error) { return get(from), nil },
		func(value schema.Value, into reflect.Value) error { set(value, into); return nil })
}

// integerKinds gives the SQL kind by a signed integer's size in bytes.
var integerKinds = map[uintptr]schema.Kind{1: schema.TinyInt, 2: schema.SmallInt, 4: schema.Int, 8: schema.BigInt}

func primitiveCodec(t reflect.Type) (codec, error) {
	setFloat := func(value schema.Value, into reflect.Value) { into.SetFloat(value.Float()) }
	switch t.Kind() {
	case reflect.Bool:
		return simple(schema.Boolean,
			func(from reflect.Value) schema.Value { return schema.BoolValue(from.Bool()) },
			func(value schema.Value, into reflect.Value) { into.SetBool(value.Bool()) }), nil
	case reflect.Int, reflect.Int8, reflect.Int16, reflect.Int32, reflect.Int64:
		kind := integerKinds[t.Size()]
		return simple(kind,
			func(from reflect.Value) schema.Value { return schema.NumberValue(kind, from.Int()) },
			func(value schema.Value, into reflect.Value) { into.SetInt(value.Int()) }), nil
	case reflect.Uint, reflect.Uint8, reflect.Uint16, reflect.Uint32, reflect.Uint64:
		return unsignedCodec(t), nil
	case reflect.Float32:
		return simple(schema.Real, func(from reflect.Value) schema.Value { return schema.RealValue(float32(from.Float())) }, setFloat), nil
	case reflect.Float64:
		return simple(schema.Double, func(from reflect.Value) schema.Value { return schema.FloatValue(from.Float()) }, setFloat), nil
	case reflect.String:
		return simple(schema.Varchar,
			func(from reflect.Value) schema.Value { return schema.StringValue(from.String()) },
			func(value schema.Value, into reflect.Value) { into.SetString(strings.Clone(value.Text())) }), nil
	default:
		return codec{}, errCannotStore(t)
	}
}

// unsignedCodec uses the next wider signed type, and DECIMAL(20,0) beyond BIGINT.
func unsignedCodec(t reflect.Type) codec {
	typ := schema.DecimalType(20, 0)
	if kind, ok := integerKinds[2*t.Size()]; ok {
		typ = schema.TypeOf(kind)
	}
	return scalar(typ, func(from reflect.Value) (schema.Value, error) {
		if n := from.Uint(); n > math.MaxInt64 {
			return schema.DecimalValue(decimal.NewFromUint64(n)), nil
		}
		return schema.NumberValue(min(typ.Kind, schema.BigInt), int64(from.Uint())), nil
	}, func(value schema.Value, into reflect.Value) error {
		signed, _, fits := value.Scaled()
		n, valid := uint64(signed), signed >= 0
		if !fits {
			wide := value.Decimal().BigInt()
			n, valid = wide.Uint64(), wide.IsUint64()
		}
		if !valid || into.OverflowUint(n) {
			return schema.Errorf(schema.CodeOutOfRange, "%s is out of range for %s", value.Literal(), t)
		}
		into.SetUint(n)
		return nil
	})
}

// as points to a value as a T, which is its type or has the same underlying type.
func as[T any](v reflect.Value) *T { return (*T)(v.Addr().UnsafePointer()) }

func decimalCodec() codec {
	return codec{
		typ:    schema.TypeOf(schema.Decimal),
		encode: func(from reflect.Value, _ int) (schema.Value, error) { return fromDecimal(*as[decimal.Decimal](from)) },
		decode: func(value schema.Value, into reflect.Value) (err error) {
			if !value.Kind().IsExact() {
				value, err = schema.Convert(value, schema.TypeOf(schema.Decimal))
			}
			*as[decimal.Decimal](into) = value.Decimal()
			return err
		},
	}
}

func fromDecimal(d decimal.Decimal) (schema.Value, error) {
	if err := schema.CheckDecimal(d); err != nil {
		return schema.Value{}, err
	}
	return schema.DecimalValue(d), nil
}

func timeCodec() codec {
	return codec{
		typ: schema.TypeOf(schema.TimestampTZ),
		encode: func(from reflect.Value, _ int) (schema.Value, error) {
			return schema.TimeValue(schema.TimestampTZ, *as[time.Time](from))
		},
		decode: func(value schema.Value, into reflect.Value) (err error) {
			if value.Kind() != schema.Time {
				value, err = schema.Convert(value, schema.TypeOf(schema.TimestampTZ))
			}
			*as[time.Time](into) = value.Time()
			return err
		},
	}
}

// wallClock is a time.Time field's value for a DATE or TIME column, which takes what its own
// zone shows: a date given as local midnight must not become the day before.
func wallClock(field reflect.Value, kind schema.Kind) (schema.Value, bool) {
	if field = reflect.Indirect(field); isNullWrapper(field.Type()) {
		field = field.Field(0)
	}
	if !field.CanConvert(reflect.TypeFor[time.Time]()) {
		return schema.Value{}, false
	}
	t := *as[time.Time](field)
	hour, minute, second := t.Clock()
	value, err := schema.TimeValue(kind, t)
	return value, err == nil && (kind == schema.Time || hour+minute+second+t.Nanosecond() == 0)
}

func bytesCodec() codec {
	return codec{
		typ: schema.TypeOf(schema.Binary), nullable: true,
		encode: func(from reflect.Value, _ int) (schema.Value, error) {
			if from.IsNil() {
				return schema.Value{}, nil
			}
			return schema.BytesValue(schema.Binary, from.Bytes()), nil
		},
		decode: func(value schema.Value, into reflect.Value) error {
			if value.Kind() == schema.Binary || value.Kind() == schema.UUID {
				into.SetBytes(append([]byte{}, value.Text()...))
			} else {
				into.SetBytes(value.AppendString([]byte{}))
			}
			return nil
		},
	}
}

// byteArrayCodec takes any array of sixteen bytes for a UUID, whichever library named it.
func byteArrayCodec(t reflect.Type) codec {
	typ := schema.Type{Kind: schema.Binary, Size: int32(t.Len())}
	if t.Len() == 16 {
		typ = schema.TypeOf(schema.UUID)
	}
	return scalar(typ, func(from reflect.Value) (schema.Value, error) {
		return schema.BytesValue(typ.Kind, bytes.Clone(from.Bytes())), nil
	}, func(value schema.Value, into reflect.Value) error {
		if copy(into.Bytes(), value.Text()) < t.Len() {
			return schema.Errorf(schema.CodeOutOfRange, "%s is too short for %s", value.Literal(), t)
		}
		return nil
	})
}

func textCodec(t reflect.Type) codec {
	failed := func(err error) error {
		if err == nil {
			return nil
		}
		return schema.Errorf(schema.CodeBadValue, "%s: %v", t, err)
	}
	return scalar(schema.TypeOf(schema.Varchar), func(from reflect.Value) (schema.Value, error) {
		text, err := from.Addr().Interface().(encoding.TextMarshaler).MarshalText()
		return schema.BytesValue(schema.Varchar, text), failed(err)
	}, func(value schema.Value, into reflect.Value) error {
		return failed(into.Addr().Interface().(encoding.TextUnmarshaler).UnmarshalText([]byte(value.Text())))
	})
}
