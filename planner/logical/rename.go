package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
)

// Renaming maps columns to those that replace them.
type Renaming map[expr.ColumnID]*expr.Column

// Column returns the replacement of a column, or the column if it has none.
func (r Renaming) Column(column *expr.Column) *expr.Column {
	if renamed, ok := r[column.ID]; ok {
		return renamed
	}
	return column
}

// Columns returns the replacements of some columns.
func (r Renaming) Columns(columns []*expr.Column) []*expr.Column {
	renamed := make([]*expr.Column, len(columns))
	for i, column := range columns {
		renamed[i] = r.Column(column)
	}
	return renamed
}

// Expr returns an expression with its columns replaced, in subqueries too.
func (r Renaming) Expr(e expr.Expr) expr.Expr {
	return expr.Rewrite(e, func(e expr.Expr) expr.Expr {
		switch e := e.(type) {
		case *expr.Column:
			return r.Column(e)
		case *expr.Subquery:
			renamed := *e
			renamed.Plan = r.Tree(PlanOf(e))
			return &renamed
		default:
			return e
		}
	})
}

// Apply replaces, in place, the columns that one node reads and defines.
func (r Renaming) Apply(n Node) {
	for _, place := range slices.Concat(keys(n), definitions(n)) {
		*place = r.Column(*place)
	}
	switch n := n.(type) {
	case *Project:
		for i, item := range n.Items {
			if item.PassesOn() {
				n.Items[i].Column = r.Column(item.Column)
			}
		}
	case *Recursion:
		n.ID = r.Column(&expr.Column{ID: n.ID}).ID
	case *WorkTable:
		n.ID = r.Column(&expr.Column{ID: n.ID}).ID
	}
	for _, place := range Expressions(n) {
		*place = r.Expr(*place)
	}
}

// Tree returns a copy of a tree with its columns replaced.
func (r Renaming) Tree(n Node) Node {
	n = copyNode(n)
	for _, input := range Inputs(n) {
		*input = r.Tree(*input)
	}
	r.Apply(n)
	return n
}

// Clone returns a copy of a tree that defines fresh columns, and says which.
func (c *Columns) Clone(n Node) (Node, Renaming) {
	fresh := Renaming{}
	Walk(n, func(n Node) {
		for _, place := range definitions(n) {
			fresh[(*place).ID] = c.Like(*place)
		}
	})
	return fresh.Tree(n), fresh
}

// copyNode returns a copy of a node that shares no place with it.
func copyNode(n Node) Node {
	switch original := n.(type) {
	case *Scan:
		scan := *original
		scan.Fields = slices.Clone(scan.Fields)
		n = &scan
	case *Values:
		n = &Values{Columns: original.Columns, Rows: copyRows(original.Rows)}
	case *Expand:
		n = &Expand{Input: original.Input, Columns: original.Columns, Rows: copyRows(original.Rows)}
	case *Unnest:
		n = &Unnest{Input: original.Input, Columns: original.Columns, Lists: slices.Clone(original.Lists)}
	case *Project:
		n = &Project{Input: original.Input, Items: slices.Clone(original.Items), CTE: original.CTE}
	case *Sort:
		n = &Sort{Input: original.Input, Keys: slices.Clone(original.Keys)}
	case *SetOperation:
		operation := *original
		operation.Inputs = slices.Clone(operation.Inputs)
		n = &operation
	case *Aggregate:
		n = copyAggregate(*original)
	case *Window:
		n = copyWindow(*original)
	case *Filter:
		n = new(*original)
	case *Join:
		n = new(*original)
	case *Limit:
		n = new(*original)
	case *Recursion:
		n = new(*original)
	case *WorkTable:
		n = new(*original)
	case *Shared:
		n = new(*original)
	}
	if list := columnList(n); list != nil {
		*list = slices.Clone(*list)
	}
	return n
}

func copyAggregate(n Aggregate) *Aggregate {
	n.Keys, n.Calls = slices.Clone(n.Keys), slices.Clone(n.Calls)
	for i, call := range n.Calls {
		n.Calls[i].Call = copyCall(*call.Call)
	}
	return &n
}

func copyWindow(n Window) *Window {
	n.PartitionBy, n.OrderBy, n.Calls = slices.Clone(n.PartitionBy), slices.Clone(n.OrderBy), slices.Clone(n.Calls)
	for i, call := range n.Calls {
		n.Calls[i].Call = copyCall(*call.Call)
	}
	return &n
}

func copyCall(call expr.Aggregate) *expr.Aggregate {
	call.Args, call.OrderBy = slices.Clone(call.Args), slices.Clone(call.OrderBy)
	return &call
}

func copyRows(rows [][]expr.Expr) [][]expr.Expr {
	copied := make([][]expr.Expr, len(rows))
	for i, row := range rows {
		copied[i] = slices.Clone(row)
	}
	return copied
}
