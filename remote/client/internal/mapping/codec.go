package mapping

import (
	"encoding"
	"encoding/json"
	"reflect"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// codec translates the values of one Go type. Both directions work on addressable values.
type codec struct {
	typ schema.Type
	// nullable types have a value that means NULL: their zero.
	nullable bool
	// dynamic types can hold any value, UNDEFINED too.
	dynamic bool
	// encode may return a value that shares from's memory. depth counts enclosing documents.
	encode func(from reflect.Value, depth int) (schema.Value, error)
	// decode is never given NULL, and shares nothing with the value.
	decode func(value schema.Value, into reflect.Value) error
}

// set decodes any value; NULL gives the type's zero, and so does UNDEFINED where it has no place.
func (c *codec) set(value schema.Value, into reflect.Value) error {
	if value.IsNull() || value.IsUndefined() && !c.dynamic {
		into.SetZero()
		return nil
	}
	return c.decode(value, into)
}

// codecs caches a pure function of the type, so sharing it across clients shares no state.
var codecs sync.Map

func codecOf(t reflect.Type) (*codec, error) {
	if known, ok := codecs.Load(t); ok {
		return known.(*codec), nil
	}
	c, err := builder{}.codec(t)
	if err == nil {
		codecs.Store(t, c)
	}
	return c, err
}

// builder remembers the codecs under construction, so that a recursive type finds its own.
type builder map[reflect.Type]*codec

func (b builder) codec(t reflect.Type) (*codec, error) {
	if c := b[t]; c != nil {
		return c, nil
	}
	c := &codec{typ: schema.TypeOf(schema.JSON)}
	b[t] = c
	built, err := b.build(t)
	*c = built
	return c, err
}

func (b builder) build(t reflect.Type) (codec, error) {
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[schema.Value]() || kind == reflect.Interface && t.NumMethod() == 0:
		return dynamicCodec(t), nil
	case t == reflect.TypeFor[json.RawMessage]():
		return rawJSONCodec(), nil
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[time.Time]()):
		return timeCodec(), nil
	case kind == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[decimal.Decimal]()):
		return decimalCodec(), nil
	case kind == reflect.Array && t.Elem().Kind() == reflect.Uint8:
		return byteArrayCodec(t), nil
	case kind == reflect.Pointer:
		return b.pointerCodec(t)
	case isNullWrapper(t):
		return b.nullWrapperCodec(t)
	case isText(t):
		return textCodec(t), nil
	case kind == reflect.Slice && t.Elem().Kind() == reflect.Uint8:
		return bytesCodec(), nil
	case kind == reflect.Slice || kind == reflect.Array:
		return b.listCodec(t)
	case kind == reflect.Map:
		return b.mapCodec(t)
	case kind == reflect.Struct:
		return b.structCodec(t)
	default:
		return primitiveCodec(t)
	}
}

// isRecord reports a struct that stands for its fields, rather than for one value as time.Time does.
func isRecord(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t != reflect.TypeFor[schema.Value]() && !isNullWrapper(t) && !isText(t) &&
		!t.ConvertibleTo(reflect.TypeFor[time.Time]()) && !t.ConvertibleTo(reflect.TypeFor[decimal.Decimal]())
}

// isText reports a type that is stored as its text. A struct that only inherits
// the methods from an embedded field is not: its other fields would be lost.
func isText(t reflect.Type) bool {
	pointer := reflect.PointerTo(t)
	if !pointer.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || !pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()) {
		return false
	}
	for i := 0; t.Kind() == reflect.Struct && t.NumField() > 1 && i < t.NumField(); i++ {
		if t.Field(i).Anonymous {
			return false
		}
	}
	return true
}

// isNullWrapper recognizes sql.Null[T], sql.NullString, decimal.NullDecimal and their like.
func isNullWrapper(t reflect.Type) bool {
	_, scans := reflect.PointerTo(t).MethodByName("Scan")
	return scans && t.Kind() == reflect.Struct && t.NumField() == 2 && t.Field(0).IsExported() &&
		t.Field(1).Name == "Valid" && t.Field(1).Type.Kind() == reflect.Bool
}

func (b builder) pointerCodec(t reflect.Type) (codec, error) {
	inner, err := b.codec(t.Elem())
	return codec{
		typ: inner.typ, nullable: true,
		encode: func(from reflect.Value, depth int) (schema.Value, error) {
			if from.IsNil() {
				return schema.Value{}, nil
			}
			return inner.encode(from.Elem(), depth)
		},
		decode: func(value schema.Value, into reflect.Value) error {
			into.Set(reflect.New(t.Elem()))
			return inner.decode(value, into.Elem())
		},
	}, err
}

func (b builder) nullWrapperCodec(t reflect.Type) (codec, error) {
	inner, err := b.codec(t.Field(0).Type)
	return codec{
		typ: inner.typ, nullable: true,
		encode: func(from reflect.Value, depth int) (schema.Value, error) {
			if !from.Field(1).Bool() {
				return schema.Value{}, nil
			}
			return inner.encode(from.Field(0), depth)
		},
		decode: func(value schema.Value, into reflect.Value) error {
			into.Field(1).SetBool(true)
			return inner.decode(value, into.Field(0))
		},
	}, err
}

func errCannotStore(t reflect.Type) error {
	return schema.Errorf(schema.CodeTypeMismatch, "the Go type %s cannot be stored", t)
}
