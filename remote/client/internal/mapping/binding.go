package mapping

import (
	"reflect"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Binding ties the fields of a key type and a value type to one definition of their table. It never changes.
// Its methods take addressable Go values, and rows by position in Table.
type Binding struct {
	Table      *schema.Table
	key, value []boundField
	indirect   bool
}

type boundField struct {
	*field
	id       schema.ColumnID
	position int
	// repeatsKey marks a field of the value whose column is part of the key.
	repeatsKey bool
}

// Bind ties the shape to the table that the cluster has for it.
func (s *Shape) Bind(table *schema.Table) (*Binding, error) {
	b := &Binding{key: slices.Clone(s.key), value: slices.Clone(s.value), indirect: s.indirect}
	for _, fields := range [][]boundField{b.key, b.value} {
		for i, f := range fields {
			match := table.Match(s.Table, s.Table.Column(f.id))
			if match == nil {
				return nil, f.blame(schema.Errorf(schema.CodeSchemaChanged, "table %s has no column for it", table.Name))
			}
			fields[i].id = match.ID
		}
	}
	return b.Follow(table), nil
}

// Follow moves the binding to a later definition. A field whose column was dropped is no longer stored.
func (b *Binding) Follow(table *schema.Table) *Binding {
	follow := func(fields []boundField, inValue bool) (followed []boundField) {
		for _, f := range fields {
			if f.position, f.repeatsKey = table.Position(f.id), inValue && table.IsKey(f.id); f.position >= 0 {
				followed = append(followed, f)
			}
		}
		return followed
	}
	return &Binding{Table: table, key: follow(b.key, false), value: follow(b.value, true), indirect: b.indirect}
}

// AppendKey appends a key's columns to a packed row, and sets them in row.
func (b *Binding) AppendKey(dst []byte, key reflect.Value, row schema.Row) (_ []byte, err error) {
	for i := range b.key {
		f := &b.key[i]
		if row[f.position], err = b.valueOf(f, key); err != nil {
			return nil, err
		}
		dst = schema.AppendField(dst, f.id, row[f.position])
	}
	return dst, b.Table.CheckKey(row)
}

// AppendValue appends a value's columns to a packed row, whose key is in row.
func (b *Binding) AppendValue(dst []byte, value reflect.Value, row schema.Row) ([]byte, error) {
	if b.indirect {
		if value.IsNil() {
			return nil, schema.Errorf(schema.CodeBadValue, "a nil %s cannot be stored; delete the entry instead", value.Type())
		}
		value = value.Elem()
	}
	for i := range b.value {
		f := &b.value[i]
		stored, err := b.valueOf(f, value)
		switch {
		case err != nil:
			return nil, err
		case !f.repeatsKey:
			dst = schema.AppendField(dst, f.id, stored)
		case !f.in(value).IsZero() && !schema.Equal(stored, row[f.position]):
			return nil, f.blame(schema.Errorf(schema.CodeBadValue, "it is %s, but the key says %s", stored.Literal(), row[f.position].Literal()))
		}
	}
	return dst, nil
}

func (b *Binding) valueOf(f *boundField, record reflect.Value) (schema.Value, error) {
	columnType := b.Table.Columns[f.position].Type
	value, err := f.codec.encode(f.in(record), 0)
	if kind := columnType.Kind; value.Kind() == schema.TimestampTZ && (kind == schema.Date || kind == schema.Time) {
		if shown, ok := wallClock(f.in(record), kind); ok {
			return shown, nil
		}
	}
	if err == nil {
		value, err = schema.Convert(value, columnType)
	}
	return value, f.blame(err)
}

// ReadKey sets a key from a row.
func (b *Binding) ReadKey(row schema.Row, key reflect.Value) error { return read(b.key, row, key) }

// ReadValue sets a value from a row. NULL leaves a field that cannot hold it at its zero.
func (b *Binding) ReadValue(row schema.Row, value reflect.Value) error {
	if b.indirect {
		value.Set(reflect.New(value.Type().Elem()))
		value = value.Elem()
	}
	return read(b.value, row, value)
}

func read(fields []boundField, row schema.Row, record reflect.Value) error {
	for i := range fields {
		if err := fields[i].set(row[fields[i].position], record); err != nil {
			return err
		}
	}
	return nil
}
