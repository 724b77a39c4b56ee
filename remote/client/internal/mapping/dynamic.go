package mapping

import (
	"database/sql"
	"database/sql/driver"
	"reflect"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

// FromGo translates any Go value, such as a statement's argument. The result may share its memory.
func FromGo(value any) (schema.Value, error) { return fromGo(value, 0) }

func fromGo(value any, depth int) (schema.Value, error) {
	switch v := value.(type) {
	case nil:
		return schema.Value{}, nil
	case int:
		return schema.IntValue(int64(v)), nil
	case int32:
		return schema.NumberValue(schema.Int, int64(v)), nil
	case int64:
		return schema.IntValue(v), nil
	case string:
		return schema.StringValue(v), nil
	case decimal.Decimal:
		return fromDecimal(v)
	case Undefined:
		return schema.Undefined(), nil
	case schema.Value:
		return v, nil
	}
	if depth >= schema.MaxNesting {
		return schema.Value{}, errTooDeep()
	}
	reflected := reflect.ValueOf(value)
	c, err := codecOf(reflected.Type())
	isNil := reflected.Kind() == reflect.Pointer && reflected.IsNil()
	if valuer, ok := value.(driver.Valuer); ok && !isNil && (err != nil || c.typ.Kind == schema.JSON) {
		if value, err = valuer.Value(); err != nil {
			return schema.Value{}, schema.Errorf(schema.CodeBadValue, "%T: %v", valuer, err)
		}
		return fromGo(value, depth+1)
	}
	if err != nil {
		return schema.Value{}, err
	}
	return c.encode(addressable(reflected), depth+1)
}

// ToGo translates a value to the Go type that suits it: bool, int64, float32, float64,
// decimal.Decimal, string, []byte, time.Time, uuid.UUID, []any, map[string]any, Undefined or nil.
func ToGo(value schema.Value) any {
	value = value.Unwrap()
	switch kind := value.Kind(); {
	case kind == schema.Null:
		return nil
	case kind == schema.Boolean:
		return value.Bool()
	case kind.IsInteger():
		return value.Int()
	case kind == schema.Decimal:
		return value.Decimal()
	case kind == schema.Real:
		return float32(value.Float())
	case kind == schema.Double:
		return value.Float()
	case kind == schema.Varchar:
		return strings.Clone(value.Text())
	case kind == schema.Binary:
		return []byte(value.Text())
	case kind == schema.UUID:
		return uuid.UUID(value.Bytes())
	case value.IsUndefined():
		return Undefined{}
	case value.IsList():
		list := []any{}
		for element := range value.Elements() {
			list = append(list, ToGo(element))
		}
		return list
	case value.IsObject():
		object := map[string]any{}
		for name, member := range value.Members() {
			object[strings.Clone(name)] = ToGo(member)
		}
		return object
	default:
		return value.Time()
	}
}

// dynamicCodec serves the types that can hold any value: any, and schema.Value.
func dynamicCodec(t reflect.Type) codec {
	return codec{
		typ: schema.TypeOf(schema.JSON), nullable: true, dynamic: true,
		encode: func(from reflect.Value, depth int) (schema.Value, error) {
			value, err := fromGo(from.Interface(), depth)
			if value.IsNull() {
				return value, err
			}
			return schema.Document(value), err
		},
		decode: func(value schema.Value, into reflect.Value) error {
			if t.Kind() != reflect.Interface {
				*as[schema.Value](into) = value.Clone()
			} else {
				*as[any](into) = ToGo(value)
			}
			return nil
		},
	}
}

// Scan stores a value where target points. NULL needs a target that can hold it.
func Scan(value schema.Value, target any) error {
	if scanDirectly(value, target) {
		return nil
	}
	pointer := reflect.ValueOf(target)
	if pointer.Kind() != reflect.Pointer || pointer.IsNil() {
		return schema.Errorf(schema.CodeTypeMismatch, "cannot scan into %T, which is not a pointer to a variable", target)
	}
	c, err := codecOf(pointer.Type().Elem())
	if scanner, ok := target.(sql.Scanner); ok && (err != nil || c.typ.Kind == schema.JSON) {
		return scanner.Scan(DriverValue(value))
	}
	if err != nil {
		return err
	}
	return c.scan(value, pointer.Elem())
}

func (c *codec) scan(value schema.Value, into reflect.Value) error {
	if (value.IsNull() || value.IsUndefined()) && !c.nullable {
		return schema.Errorf(schema.CodeNotNull, "cannot scan %s into %s; use a pointer or sql.Null", value, into.Type())
	}
	return c.set(value, into)
}

// scanDirectly handles the commonest pairs of value and target without reflection.
func scanDirectly(value schema.Value, target any) bool {
	kind := value.Kind()
	switch into := target.(type) {
	case nil:
		return true
	case *int64:
		return kind.IsInteger() && assign(into, value.Int())
	case *int:
		return kind.IsInteger() && assign(into, int(value.Int()))
	case *int32:
		return kind == schema.Int && assign(into, int32(value.Int()))
	case *float64:
		return kind.IsNumeric() && assign(into, value.Float())
	case *string:
		return kind == schema.Varchar && assign(into, strings.Clone(value.Text()))
	case *decimal.Decimal:
		return kind.IsExact() && assign(into, value.Decimal())
	case *time.Time:
		return schema.Date <= kind && kind <= schema.TimestampTZ && assign(into, value.Time())
	case *any:
		return assign(into, ToGo(value))
	default:
		return false
	}
}

func assign[T any](into *T, value T) bool {
	if into != nil {
		*into = value
	}
	return into != nil
}

// DriverValue translates a value to one of the few types that database/sql knows.
func DriverValue(value schema.Value) driver.Value {
	switch value.Kind() {
	case schema.Decimal, schema.UUID, schema.Time:
		return value.String()
	case schema.JSON:
		return value.AppendJSON(nil)
	case schema.Real:
		return value.Float()
	default:
		return ToGo(value)
	}
}
