package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
)

// Output implements Node.
func (n *Scan) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Values) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Filter) Output() []*expr.Column { return n.Input.Output() }

// Output implements Node.
func (n *Sort) Output() []*expr.Column { return n.Input.Output() }

// Output implements Node.
func (n *Limit) Output() []*expr.Column { return n.Input.Output() }

// Output implements Node.
func (n *SetOperation) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Recursion) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *WorkTable) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Expand) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Shared) Output() []*expr.Column { return n.Columns }

// Output implements Node.
func (n *Unnest) Output() []*expr.Column { return slices.Concat(n.Input.Output(), n.Columns) }

// Output implements Node.
func (n *Project) Output() []*expr.Column {
	columns := make([]*expr.Column, len(n.Items))
	for i, item := range n.Items {
		columns[i] = item.Column
	}
	return columns
}

// Output implements Node.
func (n *Join) Output() []*expr.Column {
	switch n.Kind {
	case SemiJoin, AntiJoin:
		return n.Left.Output()
	case MarkJoin:
		return append(slices.Clip(n.Left.Output()), n.Mark)
	default:
		return slices.Concat(n.Left.Output(), n.Right.Output())
	}
}

// Output implements Node.
func (n *Aggregate) Output() []*expr.Column {
	columns := slices.Clone(n.Keys)
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	if n.SetNumber != nil {
		columns = append(columns, n.SetNumber)
	}
	return columns
}

// Output implements Node.
func (n *Window) Output() []*expr.Column {
	columns := slices.Clip(n.Input.Output())
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
	}
	return columns
}
