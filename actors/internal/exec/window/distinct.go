package window

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

// firstValues serves DISTINCT over frames that start with their partition. Such
// a frame has a value just if it has the partition's first row with that value.
type firstValues struct {
	sliding *sliding
	// table numbers the pairs of a partition and a value, and taken says which have had their first row.
	table  keys.Table
	cursor *keys.Cursor
	taken  []bool
	// partition is that of the latest row.
	partition  int
	partitions schema.Vector
	rows       []int32
}

// admit returns the rows that are the first with their value.
func (f *firstValues) admit(values *schema.Vector, leaves []int32) []int32 {
	starts, leafOf := f.sliding.window.partitions, f.sliding.leafOf
	f.partitions.Resize(schema.TypeOf(schema.Int), len(leaves))
	for i, leaf := range leaves {
		for leaf >= leafOf[starts[f.partition+1]] {
			f.partition++
		}
		f.partitions.Ints[i] = int64(f.partition)
	}
	pairs, _ := f.cursor.Add(&f.table, &schema.Batch{Len: len(leaves), Columns: []*schema.Vector{&f.partitions, values}})
	f.taken, f.rows = flow.Extended(f.taken, f.table.Len()), f.rows[:0]
	for row, pair := range pairs {
		if !f.taken[pair] {
			f.taken[pair], f.rows = true, append(f.rows, int32(row))
		}
	}
	return f.rows
}

func (f *firstValues) bytes() int {
	if f == nil {
		return 0
	}
	return f.table.Bytes() + len(f.taken)
}

func (f *firstValues) reset() {
	if f != nil {
		f.table.Reset()
		f.taken, f.partition = f.taken[:0], 0
	}
}
