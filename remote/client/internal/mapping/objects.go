package mapping

import (
	"reflect"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Undefined is OQL's UNDEFINED as a Go value.
type Undefined struct{}

func (Undefined) String() string { return schema.Undefined().String() }

// ObjectReader fills an addressable Go value from a row of an OQL result.
type ObjectReader func(row schema.Row, into reflect.Value) error

// NewObjectReader matches a result's columns to the fields of a struct as [NewRowReader] does, but leaves out
// those that have none. If none has, or the type is no struct, it takes the lone column, or all as one object.
func NewObjectReader(t reflect.Type, columns []string) (ObjectReader, error) {
	if t.Kind() == reflect.Pointer && isRecord(t.Elem()) && len(columns) > 1 {
		read, err := NewObjectReader(t.Elem(), columns)
		return func(row schema.Row, into reflect.Value) error {
			into.Set(reflect.New(t.Elem()))
			return read(row, into.Elem())
		}, err
	}
	fields, err := fieldsOf(t, "")
	if err != nil {
		return nil, err
	}
	matched := make([]*field, len(columns))
	for i, column := range columns {
		matched[i] = fieldFor(fields, column)
	}
	if !isRecord(t) || !slices.ContainsFunc(matched, func(f *field) bool { return f != nil }) {
		return func(row schema.Row, into reflect.Value) error {
			return Scan(wholeOf(columns, row), into.Addr().Interface())
		}, nil
	}
	return func(row schema.Row, into reflect.Value) error {
		for i, f := range matched {
			if f == nil {
				continue
			}
			if err := f.set(row[i], into); err != nil {
				return err
			}
		}
		return nil
	}, nil
}

func wholeOf(columns []string, row schema.Row) schema.Value {
	if len(row) == 1 {
		return row[0]
	}
	members := make([]schema.Member, len(row))
	for i, value := range row {
		members[i] = schema.Member{Name: columns[i], Value: value}
	}
	return schema.ObjectValue(members)
}
