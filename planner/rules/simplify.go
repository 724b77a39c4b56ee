package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// foldConstants computes the parts of expressions that need no row. A part that
// fails is left alone, to fail only if a row reaches it.
func foldConstants(_ *rewriter, n logical.Node) logical.Node {
	for _, place := range logical.Expressions(n) {
		*place = expr.Fold(*place)
	}
	return n
}

// inlineRenames has everything read a column itself rather than a copy under
// another id, so that other rules see that the two are the same.
func inlineRenames(_ *rewriter, root logical.Node) logical.Node {
	originals := logical.Renaming{}
	return logical.Transform(root, func(node logical.Node) logical.Node {
		originals.Apply(node)
		switch n := node.(type) {
		case *logical.Aggregate:
			n.Keys = logical.Unique(n.Keys)
		case *logical.Project:
			for i, item := range n.Items {
				if original, ok := item.Value.(*expr.Column); ok && original.Typ == item.Column.Typ && !item.PassesOn() {
					originals[item.Column.ID], n.Items[i].Column = original, original
				}
			}
		}
		return node
	})
}

// factorConditions takes what all arms of an OR share out of it, which bares
// comparisons to joins and indexes. That holds in three-valued logic too.
func factorConditions(_ *rewriter, n logical.Node) logical.Node {
	for _, place := range logical.Expressions(n) {
		*place = expr.Rewrite(*place, func(e expr.Expr) expr.Expr {
			if or, ok := expr.AsCall(e, expr.OpOr); ok {
				return factor(or.Args)
			}
			return e
		})
	}
	return n
}

// factor turns (a AND b) OR (a AND c) into a AND (b OR c). What can fail stays
// behind whatever guards it.
func factor(arms []expr.Expr) expr.Expr {
	common := slices.DeleteFunc(expr.Conjuncts(arms[0]), func(conjunct expr.Expr) bool {
		return expr.Volatile(conjunct) || expr.CanFail(conjunct) ||
			slices.ContainsFunc(arms[1:], func(arm expr.Expr) bool { return !includes(expr.Conjuncts(arm), conjunct) })
	})
	if len(common) == 0 {
		return expr.Or(arms...)
	}
	rests := make([]expr.Expr, len(arms))
	for i, arm := range arms {
		_, rest := split(expr.Conjuncts(arm), func(conjunct expr.Expr) bool { return includes(common, conjunct) })
		if len(rest) == 0 {
			return expr.And(common...)
		}
		rests[i] = expr.And(rest...)
	}
	return expr.And(append(common, expr.Or(rests...))...)
}

func includes(list []expr.Expr, e expr.Expr) bool {
	return slices.ContainsFunc(list, func(other expr.Expr) bool { return expr.Equal(other, e) })
}

// dropUnseenSorts removes the sorts whose order reaches neither the result nor a
// Limit.
func dropUnseenSorts(_ *rewriter, root logical.Node) logical.Node {
	return dropSorts(root, true)
}

func dropSorts(node logical.Node, seen bool) logical.Node {
	switch n := node.(type) {
	case *logical.Sort:
		if !seen {
			return dropSorts(n.Input, false)
		}
		seen = false
	case *logical.Limit:
		seen = true
	case *logical.Project, *logical.Filter:
	default:
		seen = false
	}
	for _, input := range logical.Inputs(node) {
		*input = dropSorts(*input, seen)
	}
	return node
}

// dropNeedlessDistinct removes a DISTINCT over rows that already differ.
func dropNeedlessDistinct(_ *rewriter, node logical.Node) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if ok && len(n.Calls) == 0 && len(n.Keys) > 0 && logical.UniqueBy(n.Input, logical.SetOf(n.Keys...)) {
		return only(n.Input, n.Keys)
	}
	return node
}

// limitBeforeProject computes only the rows that a Limit keeps, and brings the
// Limit next to its Sort.
func limitBeforeProject(r *rewriter, node logical.Node) logical.Node {
	limit, ok := node.(*logical.Limit)
	if !ok {
		return node
	}
	project, ok := limit.Input.(*logical.Project)
	if !ok {
		return node
	}
	limit.Input = project.Input
	project.Input = limitBeforeProject(r, limit)
	return project
}

// joinListToKey turns "column IN list" over a table into a semi join with the
// list's elements, if the column starts an index: the rows can then be looked
// up. An element's NULL matches nothing in either form.
func joinListToKey(r *rewriter, node logical.Node) logical.Node {
	filter, ok := node.(*logical.Filter)
	if !ok {
		return node
	}
	scan, ok := filter.Input.(*logical.Scan)
	if !ok {
		return node
	}
	conditions := expr.Conjuncts(filter.Condition)
	for i, condition := range conditions {
		in, ok := expr.AsCall(condition, expr.OpInList)
		if !ok {
			continue
		}
		column, ok := in.Args[0].(*expr.Column)
		if !ok || !scan.Seeks(column) || !logical.SeeksInList(in, column) {
			continue
		}
		element := r.columns.New("element", elementType(column.Typ.Kind))
		elements := &logical.Unnest{Input: logical.OneRow(), Lists: []expr.Expr{in.Args[1]}, Columns: []*expr.Column{element}}
		rows := logical.Where(scan, slices.Concat(conditions[:i], conditions[i+1:]))
		return logical.NewJoin(logical.SemiJoin, rows, elements, []expr.Expr{r.call(expr.OpEqual, column, element)})
	}
	return node
}

// elementType is the type that holds, unrounded and uncut, whatever may be compared with a kind.
func elementType(kind schema.Kind) schema.Type {
	if kind.IsExact() {
		kind = schema.Decimal
	}
	return schema.TypeOf(kind)
}
