package logical

import "github.com/troupe-db/troupe/planner/expr"

// Walk visits a node and those below it, parents first. It enters neither
// subqueries nor shared sources.
func Walk(n Node, visit func(Node)) {
	visit(n)
	for _, input := range Inputs(n) {
		Walk(*input, visit)
	}
}

// Transform replaces each node of a tree, inputs first, with what replace
// returns for it.
func Transform(n Node, replace func(Node) Node) Node {
	for _, input := range Inputs(n) {
		*input = Transform(*input, replace)
	}
	return replace(n)
}

// WalkExpressions visits every term of a query, and of its sources and subqueries.
func (q *Query) WalkExpressions(visit func(expr.Expr)) {
	for _, tree := range q.Trees() {
		walkExpressions(tree.Root, visit)
	}
}

func walkExpressions(root Node, visit func(expr.Expr)) {
	Walk(root, func(n Node) {
		for _, place := range Expressions(n) {
			expr.Walk(*place, func(e expr.Expr) bool {
				if subquery, ok := e.(*expr.Subquery); ok {
					walkExpressions(PlanOf(subquery), visit)
				}
				visit(e)
				return true
			})
		}
	})
}

// Uses returns the columns that a node itself reads.
func Uses(n Node) ColumnSet {
	var set ColumnSet
	eachUse(n, func(column *expr.Column) { set.Add(column) })
	return set
}

// OuterColumns returns the columns that a tree reads and does not define.
func OuterColumns(n Node) []*expr.Column {
	var defined ColumnSet
	Walk(n, func(n Node) {
		for _, place := range definitions(n) {
			defined.Add(*place)
		}
	})
	var outer []*expr.Column
	Walk(n, func(n Node) {
		eachUse(n, func(column *expr.Column) {
			if !defined.Has(column.ID) {
				defined.Add(column)
				outer = append(outer, column)
			}
		})
	})
	return outer
}

func eachUse(n Node, visit func(*expr.Column)) {
	for _, place := range keys(n) {
		visit(*place)
	}
	for _, place := range Expressions(n) {
		eachColumn(*place, visit)
	}
}

// eachColumn visits the columns that an expression reads, which include the
// outer columns of its subqueries.
func eachColumn(e expr.Expr, visit func(*expr.Column)) {
	expr.Walk(e, func(e expr.Expr) bool {
		switch e := e.(type) {
		case *expr.Column:
			visit(e)
		case *expr.Subquery:
			for _, column := range OuterColumns(PlanOf(e)) {
				visit(column)
			}
		}
		return true
	})
}

// PlanOf returns the tree of a subquery.
func PlanOf(subquery *expr.Subquery) Node {
	plan, _ := subquery.Plan.(Node)
	return plan
}
