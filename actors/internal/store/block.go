package store

import "github.com/troupe-db/troupe/schema"

const (
	// maxScatteredRows bounds a block whose rows each cost a few cache misses.
	maxScatteredRows = 1024
	// maxBlockBytes is how much of long values a block takes before it is cut short.
	maxBlockBytes = 1 << 20
)

// Block is some rows whose columns have not been read yet. Narrow it first, and
// then read only the columns and rows that are still wanted.
type Block struct {
	table   *Table
	planned *schema.Table
	// The rows are those selected in one chunk, or else, if chunk is nil, refs.
	chunk    *chunk
	selected selection
	refs     []rowRef
	refBytes int
	// weighed has the positions of the columns whose long values count toward the block's size.
	weighed []int
}

// Len counts the rows.
func (b *Block) Len() int {
	if b.chunk != nil {
		return b.selected.count
	}
	return len(b.refs)
}

// Origin is the number of the key or range that found row i of a Lookup or ScanIndex.
func (b *Block) Origin(i int) int { return int(b.refs[i].origin) }

// Keep narrows the block to the given rows, which are in ascending order.
func (b *Block) Keep(rows []int32) {
	if b.chunk != nil {
		b.selected.keep(rows)
		return
	}
	for i, row := range rows {
		b.refs[i] = b.refs[row]
	}
	b.refs = b.refs[:len(rows)]
}

// Narrow keeps the rows for which a condition holds.
func (b *Block) Narrow(condition *Condition) error {
	position := b.table.def.Position(condition.Column)
	switch {
	case position < 0:
		return errChanged(b.planned)
	case b.Len() == 0:
	case b.chunk != nil:
		b.chunk.columns[position].narrow(&b.selected, b.table.def.Columns[position].Type, condition)
	default:
		kept := b.refs[:0]
		for i, ref := range b.refs {
			if condition.Holds(b.value(i, position)) {
				kept = append(kept, ref)
			}
		}
		b.refs = kept
	}
	return nil
}

// Column reads one column of the block's rows. The vector stays valid after the block.
func (b *Block) Column(id schema.ColumnID, into *schema.Vector) error {
	position, plannedPosition := b.table.def.Position(id), b.planned.Position(id)
	if position < 0 || plannedPosition < 0 {
		return errChanged(b.planned)
	}
	stored, wanted := b.table.def.Columns[position].Type, b.planned.Columns[plannedPosition].Type
	if b.chunk != nil && stored == wanted {
		b.chunk.columns[position].read(into, stored, &b.selected)
		return nil
	}
	into.Reset(wanted)
	for i := range b.Len() {
		value := b.value(i, position)
		if stored != wanted {
			var err error
			if value, err = schema.Convert(value, wanted); err != nil {
				return errChanged(b.planned)
			}
		}
		into.Append(value)
	}
	return nil
}

func (b *Block) value(i, position int) schema.Value {
	switch {
	case b.chunk != nil:
		return b.chunk.columns[position].get(b.selected.at(i), b.table.def.Columns[position].Type)
	case b.refs[i].image != nil:
		return b.refs[i].image[position]
	default:
		return b.table.Value(b.refs[i].slot, position)
	}
}

// reset empties the block for a reader of some columns.
func (b *Block) reset(columns []schema.ColumnID) {
	b.chunk, b.refs, b.refBytes, b.weighed = nil, b.refs[:0], 0, b.weighed[:0]
	for _, id := range columns {
		if position := b.table.def.Position(id); position >= 0 {
			b.weighed = append(b.weighed, position)
		}
	}
}

func (b *Block) add(ref rowRef) {
	b.refs = append(b.refs, ref)
	if ref.image == nil {
		c, row := b.table.place(ref.slot)
		b.refBytes += c.outlierBytes(row, b.weighed)
	}
	for _, value := range ref.image {
		b.refBytes += len(value.Text())
	}
}

func (b *Block) isFull(rows int) bool { return len(b.refs) >= rows || b.refBytes >= maxBlockBytes }
