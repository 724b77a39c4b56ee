package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// impliedOn returns what the ORs among some conditions demand of one side of a
// join alone: (a1 AND b1) OR (a2 AND b2) implies a1 OR a2.
func impliedOn(side logical.ColumnSet, conditions []expr.Expr) []expr.Expr {
	var implied []expr.Expr
	for _, condition := range conditions {
		if or, ok := expr.AsCall(condition, expr.OpOr); ok {
			implied = append(implied, impliedByArms(side, or.Args)...)
		}
	}
	return implied
}

func impliedByArms(side logical.ColumnSet, arms []expr.Expr) []expr.Expr {
	parts := make([]expr.Expr, len(arms))
	for i, arm := range arms {
		own, _ := split(expr.Conjuncts(arm), func(e expr.Expr) bool {
			used := logical.UsedBy(e)
			return used.Meets(side) && used.Within(side) && !expr.CanFail(e) && !expr.Volatile(e)
		})
		if len(own) == 0 {
			return nil
		}
		parts[i] = expr.And(own...)
	}
	return []expr.Expr{factor(parts)}
}

// inferAcross extends the conditions bound for each side of a join: given
// "a = b", what is known of a holds for every b that matches. Nothing is
// inferred for a side whose unmatched rows are kept.
func (r *rewriter) inferAcross(join *logical.Join, on, left, right []expr.Expr) (_, _ []expr.Expr) {
	if len(on) == 0 {
		return left, right
	}
	leftColumns := logical.OutputSet(join.Left)
	knownLeft, knownRight := known(join.Left, slices.Clip(left)), known(join.Right, slices.Clip(right))
	for _, condition := range on {
		equality, ok := logical.EqualityOf(condition, leftColumns)
		if !ok || equality.NullsMatch {
			continue
		}
		a, aOK := logical.Unwiden(equality.Inside).(*expr.Column)
		b, bOK := logical.Unwiden(equality.Outside).(*expr.Column)
		if !aOK || !bOK {
			continue
		}
		right = append(right, r.transfer(knownLeft, a, b, knownRight)...)
		if join.Kind == logical.InnerJoin || join.Kind == logical.SemiJoin {
			left = append(left, r.transfer(knownRight, b, a, knownLeft)...)
		}
	}
	return left, right
}

// transfer restates for one column the comparisons of another with constants,
// leaving out what is known already.
func (r *rewriter) transfer(facts []expr.Expr, from, to *expr.Column, already []expr.Expr) []expr.Expr {
	var inferred []expr.Expr
	for _, fact := range facts {
		c, ok := logical.ComparisonOf(fact)
		if !ok || c.Column.ID != from.ID || len(c.Values) == 0 {
			continue
		}
		restated := expr.Fold(r.call(c.Op, append([]expr.Expr{to}, c.Values...)...))
		if !includes(already, restated) {
			inferred = append(inferred, restated)
		}
	}
	return inferred
}

// known appends conditions that hold for all of a tree's rows, NULLs aside.
func known(node logical.Node, facts []expr.Expr) []expr.Expr {
	switch n := node.(type) {
	case *logical.Filter:
		return known(n.Input, append(facts, expr.Conjuncts(n.Condition)...))
	case *logical.Join:
		switch n.Kind {
		case logical.InnerJoin:
			return known(n.Left, known(n.Right, append(facts, n.Conditions()...)))
		case logical.FullJoin:
			return facts
		default:
			return known(n.Left, facts)
		}
	case *logical.Values:
		if len(n.Rows) == 1 {
			for i, value := range n.Rows[0] {
				facts = withConstant(facts, n.Columns[i], value)
			}
		}
		return facts
	case *logical.Project:
		for _, item := range n.Items {
			facts = withConstant(facts, item.Column, item.Value)
		}
		return known(n.Input, facts)
	case *logical.Aggregate, *logical.Sort, *logical.Limit, *logical.Window:
		return known(*logical.Inputs(n)[0], facts)
	default:
		return facts
	}
}

func withConstant(facts []expr.Expr, column *expr.Column, value expr.Expr) []expr.Expr {
	if !expr.IsConstant(value) {
		return facts
	}
	return append(facts, logical.Equate(column, value))
}
