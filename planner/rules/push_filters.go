package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// pushFilters moves each condition as far down as it drops the same rows.
func pushFilters(r *rewriter, root logical.Node) logical.Node {
	return r.pushDown(root, nil)
}

// pushDown returns a tree filtered by conditions. Those found lower stay ahead
// of those from above, which they may be guarding.
func (r *rewriter) pushDown(node logical.Node, conditions []expr.Expr) logical.Node {
	switch n := node.(type) {
	case *logical.Filter:
		all := slices.Concat(expr.Conjuncts(n.Condition), conditions)
		if slices.ContainsFunc(all, isNeverTrue) {
			return &logical.Values{Columns: logical.Unique(n.Output())}
		}
		staying, moving := split(all, logical.TiedToItsRows)
		return logical.Where(r.pushDown(n.Input, moving), staying)
	case *logical.Project:
		return r.pushThroughProject(n, conditions)
	case *logical.Join:
		return r.pushIntoJoin(n, conditions)
	case *logical.SetOperation:
		for i, input := range n.Inputs {
			n.Inputs[i] = r.pushIntoBranch(input, n.Columns, conditions)
		}
		return n
	}
	passing, ok := passingColumns(node)
	moving, staying := split(conditions, func(e expr.Expr) bool { return ok && logical.UsedBy(e).Within(passing) })
	for _, input := range logical.Inputs(node) {
		*input = r.pushDown(*input, moving)
	}
	return logical.Where(node, staying)
}

// passingColumns returns the columns by which a node's input may be filtered in
// place of its output, and whether it may be at all.
func passingColumns(node logical.Node) (logical.ColumnSet, bool) {
	switch n := node.(type) {
	case *logical.Sort:
		return logical.OutputSet(n.Input), true
	case *logical.Unnest:
		return logical.OutputSet(n.Input), true
	case *logical.Aggregate:
		return logical.SetOf(n.Keys...), len(n.Keys) > 0
	case *logical.Window:
		return logical.SetOf(n.PartitionBy...), true
	default:
		return nil, false
	}
}

func isNeverTrue(e expr.Expr) bool { return expr.IsBool(e, false) || expr.IsNullLiteral(e) }

func (r *rewriter) pushThroughProject(n *logical.Project, conditions []expr.Expr) logical.Node {
	var moving, staying []expr.Expr
	for _, condition := range conditions {
		inlined, ok := inline([]expr.Expr{condition}, n.Items)
		// Nothing that can fail overtakes a condition that may be its guard.
		if ok && !logical.TiedToItsRows(inlined[0]) && (len(staying) == 0 || !expr.CanFail(inlined[0])) {
			moving = append(moving, inlined[0])
		} else {
			staying = append(staying, condition)
		}
	}
	n.Input = r.pushDown(n.Input, moving)
	return logical.Where(n, staying)
}

func (r *rewriter) pushIntoBranch(branch logical.Node, columns []*expr.Column, conditions []expr.Expr) logical.Node {
	items := pairs(columns, branch.Output())
	own := make([]expr.Expr, len(conditions))
	for i, condition := range conditions {
		own[i] = substitute(condition, items)
	}
	return pin(r.pushDown(branch, own))
}

func (r *rewriter) pushIntoJoin(join *logical.Join, above []expr.Expr) logical.Node {
	tighten(join, above)
	leftColumns, rightColumns := logical.OutputSet(join.Left), logical.OutputSet(join.Right)
	within := func(columns logical.ColumnSet) func(expr.Expr) bool {
		return func(e expr.Expr) bool { return logical.UsedBy(e).Within(columns) && !logical.TiedToItsRows(e) }
	}
	var left, right []expr.Expr
	on := join.Conditions()
	if join.Kind == logical.InnerJoin || join.Kind == logical.SemiJoin {
		left, on = split(slices.Concat(on, above), within(leftColumns))
		left, above = append(left, impliedOn(leftColumns, on)...), nil
	} else if join.Kind != logical.FullJoin {
		left, above = split(above, within(leftColumns))
	}
	if join.Kind != logical.FullJoin {
		right, on = split(on, within(rightColumns))
		right = append(right, impliedOn(rightColumns, on)...)
		left, right = r.inferAcross(join, on, left, right)
	}
	join.Left, join.Right = r.pushDown(join.Left, left), r.pushDown(join.Right, right)
	join.SetConditions(on)
	return logical.Where(join, above)
}

// tighten stops an outer join from adding the rows of NULLs that the conditions
// above it would drop.
func tighten(join *logical.Join, above []expr.Expr) {
	dropsNulls := func(side logical.Node) bool {
		columns := logical.OutputSet(side)
		return slices.ContainsFunc(above, func(e expr.Expr) bool { return expr.RejectsNull(e, columns.Has) })
	}
	if join.Kind == logical.FullJoin {
		if dropsNulls(join.Left) {
			join.Kind = logical.LeftJoin
		} else if dropsNulls(join.Right) {
			join.Kind, join.Left, join.Right = logical.LeftJoin, join.Right, join.Left
		}
	}
	if join.Kind == logical.LeftJoin && dropsNulls(join.Right) {
		join.Kind = logical.InnerJoin
	}
}
