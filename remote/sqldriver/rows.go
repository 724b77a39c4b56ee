package sqldriver

import (
	"cmp"
	"database/sql/driver"
	"io"
	"math"
	"reflect"
	"time"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

type rows struct {
	*client.Rows
	columns []client.Column

	// page is nil before the first and after the last. next is its first row not yet given out.
	page *schema.Batch
	next int
	// blocks has, for each column, the values of the block that next is in.
	blocks  [][blockRows]driver.Value
	scratch []byte
}

func (r *rows) Columns() []string {
	names := make([]string, len(r.columns))
	for i, column := range r.columns {
		names[i] = column.Name
	}
	return names
}

func (r *rows) Next(into []driver.Value) error {
	if r.page == nil || r.next == r.page.Len {
		if r.page, r.next = r.NextBatch(), 0; r.page == nil {
			return cmp.Or(r.Err(), io.EOF)
		}
	}
	inBlock := r.next % blockRows
	isWhole := r.next-inBlock+blockRows <= r.page.Len
	if isWhole && inBlock == 0 {
		r.convertBlocks()
	}
	for i, column := range r.page.Columns {
		if isWhole {
			into[i] = r.blocks[i][inBlock]
		} else {
			into[i] = client.DriverValue(column.Value(r.next))
		}
	}
	r.next++
	return nil
}

func (r *rows) convertBlocks() {
	r.blocks = schema.Sized(r.blocks, len(r.page.Columns))
	for i, column := range r.page.Columns {
		block{column, r.next, &r.scratch}.convert(&r.blocks[i])
	}
}

func (r *rows) ColumnTypeDatabaseTypeName(i int) string { return r.columns[i].Type.Kind.String() }

func (r *rows) ColumnTypeNullable(i int) (nullable, known bool) { return !r.columns[i].NotNull, true }

func (r *rows) ColumnTypeLength(i int) (length int64, varies bool) {
	t := r.columns[i].Type
	return cmp.Or(int64(t.Size), math.MaxInt64), t.Kind == schema.Varchar || t.Kind == schema.Binary
}

func (r *rows) ColumnTypePrecisionScale(i int) (precision, scale int64, known bool) {
	t := r.columns[i].Type
	return int64(t.Size), int64(t.Scale), t.Kind == schema.Decimal && t.Size > 0
}

func (r *rows) ColumnTypeScanType(i int) reflect.Type {
	switch kind := r.columns[i].Type.Kind; {
	case kind == schema.Null:
		return reflect.TypeFor[any]()
	case kind == schema.Boolean:
		return reflect.TypeFor[bool]()
	case kind.IsInteger():
		return reflect.TypeFor[int64]()
	case kind == schema.Decimal:
		return reflect.TypeFor[decimal.Decimal]()
	case kind.IsFloat():
		return reflect.TypeFor[float64]()
	case kind.HasDay():
		return reflect.TypeFor[time.Time]()
	case kind == schema.Binary || kind == schema.JSON:
		return reflect.TypeFor[[]byte]()
	default:
		return reflect.TypeFor[string]()
	}
}
