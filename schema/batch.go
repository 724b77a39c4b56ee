package schema

// Batch is some rows, held as one vector a column. It may have rows and no columns.
type Batch struct {
	Columns []*Vector
	Len     int
}

// NewBatch returns an empty batch.
func NewBatch(types []Type) *Batch {
	vectors := make([]Vector, len(types))
	b := &Batch{Columns: make([]*Vector, len(types))}
	for i, t := range types {
		vectors[i].Reset(t)
		b.Columns[i] = &vectors[i]
	}
	return b
}

// Types lists the columns' types.
func (b *Batch) Types() []Type {
	types := make([]Type, len(b.Columns))
	for i, column := range b.Columns {
		types[i] = column.Type
	}
	return types
}

// Reset empties the batch, keeping its types and memory.
func (b *Batch) Reset() {
	for _, column := range b.Columns {
		column.Reset(column.Type)
	}
	b.Len = 0
}

// AppendRow adds one row, whose values have the columns' types.
func (b *Batch) AppendRow(row Row) {
	for i, column := range b.Columns {
		column.Append(row[i])
	}
	b.Len++
}

// AppendRows adds copies of the given rows of src. Nil means all its rows.
func (b *Batch) AppendRows(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.AppendRows(src.Columns[i], rows)
	}
	if rows == nil {
		b.Len += src.Len
	}
	b.Len += len(rows)
}

// Gather replaces the batch's rows by the given rows of src, and is valid only as long as src is.
func (b *Batch) Gather(src *Batch, rows []int32) {
	for i, column := range b.Columns {
		column.Gather(src.Columns[i], rows)
	}
	b.Len = len(rows)
}

// Clone returns a copy that shares no memory.
func (b *Batch) Clone() *Batch {
	clone := NewBatch(b.Types())
	clone.AppendRows(b, nil)
	return clone
}

// Row reads row i, reusing the memory of into. Its strings share the batch's.
func (b *Batch) Row(i int, into Row) Row {
	into = into[:0]
	for _, column := range b.Columns {
		into = append(into, column.Value(i))
	}
	return into
}

// MemorySize is about how many bytes the batch holds on to.
func (b *Batch) MemorySize() (size int) {
	for _, column := range b.Columns {
		size += column.MemorySize()
	}
	return size
}
