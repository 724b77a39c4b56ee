package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// ColumnOf returns the column that holds one of the table's, or nil if it is not read.
func (n *Scan) ColumnOf(field schema.ColumnID) *expr.Column {
	if i := slices.Index(n.Fields, field); i >= 0 {
		return n.Columns[i]
	}
	return nil
}

// Covers reports whether a set of columns holds all of some fields.
func (n *Scan) Covers(fields []schema.ColumnID, columns ColumnSet) bool {
	return len(fields) > 0 && !slices.ContainsFunc(fields, func(field schema.ColumnID) bool {
		column := n.ColumnOf(field)
		return column == nil || !columns.Has(column.ID)
	})
}

// Indexes lists the plain indexes that the scan may read.
func (n *Scan) Indexes() []*schema.Index {
	var usable []*schema.Index
	for i := range n.Table.Indexes {
		index := &n.Table.Indexes[i]
		isIndex := func(allowed *schema.Index) bool { return allowed.ID == index.ID }
		if index.IsPlain() && !index.Building && (n.Hint == nil || slices.ContainsFunc(n.Hint.Allowed, isIndex)) {
			usable = append(usable, index)
		}
	}
	return usable
}

// Seeks reports whether a column is the whole primary key or starts an index.
func (n *Scan) Seeks(column *expr.Column) bool {
	set := SetOf(column)
	return !n.System && (n.Covers(n.Table.Key, set) || slices.ContainsFunc(n.Indexes(), func(index *schema.Index) bool {
		return n.Covers([]schema.ColumnID{index.Columns[0].Column}, set)
	}))
}
