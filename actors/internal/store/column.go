package store

import (
	"unsafe"

	"github.com/troupe-db/troupe/schema"
)

// maxInlineBytes bounds the strings kept among their neighbours, and so the bytes that a batch of them takes.
const maxInlineBytes = 1024

// column is one chunk's values of one column. Its methods are told the type, which the table knows.
type column struct {
	// numbers holds every kind but strings: decimals times 10^scale, floats by schema.FloatOrder.
	numbers packed
	scale   int32
	text    *text
	// The rest are nil until a row needs them.
	nulls *bitmap
	// extra holds what numbers has no room for: the nanoseconds of timestamps, or the high halves of wide decimals.
	extra *packed
	// outliers holds the values that fit nowhere else: long strings and huge decimals.
	outliers map[uint16]schema.Value
}

// reset makes the column that many places with arbitrary values, in next to no memory.
func (c *column) reset(t schema.Type, rows int) {
	if *c = (column{scale: max(t.Scale, 0)}); t.Kind.IsBytes() {
		c.text = &text{}
	}
	if rows > 0 {
		c.forget(rows - 1)
	}
}

func (c *column) isNull(row int) bool { return c.nulls != nil && c.nulls.has(row) }

func (c *column) get(row int, t schema.Type) schema.Value {
	if c.isNull(row) {
		return schema.Value{}
	}
	if c.outliers != nil {
		if outlier, ok := c.outliers[uint16(row)]; ok {
			return outlier
		}
	}
	switch kind := t.Kind; {
	case c.text != nil:
		return schema.BytesValue(kind, c.text.get(row))
	case kind == schema.Double:
		return schema.FloatValue(schema.FloatFromOrder(c.numbers.get(row)))
	case kind == schema.Real:
		return schema.RealValue(float32(schema.FloatFromOrder(c.numbers.get(row))))
	case kind == schema.Decimal && t.Scale == schema.AnyScale:
		return schema.Scaled128Value(c.int128(row), c.scale).Trimmed()
	case kind == schema.Decimal:
		return schema.Scaled128Value(c.int128(row), c.scale)
	case c.extra != nil:
		return schema.TimestampValue(kind, c.numbers.get(row), int32(c.extra.get(row)))
	default:
		return schema.NumberValue(kind, c.numbers.get(row))
	}
}

func (c *column) int128(row int) schema.Int128 {
	if c.extra == nil {
		return schema.Int128{Low: c.numbers.get(row)}
	}
	return schema.Int128{High: c.extra.get(row), Low: c.numbers.get(row)}
}

// set stores a value of type t. Rows are first set in order, with no gaps.
func (c *column) set(row int, t schema.Type, value schema.Value) {
	if row == 0 && c.text == nil && c.numbers.count == 0 {
		c.reset(t, 0)
	}
	c.markNull(row, value.IsNull())
	if c.outliers != nil {
		delete(c.outliers, uint16(row))
	}
	if !value.IsNull() && c.setInline(row, t.Kind, value) {
		return
	}
	c.forget(row)
	if !value.IsNull() {
		if c.outliers == nil {
			c.outliers = map[uint16]schema.Value{}
		}
		c.outliers[uint16(row)] = value.Clone()
	}
}

func (c *column) setInline(row int, kind schema.Kind, value schema.Value) (fits bool) {
	switch {
	case c.text != nil:
		if len(value.Text()) > maxInlineBytes {
			return false
		}
		c.text.set(row, value.Bytes())
	case kind.IsFloat():
		c.numbers.set(row, schema.FloatOrder(value.Float()))
	case kind == schema.Decimal:
		return c.setDecimal(row, value)
	default:
		c.setNumber(row, value.Int(), int64(value.Nanos()))
	}
	return true
}

func (c *column) setDecimal(row int, value schema.Value) (fits bool) {
	if _, scale, _ := value.Scaled(); scale > c.scale && !c.rescale(scale) {
		return false
	}
	n, fits := value.Unscaled128(c.scale)
	if fits {
		c.setNumber(row, n.Low, n.High)
	}
	return fits
}

// rescale raises the scale of the decimals, if they all still fit.
func (c *column) rescale(scale int32) (fits bool) {
	var scaled column
	for row := range int(c.numbers.count) {
		n := c.int128(row)
		n.Low = min(max(n.Low, c.numbers.least), c.numbers.greatest) // A place that was never set is arbitrary.
		if n, fits = n.ScaleUp(scale - c.scale); !fits {
			return false
		}
		scaled.setNumber(row, n.Low, n.High)
	}
	c.numbers, c.extra, c.scale = scaled.numbers, scaled.extra, scale
	return true
}

func (c *column) setNumber(row int, number, extra int64) {
	if extra != 0 && c.extra == nil {
		c.extra = &packed{used: true, count: c.numbers.count}
	}
	if c.numbers.set(row, number); c.extra != nil {
		c.extra.set(row, extra)
	}
}

func (c *column) markNull(row int, null bool) {
	if null && c.nulls == nil {
		c.nulls = &bitmap{}
	}
	if c.nulls != nil {
		c.nulls.set(row, null)
	}
}

// forget frees what a row holds, and leaves it a place with an arbitrary value.
func (c *column) forget(row int) {
	if delete(c.outliers, uint16(row)); len(c.outliers) == 0 {
		c.outliers = nil
	}
	if c.text != nil {
		c.text.forget(row)
	} else {
		c.numbers.extend(row + 1)
	}
	if c.extra != nil {
		c.extra.set(row, 0)
	}
}

func (c *column) read(into *schema.Vector, t schema.Type, from *selection) {
	if len(c.outliers) > 0 || from.count == 0 {
		into.Reset(t)
		for i := range from.count {
			into.Append(c.get(from.at(i), t))
		}
		return
	}
	into.Resize(t, from.count)
	switch {
	case c.text != nil:
		c.text.read(into, from)
	case t.Kind.IsFloat():
		orders := unsafe.Slice((*int64)(unsafe.Pointer(&into.Floats[0])), from.count)
		readPacked(orders, &c.numbers, from)
		for i, order := range orders {
			into.Floats[i] = schema.FloatFromOrder(order)
		}
	default:
		readPacked(into.Ints, &c.numbers, from)
		into.Scale = c.scale
	}
	switch {
	case c.extra == nil:
	case t.Kind == schema.Decimal:
		into.Highs = schema.Sized(into.Highs, from.count)
		readPacked(into.Highs, c.extra, from)
	default:
		into.Nanos = schema.Sized(into.Nanos, from.count)
		readPacked(into.Nanos, c.extra, from)
	}
	if c.nulls != nil && c.nulls.count > 0 {
		into.Nulls = c.nulls.read(into.Nulls, from)
	}
}
