package rules

import (
	"maps"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// removeSubqueries joins each subquery in a node's expressions to the node's
// input, and has the expression read the join's columns instead.
func removeSubqueries(r *rewriter, node logical.Node) logical.Node {
	join, isJoin := node.(*logical.Join)
	switch {
	case isJoin && join.Lateral:
		return r.removeLateral(join)
	case !slices.ContainsFunc(logical.Expressions(node), func(place *expr.Expr) bool { return hasSubquery(*place) }):
		return node
	case isJoin:
		return r.removeFromJoin(join)
	}
	switch n := node.(type) {
	case *logical.Filter:
		return r.filterBySubqueries(n.Input, expr.Conjuncts(n.Condition))
	case *logical.Values:
		return r.removeFromValues(n)
	case *logical.Limit:
		r.refuse("a subquery in LIMIT or OFFSET")
		return n
	}
	input := logical.Inputs(node)[0]
	outer := r.newOuter(*input)
	for _, place := range logical.Expressions(node) {
		*place = outer.resolve(*place, use{})
	}
	*input = outer.node
	return node
}

func hasSubquery(e expr.Expr) bool {
	return expr.Contains(e, func(e expr.Expr) bool {
		_, ok := e.(*expr.Subquery)
		return ok
	})
}

func (r *rewriter) filterBySubqueries(input logical.Node, conditions []expr.Expr) logical.Node {
	nested, plain := split(conditions, hasSubquery)
	if len(nested) == 0 {
		return logical.Where(input, plain)
	}
	outer := r.newOuter(logical.Where(input, plain))
	var rest []expr.Expr
	for _, condition := range nested {
		rest = append(rest, outer.require(condition)...)
	}
	return logical.Where(outer.node, rest)
}

// removeLateral treats the right side as a subquery that yields rows.
// The lists of a row's own need no join: they are unnested where the row lies.
func (r *rewriter) removeLateral(join *logical.Join) logical.Node {
	if lists, ok := join.Right.(*logical.Unnest); ok && join.Kind == logical.InnerJoin && isOneRow(lists.Input) {
		return r.filterBySubqueries(&logical.Unnest{Input: join.Left, Lists: lists.Lists, Columns: lists.Columns}, join.Conditions())
	}
	nested, plain := split(join.Conditions(), hasSubquery)
	outer := r.newOuter(join.Left)
	outer.attach(logical.NewJoin(join.Kind, nil, r.filterBySubqueries(join.Right, nested), plain), nil)
	return outer.node
}

func isOneRow(node logical.Node) bool {
	values, ok := node.(*logical.Values)
	return ok && len(values.Rows) == 1 && len(values.Columns) == 0
}

// removeFromJoin attaches each subquery of an outer join's condition to the one
// side that it reads. If one reads both, the right side becomes lateral.
func (r *rewriter) removeFromJoin(join *logical.Join) logical.Node {
	if join.Kind == logical.InnerJoin {
		return r.filterBySubqueries(logical.NewJoin(join.Kind, join.Left, join.Right, nil), join.Conditions())
	}
	leftColumns, rightColumns := logical.OutputSet(join.Left), logical.OutputSet(join.Right)
	straddles := expr.Contains(join.On, func(e expr.Expr) bool {
		subquery, ok := e.(*expr.Subquery)
		return ok && logical.UsedBy(subquery).Meets(leftColumns) && logical.UsedBy(subquery).Meets(rightColumns)
	})
	switch {
	case straddles && join.Kind == logical.FullJoin:
		return r.splitFullJoin(join)
	case straddles:
		return r.removeLateral(join)
	}
	left, right := r.newOuter(join.Left), r.newOuter(join.Right)
	join.On = mapSubqueries(join.On, use{}, func(subquery *expr.Subquery, how use) expr.Expr {
		if logical.UsedBy(subquery).Meets(leftColumns) {
			return left.resolve(subquery, how)
		}
		return right.resolve(subquery, how)
	})
	join.Left, join.Right = left.node, right.node
	return join
}

// splitFullJoin makes it a left join, together with the right rows that the opposite left join finds no match for.
func (r *rewriter) splitFullJoin(join *logical.Join) logical.Node {
	columns := logical.Unique(join.Output())
	copied := func() (left, right logical.Node, on []expr.Expr, yielded []*expr.Column) {
		left, fresh := r.fork(&join.Left)
		right, freshRight := r.fork(&join.Right)
		maps.Copy(fresh, freshRight)
		return left, right, expr.Conjuncts(fresh.Expr(join.On)), fresh.Columns(columns)
	}
	left, right, on, yielded := copied()
	withLeft := only(r.removeLateral(logical.NewJoin(logical.LeftJoin, left, right, on)), yielded)

	left, right, on, yielded = copied()
	matched := r.columns.Define("matched", expr.Bool(true))
	opposite := r.removeLateral(logical.NewJoin(logical.LeftJoin, right, extend(left, matched), on))
	return unionAll(columns, withLeft, only(logical.Where(opposite, []expr.Expr{r.call(expr.OpIsNull, matched.Column)}), yielded))
}

// removeFromValues gives each row a SELECT of its own.
func (r *rewriter) removeFromValues(values *logical.Values) logical.Node {
	var selects []logical.Node
	for _, row := range values.Rows {
		project := &logical.Project{Input: logical.OneRow()}
		for i, value := range row {
			project.Items = append(project.Items, logical.Item{Column: r.columns.Like(values.Columns[i]), Value: value})
		}
		selects = append(selects, removeSubqueries(r, project))
	}
	return unionAll(values.Columns, selects...)
}

// use is how an expression's value is used.
type use struct {
	// asCondition is set where NULL has the effect of FALSE.
	asCondition bool
	// guarded is set where a CASE or the like may skip the expression.
	guarded bool
}

// mapSubqueries replaces the outermost subqueries of an expression.
func mapSubqueries(e expr.Expr, how use, replace func(*expr.Subquery, use) expr.Expr) expr.Expr {
	switch e := e.(type) {
	case *expr.Subquery:
		return replace(e, how)
	case *expr.Call:
		connects := e.Op == expr.OpAnd || e.Op == expr.OpOr
		how.asCondition = how.asCondition && connects
		how.guarded = how.guarded || connects || e.Op == expr.OpCase || e.Op == expr.OpCoalesce
		call := &expr.Call{Op: e.Op, Typ: e.Typ, Args: make([]expr.Expr, len(e.Args))}
		for i, arg := range e.Args {
			call.Args[i] = mapSubqueries(arg, how, replace)
		}
		return call
	default:
		return e
	}
}

// resolve returns an expression with its subqueries attached and replaced.
func (o *outer) resolve(e expr.Expr, how use) expr.Expr {
	return mapSubqueries(e, how, func(subquery *expr.Subquery, how use) expr.Expr {
		if value, ok := o.resolved[subquery]; ok {
			return value
		}
		var value expr.Expr
		if subquery.Kind == expr.SubqueryScalar {
			value = o.scalar(o.planOf(subquery), how)
		} else {
			value = o.test(o.searchOf(subquery), how)
		}
		if !how.asCondition || subquery.Kind != expr.SubqueryAny {
			o.resolved[subquery] = value
		}
		return value
	})
}

// planOf returns a private copy of a subquery's tree, free of subqueries itself.
// Expressions share nodes, so the same tree may be met again.
func (o *outer) planOf(subquery *expr.Subquery) logical.Node {
	plan, _ := o.clone(logical.PlanOf(subquery))
	return o.lower(plan)
}

// peel strips the Projects and Sorts off the top of a tree, and returns its
// output as expressions over what is left.
func peel(n logical.Node) (logical.Node, []expr.Expr) {
	values := asExpressions(n.Output())
	for {
		switch top := n.(type) {
		case *logical.Sort:
			n = top.Input
		case *logical.Project:
			inlined, ok := inline(values, top.Items)
			if !ok {
				return n, values
			}
			n, values = top.Input, inlined
		default:
			return n, values
		}
	}
}

// maxInlinedGrowth is how many nodes inlining may add to an expression. Without
// a bound, a stack of Projects that each read a column twice doubles it each time.
const maxInlinedGrowth = 256

// inline rewrites expressions over a Project's output into ones over its input,
// unless that would repeat a volatile call or make them much larger.
func inline(expressions []expr.Expr, items []logical.Item) ([]expr.Expr, bool) {
	inlined := make([]expr.Expr, len(expressions))
	for i, e := range expressions {
		inlined[i] = substitute(e, items)
		grown := sizeOf(inlined[i])
		if expr.Volatile(inlined[i]) || grown > max(sizeOf(e), maxInlinedGrowth) {
			return nil, false
		}
	}
	return inlined, true
}

func sizeOf(e expr.Expr) int {
	size := 0
	expr.Walk(e, func(expr.Expr) bool {
		size++
		return true
	})
	return size
}
