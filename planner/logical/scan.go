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
func (n *Scan) Indexes() []*schema.Index { return n.IndexesOf(schema.PlainIndex) }

// IndexesOf lists the indexes of some kinds that the scan may read.
func (n *Scan) IndexesOf(kinds ...schema.IndexKind) []*schema.Index {
	var usable []*schema.Index
	for i := range n.Table.Indexes {
		index := &n.Table.Indexes[i]
		isIndex := func(allowed *schema.Index) bool { return allowed.ID == index.ID }
		if slices.Contains(kinds, index.Kind) && !index.Building && (n.Hint == nil || slices.ContainsFunc(n.Hint.Allowed, isIndex)) {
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

// SeeksInList reports whether a call of expr.OpInList can be answered by seeking each item in an index on a column.
func SeeksInList(in *expr.Call, column *expr.Column) bool {
	return expr.Equal(in.Args[0], column) && expr.IsConstant(in.Args[1]) && (column.Typ.Kind.IsExact() || column.Typ.Kind.IsBytes())
}
