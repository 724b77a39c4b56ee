package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// pruneColumns stops reading and computing the columns that nothing uses, and
// removes the operators that are then left with nothing to do.
func pruneColumns(_ *rewriter, root logical.Node) logical.Node {
	return pruneTo(root, root.Output())
}

// pruneTo prunes a tree to exactly some columns, in order.
func pruneTo(n logical.Node, columns []*expr.Column) logical.Node {
	return only(prune(n, logical.SetOf(columns...)), columns)
}

// prune returns a tree that yields at least the needed columns.
func prune(node logical.Node, needed logical.ColumnSet) logical.Node {
	switch n := node.(type) {
	case *logical.SetOperation:
		for i, input := range n.Inputs {
			n.Inputs[i] = pruneTo(input, keepAt(input.Output(), n.Columns, needed))
		}
		n.Columns = keepAt(n.Columns, n.Columns, needed)
		return n
	case *logical.Recursion:
		n.Seed, n.Step = pruneTo(n.Seed, n.Seed.Output()), pruneTo(n.Step, n.Step.Output())
		return n
	}
	if replacement := dropUnneeded(node, needed); replacement != nil {
		return prune(replacement, needed)
	}
	needed = needed.Union(logical.Uses(node))
	for _, input := range logical.Inputs(node) {
		*input = prune(*input, needed)
	}
	return node
}

// dropUnneeded removes the columns that a node defines in vain. If the node can
// go altogether, it returns what takes its place.
func dropUnneeded(node logical.Node, needed logical.ColumnSet) logical.Node {
	switch n := node.(type) {
	case *logical.Scan:
		n.Fields, n.Columns = keepAt(n.Fields, n.Columns, needed), keepAt(n.Columns, n.Columns, needed)
	case *logical.Values:
		pruneRows(&n.Columns, n.Rows, needed)
	case *logical.Expand:
		pruneRows(&n.Columns, n.Rows, needed)
	case *logical.Project:
		n.Items = keepAt(n.Items, n.Output(), needed)
		if !slices.ContainsFunc(n.Items, func(item logical.Item) bool { return !item.PassesOn() }) {
			return n.Input
		}
	case *logical.Aggregate:
		n.Calls = slices.DeleteFunc(n.Calls, func(call logical.AggregateCall) bool { return !needed.Has(call.Column.ID) })
		if len(n.Keys)+len(n.Calls) == 0 {
			return logical.OneRow()
		}
	case *logical.Window:
		n.Calls = slices.DeleteFunc(n.Calls, func(call logical.WindowCall) bool { return !needed.Has(call.Column.ID) })
		if len(n.Calls) == 0 {
			return n.Input
		}
	case *logical.Join:
		if n.Kind == logical.MarkJoin && !needed.Has(n.Mark.ID) {
			return n.Left
		}
	}
	return nil
}

func pruneRows(columns *[]*expr.Column, rows [][]expr.Expr, needed logical.ColumnSet) {
	for i, row := range rows {
		rows[i] = keepAt(row, *columns, needed)
	}
	*columns = keepAt(*columns, *columns, needed)
}

// keepAt returns the elements of a list at the positions of the needed columns.
func keepAt[T any](list []T, columns []*expr.Column, needed logical.ColumnSet) []T {
	kept := make([]T, 0, len(list))
	for i, column := range columns {
		if needed.Has(column.ID) {
			kept = append(kept, list[i])
		}
	}
	return kept
}
