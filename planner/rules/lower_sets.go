package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// pin tops a tree with a Project. Wherever columns are matched by position one
// is kept, so that the rules may add and reorder columns anywhere below it.
func pin(n logical.Node) logical.Node {
	if _, ok := n.(*logical.Project); ok {
		return n
	}
	return only(n, n.Output())
}

// only keeps some columns of a node, in the order given.
func only(n logical.Node, columns []*expr.Column) *logical.Project {
	return &logical.Project{Input: n, Items: logical.PassOn(columns)}
}

// extend adds columns to a node.
func extend(n logical.Node, items ...logical.Item) *logical.Project {
	return &logical.Project{Input: n, Items: append(logical.PassOn(n.Output()), items...)}
}

func pinSetInputs(_ *rewriter, n logical.Node) logical.Node {
	switch n.(type) {
	case *logical.SetOperation, *logical.Recursion:
		for _, input := range logical.Inputs(n) {
			*input = pin(*input)
		}
	}
	return n
}

// mirrorRightJoin turns a right join into a left join.
func mirrorRightJoin(_ *rewriter, n logical.Node) logical.Node {
	if join, ok := n.(*logical.Join); ok && join.Kind == logical.RightJoin {
		join.Kind, join.Left, join.Right = logical.LeftJoin, join.Right, join.Left
	}
	return n
}

// lowerSetOperation leaves only UNION ALL. UNION is its DISTINCT, and INTERSECT
// and EXCEPT are semi and anti joins in which NULL matches NULL.
func lowerSetOperation(r *rewriter, n logical.Node) logical.Node {
	set, ok := n.(*logical.SetOperation)
	if !ok {
		return n
	}
	if set.Kind == logical.Union {
		if set.All {
			return set
		}
		set.All = true
		return distinct(set, set.Columns)
	}
	kind := logical.SemiJoin
	if set.Kind == logical.Except {
		kind = logical.AntiJoin
	}
	result, columns := set.Inputs[0], set.Inputs[0].Output()
	for _, other := range set.Inputs[1:] {
		left, right := columns, other.Output()
		if set.All {
			result, left = r.numberCopies(result, left)
			other, right = r.numberCopies(other, right)
		}
		result = logical.NewJoin(kind, result, other, r.sameValues(left, right))
	}
	if !set.All {
		result = distinct(result, columns)
	}
	return &logical.Project{Input: result, Items: pairs(set.Columns, columns)}
}

func distinct(n logical.Node, columns []*expr.Column) *logical.Aggregate {
	return &logical.Aggregate{Input: n, Keys: logical.Unique(columns)}
}

// numberCopies tells equal rows apart, so that the nth copy on one side of
// INTERSECT ALL or EXCEPT ALL matches only the nth on the other.
func (r *rewriter) numberCopies(n logical.Node, columns []*expr.Column) (logical.Node, []*expr.Column) {
	window := r.numberRows(n, columns, nil)
	return window, append(slices.Clip(columns), window.Calls[0].Column)
}

// numberRows adds ROW_NUMBER() to a node.
func (r *rewriter) numberRows(n logical.Node, partitionBy []*expr.Column, orderBy []logical.SortKey) *logical.Window {
	call := r.aggregate(expr.RowNumber)
	return &logical.Window{
		Input:       n,
		PartitionBy: logical.Unique(partitionBy),
		OrderBy:     slices.Clone(orderBy),
		Calls:       []logical.WindowCall{{Column: call.Column, Call: call.Call}},
	}
}

// sameValues says that two lists of columns agree, NULLs included.
func (r *rewriter) sameValues(left, right []*expr.Column) []expr.Expr {
	conditions := make([]expr.Expr, len(left))
	for i := range left {
		conditions[i] = r.call(expr.OpNotDistinct, left[i], right[i])
	}
	return conditions
}

// unionAll stacks inputs whose columns agree by position.
func unionAll(columns []*expr.Column, inputs ...logical.Node) *logical.SetOperation {
	for i, input := range inputs {
		inputs[i] = pin(input)
	}
	return &logical.SetOperation{Kind: logical.Union, All: true, Inputs: inputs, Columns: columns}
}
