package schema

import (
	"encoding/binary"
	"math"
	"slices"
)

// A packed row lists the columns that its writer knows, each as its id and its
// value, and ends with the id 0. Rows are joined with nothing between them.

// AppendField adds one column to a packed row.
func AppendField(dst []byte, column ColumnID, value Value) []byte {
	return AppendValue(binary.AppendUvarint(dst, uint64(column)), value)
}

// EndRow closes a packed row.
func EndRow(dst []byte) []byte { return append(dst, 0) }

// ReadField reads the next column of a packed row; its id is 0 at the row's end.
// The value shares src.
func ReadField(src []byte) (column ColumnID, value Value, rest []byte, err error) {
	d := decoder{rest: src}
	if column = ColumnID(d.uvarint(math.MaxUint32)); column != 0 {
		value = d.checkedValue(0)
	}
	return column, value, d.rest, d.err()
}

// Pack appends a whole row.
func (t *Table) Pack(dst []byte, row Row) []byte {
	for position := range t.Columns {
		dst = AppendField(dst, t.Columns[position].ID, row[position])
	}
	return EndRow(dst)
}

// PackVisible appends a row without its untagged Go fields, which a put of it then leaves alone.
func (t *Table) PackVisible(dst []byte, row Row) []byte {
	for position := range t.Columns {
		if c := &t.Columns[position]; !c.Hidden || c.Field == "" || slices.Contains(t.Key, c.ID) {
			dst = AppendField(dst, c.ID, row[position])
		}
	}
	return EndRow(dst)
}

// PackKey appends a row's key columns alone.
func (t *Table) PackKey(dst []byte, row Row) []byte {
	for i, position := range t.keyPositions {
		dst = AppendField(dst, t.Key[i], row[position])
	}
	return EndRow(dst)
}

// Unpack reads the first packed row of src into row, converting each value to
// its column's type, and returns what follows. Columns that it does not name
// become NULL; named, unless nil, tells which it did. Both have a place for
// each column. The key must be whole; other constraints are the caller's.
func (t *Table) Unpack(src []byte, row Row, named []bool) (rest []byte, err error) {
	clear(row)
	clear(named)
	d := decoder{rest: src}
	for id := d.uvarint(math.MaxUint32); id != 0; id = d.uvarint(math.MaxUint32) {
		position := t.Position(ColumnID(id))
		if position < 0 {
			return nil, Errorf(CodeSchemaChanged, "table %s has no column with id %d", t.Name, id)
		}
		if row[position], err = t.Columns[position].Convert(d.checkedValue(0)); err != nil {
			return nil, err
		}
		if named != nil {
			named[position] = true
		}
	}
	switch size := len(src) - len(d.rest); {
	case d.failed:
		return nil, d.err()
	case size > MaxEntryBytes:
		return nil, ErrEntryTooLarge(size)
	}
	return d.rest, t.CheckKey(row)
}

// UnpackOlder is Unpack for rows that a partition has packed, perhaps for an earlier definition.
func (t *Table) UnpackOlder(src []byte, row Row) (rest []byte, err error) {
	if rest, err = t.Unpack(src, row, nil); CodeOf(err) == CodeSchemaChanged {
		return t.Unpack(t.WithoutDropped(src), row, nil)
	}
	return rest, err
}

// WithoutDropped repacks rows that were packed for an earlier definition, leaving out the columns that are gone.
func (t *Table) WithoutDropped(rows []byte) (kept []byte) {
	for len(rows) > 0 {
		id, value, rest, _ := ReadField(rows) // the rows are our own
		switch rows = rest; {
		case id == 0:
			kept = EndRow(kept)
		case t.Position(id) >= 0:
			kept = AppendField(kept, id, value)
		}
	}
	return kept
}

// ErrEntryTooLarge refuses an entry past MaxEntryBytes.
func ErrEntryTooLarge(size int) error {
	return Errorf(CodeLimit, "an entry of %d bytes exceeds the limit of %d MiB", size, MaxEntryBytes>>20)
}

// CheckKey refuses a row whose key has a NULL or is past MaxKeyBytes.
func (t *Table) CheckKey(row Row) error {
	size := 0
	for _, position := range t.keyPositions {
		if row[position].IsNull() {
			return Errorf(CodeNotNull, "the key column %s of table %s cannot be NULL", t.Columns[position].Name, t.Name)
		}
		size += len(row[position].bytes)
	}
	if size > MaxKeyBytes {
		return Errorf(CodeLimit, "a key of %d bytes exceeds the limit of %d KiB", size, MaxKeyBytes>>10)
	}
	return nil
}

// Convert assigns a value to the column, naming it in any error.
func (c *Column) Convert(value Value) (Value, error) {
	converted, err := Convert(value, c.Type)
	if err != nil {
		return Value{}, Within(err, "column %s", c.Name)
	}
	return converted, nil
}
