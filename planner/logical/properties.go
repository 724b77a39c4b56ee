package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
)

// What the functions here report as true is certain; false means not proven.

// UniqueBy reports whether no two rows of a tree agree on all of some columns.
func UniqueBy(node Node, columns ColumnSet) bool {
	switch n := node.(type) {
	case *Scan:
		return !n.System && n.Covers(n.Table.Key, columns)
	case *Values:
		return len(n.Rows) <= 1
	case *Aggregate:
		return n.Sets == nil && SetOf(n.Keys...).Within(columns)
	case *Filter:
		return UniqueBy(n.Input, columns.With(fixedBy(n)...))
	case *Limit:
		count, ok := n.Count.(*expr.Literal)
		return ok && !count.Value.IsNull() && (count.Value.Int() == 0 || count.Value.Int() == 1) || UniqueBy(n.Input, columns)
	case *Project, *Sort, *Window:
		return UniqueBy(*Inputs(n)[0], columns)
	case *Join:
		return n.Kind != FullJoin && UniqueBy(n.Left, columns) && (n.Kind > FullJoin || UniqueBy(n.Right, columns))
	default:
		return false
	}
}

// fixedBy returns the columns that a filter equates with something that is the
// same for all rows: a constant or an outer column.
func fixedBy(filter *Filter) []*expr.Column {
	var fixed []*expr.Column
	input := OutputSet(filter.Input)
	for _, condition := range expr.Conjuncts(filter.Condition) {
		equality, ok := EqualityOf(condition, input)
		if !ok {
			continue
		}
		if column, ok := Unwiden(equality.Inside).(*expr.Column); ok {
			fixed = append(fixed, column)
		}
	}
	return fixed
}

// AtMostOneRow reports whether a tree never yields two rows.
func AtMostOneRow(n Node) bool { return UniqueBy(n, nil) }

// ExactlyOneRow reports whether a tree always yields one row.
func ExactlyOneRow(node Node) bool {
	switch n := node.(type) {
	case *Values:
		return len(n.Rows) == 1
	case *Aggregate:
		return len(n.Keys) == 0 && n.Sets == nil
	case *Project:
		return ExactlyOneRow(n.Input)
	default:
		return false
	}
}

// NeverNull reports whether an expression over a tree's rows has a value in all of them.
func NeverNull(n Node, e expr.Expr) bool {
	switch e := Unwiden(e).(type) {
	case *expr.Literal:
		return !e.Value.IsNull()
	case *expr.Column:
		return columnNeverNull(n, e)
	default:
		return false
	}
}

func columnNeverNull(node Node, column *expr.Column) bool {
	switch n := node.(type) {
	case *Scan:
		i := slices.IndexFunc(n.Columns, func(c *expr.Column) bool { return c.ID == column.ID })
		return i >= 0 && n.Table.Column(n.Fields[i]).NotNull
	case *Project:
		i := slices.IndexFunc(n.Items, func(item Item) bool { return item.Column.ID == column.ID })
		return i >= 0 && NeverNull(n.Input, n.Items[i].Value)
	case *Filter:
		return expr.RejectsNull(n.Condition, SetOf(column).Has) || columnNeverNull(n.Input, column)
	case *Aggregate:
		return n.Sets == nil && columnNeverNull(n.Input, column)
	case *Sort, *Limit, *Window:
		return columnNeverNull(*Inputs(n)[0], column)
	case *Join:
		return n.Kind != FullJoin && n.Kind != RightJoin &&
			(columnNeverNull(n.Left, column) || n.Kind == InnerJoin && columnNeverNull(n.Right, column))
	default:
		return false
	}
}

// Repeatable reports whether a node yields the same rows whenever it is given
// the same rows, in whatever order they come.
func Repeatable(node Node) bool {
	switch n := node.(type) {
	case *Limit:
		return false
	case *Window:
		if slices.ContainsFunc(n.Calls, func(call WindowCall) bool { return !call.SeesPeers() || dependsOnOrder(call.Call) }) {
			return false
		}
	case *Aggregate:
		if slices.ContainsFunc(n.Calls, func(call AggregateCall) bool { return dependsOnOrder(call.Call) }) {
			return false
		}
	}
	return !slices.ContainsFunc(Expressions(node), func(place *expr.Expr) bool { return expr.Volatile(*place) })
}

// Measure counts the nodes of a tree, and reports whether all are repeatable.
func Measure(root Node) (size int, repeatable bool) {
	repeatable = true
	Walk(root, func(n Node) { size, repeatable = size+1, repeatable && Repeatable(n) })
	return size, repeatable
}

func dependsOnOrder(call *expr.Aggregate) bool {
	switch call.Func {
	case expr.Count, expr.Min, expr.Max, expr.Rank, expr.DenseRank, expr.PercentRank, expr.CumeDist:
		return false
	case expr.Sum, expr.Avg:
		return call.Typ.Kind.IsFloat()
	default:
		return true
	}
}

// Closed reports whether a tree can be run on its own: it reads no outer column
// and no work table of a recursion around it.
func Closed(root Node) bool {
	var recursions []expr.ColumnID
	closed := len(OuterColumns(root)) == 0
	Walk(root, func(node Node) {
		switch n := node.(type) {
		case *Recursion:
			recursions = append(recursions, n.ID)
		case *WorkTable:
			closed = closed && slices.Contains(recursions, n.ID)
		}
	})
	return closed
}
