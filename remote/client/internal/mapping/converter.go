package mapping

import (
	"reflect"

	"github.com/troupe-db/troupe/schema"
)

// Converter translates the values of one Go type, such as a function's parameter.
type Converter struct {
	goType reflect.Type
	codec  *codec
}

// NewConverter fails for a type that cannot be stored.
func NewConverter(t reflect.Type) (Converter, error) {
	c, err := codecOf(t)
	return Converter{t, c}, err
}

// Type is the SQL type that stands for the Go type.
func (c Converter) Type() schema.Type { return c.codec.typ }

// Nullable reports whether the Go type can hold NULL.
func (c Converter) Nullable() bool { return c.codec.nullable }

// Encode translates a Go value. The result may share its memory.
func (c Converter) Encode(from reflect.Value) (schema.Value, error) {
	return c.codec.encode(addressable(from), 0)
}

// Decode makes a Go value. NULL gives the type's zero.
func (c Converter) Decode(value schema.Value) (reflect.Value, error) {
	into := reflect.New(c.goType).Elem()
	return into, c.codec.set(value, into)
}
