package mapping

import (
	"reflect"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// RowReader fills a Go value from each row of a query's result.
type RowReader struct {
	// fields has the field for each column.
	fields []*field
}

// NewRowReader matches a result's columns to the fields of a struct, by tag or
// Go name, ignoring case and underscores. Any other type takes a lone column.
func NewRowReader(t reflect.Type, columns []string) (*RowReader, error) {
	fields, err := fieldsOf(t, t.String())
	switch {
	case err != nil:
		return nil, err
	case !isRecord(t) && len(columns) != 1:
		return nil, schema.Errorf(schema.CodeTypeMismatch, "the result has %d columns, but a %s takes one", len(columns), t)
	case !isRecord(t):
		return &RowReader{fields}, nil
	}
	reader := &RowReader{}
	for _, column := range columns {
		f := fieldFor(fields, column)
		if f == nil {
			return nil, schema.Errorf(schema.CodeUnknownColumn, "%s has no field for column %s", t, column)
		}
		if slices.Contains(reader.fields, f) {
			return nil, schema.Errorf(schema.CodeAmbiguous, "two columns would fill field %s of %s; rename one with AS", f.goName, t)
		}
		reader.fields = append(reader.fields, f)
	}
	return reader, nil
}

func fieldFor(fields []*field, column string) (loosely *field) {
	bare := func(name string) string { return strings.ReplaceAll(name, "_", "") }
	for _, f := range fields {
		if strings.EqualFold(f.name, column) {
			return f
		}
		if loosely == nil && strings.EqualFold(bare(f.goName), bare(column)) {
			loosely = f
		}
	}
	return loosely
}

// Read fills an addressable value from one row of a batch.
func (r *RowReader) Read(batch *schema.Batch, row int, into reflect.Value) error {
	for i, f := range r.fields {
		if err := f.codec.scan(batch.Columns[i].Value(row), f.in(into)); err != nil {
			return f.blame(err)
		}
	}
	return nil
}
