package group

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// firstValue serves ANY_VALUE, which the planner makes of every column that a group's key determines.
type firstValue struct {
	// cells has each group's row in values, or noRow.
	cells[int32]
	values *schema.Vector
	rows   []int32
}

const noRow = -1

func newFirstValue(t schema.Type) *firstValue {
	return &firstValue{cells: cells[int32]{empty: noRow}, values: schema.NewVector(t)}
}

func (f *firstValue) resize(groups int) {
	if f.cells.resize(groups); groups == 0 {
		f.values.Reset(f.values.Type)
	}
}

func (f *firstValue) add(groups []int32, args *schema.Batch) {
	f.rows = f.rows[:0]
	for row, group := range groups {
		if f.of[group] == noRow {
			f.of[group] = int32(f.values.Len + len(f.rows))
			f.rows = append(f.rows, int32(row))
		}
	}
	if len(f.rows) > 0 {
		f.values.AppendRows(args.Columns[0], f.rows)
	}
}

func (f *firstValue) merge(into, from int) {
	if f.of[into] == noRow {
		f.of[into] = f.of[from]
	}
}

func (f *firstValue) value(group int) (schema.Value, error) {
	return f.values.Value(int(f.of[group])), nil
}

func (f *firstValue) fill(out *schema.Vector, first, end int) bool {
	if f.values.Len == 0 {
		return false
	}
	f.rows = f.rows[:0]
	for _, row := range f.of[first:end] {
		f.rows = append(f.rows, max(row, 0))
	}
	out.Gather(f.values, f.rows)
	return true
}

func (f *firstValue) bytes() int { return f.cells.bytes() + flow.VectorSize(f.values) }
