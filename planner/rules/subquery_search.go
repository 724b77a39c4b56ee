package rules

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// search is an EXISTS or ANY subquery: it looks for a row that matches.
type search struct {
	rows logical.Node
	// match compares the operands with a row; for EXISTS it is just TRUE.
	match expr.Expr
	// canBeNull is whether match can be, which makes a failed search NULL too.
	canBeNull bool
	// For the common "x IN (SELECT y ...)" with no outer columns: x and y.
	operand, value expr.Expr
}

func (o *outer) searchOf(subquery *expr.Subquery) search {
	rows, values := peel(o.planOf(subquery))
	s := search{rows: rows, match: expr.Bool(true)}
	if subquery.Kind == expr.SubqueryExists {
		return s
	}
	operands := make([]expr.Expr, len(values))
	comparisons := make([]expr.Expr, len(values))
	for i, value := range values {
		operands[i] = o.settle(o.resolve(subquery.Operands[i], use{}))
		comparisons[i] = o.call(subquery.Compare, operands[i], value)
		s.canBeNull = s.canBeNull || !logical.NeverNull(o.node, operands[i]) || !logical.NeverNull(rows, value)
	}
	switch {
	case len(values) == 1 || subquery.Compare == expr.OpEqual:
		s.match = expr.And(comparisons...)
	case subquery.Compare == expr.OpNotEqual:
		s.match = expr.Or(comparisons...)
	default:
		o.refuse("ordering a row against a subquery")
	}
	closed := len(logical.OuterColumns(rows)) == 0 && logical.UsedBy(values...).Within(logical.OutputSet(rows))
	if closed && len(values) == 1 && subquery.Compare == expr.OpEqual {
		s.operand, s.value = operands[0], values[0]
	}
	return s
}

// settle computes a volatile operand once for each outer row.
func (o *outer) settle(operand expr.Expr) expr.Expr {
	if !expr.Volatile(operand) {
		return operand
	}
	item := o.columns.Define(operand.String(), operand)
	o.node = extend(o.node, item)
	return item.Column
}

// require keeps the outer rows for which a condition is true, as far as a semi
// or anti join can, and returns what a filter must still check.
func (o *outer) require(condition expr.Expr) []expr.Expr {
	inner, negated := condition, false
	for {
		not, ok := expr.AsCall(inner, expr.OpNot)
		if !ok {
			break
		}
		inner, negated = not.Args[0], !negated
	}
	subquery, ok := inner.(*expr.Subquery)
	if !ok || subquery.Kind == expr.SubqueryScalar {
		return []expr.Expr{o.resolve(condition, use{asCondition: true})}
	}
	s := o.searchOf(subquery)
	var rest []expr.Expr
	kind := logical.AntiJoin
	switch {
	case !negated:
		kind = logical.SemiJoin
	case s.canBeNull && s.operand != nil:
		rest = append(rest, expr.Not(o.meetsNull(&s)))
	case s.canBeNull:
		s.match = o.call(expr.OpCoalesce, s.match, expr.Bool(true))
	}
	o.attach(s.join(kind), nil)
	return rest
}

// test attaches a search and returns its outcome: TRUE, FALSE or NULL.
func (o *outer) test(s search, how use) expr.Expr {
	switch {
	case !s.canBeNull || how.asCondition:
		return o.mark(s)
	case s.operand != nil:
		unknown := expr.And(o.meetsNull(&s), expr.Null(s.match.Type()))
		return expr.Or(o.mark(s), unknown)
	default:
		return o.bestMatch(s)
	}
}

func (s search) join(kind logical.JoinKind) *logical.Join {
	return logical.NewJoin(kind, nil, s.rows, expr.Conjuncts(s.match))
}

func (o *outer) mark(s search) expr.Expr {
	join := s.join(logical.MarkJoin)
	join.Mark = o.columns.New("found", s.match.Type())
	o.attach(join, nil)
	return join.Mark
}

// meetsNull says whether "x IN (SELECT y ...)" compares a NULL with anything.
// Two counts over the rows decide that, and leave the search itself a hash join.
func (o *outer) meetsNull(s *search) expr.Expr {
	rows, renaming := o.fork(&s.rows)
	all, known := o.aggregate(expr.Count), o.aggregate(expr.Count, renaming.Expr(s.value))
	o.attachRow(&logical.Aggregate{Input: rows, Calls: []logical.AggregateCall{all, known}})
	return expr.Or(
		o.call(expr.OpGreater, all.Column, known.Column),
		expr.And(o.call(expr.OpGreater, all.Column, number(0)), expr.IsNull(s.operand)))
}

// bestMatch is the general case: it ranks every comparison FALSE, NULL or TRUE,
// and takes the best.
func (o *outer) bestMatch(s search) expr.Expr {
	const miss, unknown, hit = 0, 1, 2
	rank := o.call(expr.OpCase, s.match, number(hit), expr.IsNull(s.match), number(unknown), number(miss))
	best := o.aggregate(expr.Max, rank)
	o.total(&logical.Aggregate{Input: s.rows, Calls: []logical.AggregateCall{best}}, best.Column)
	return o.call(expr.OpCase,
		o.call(expr.OpEqual, best.Column, number(hit)), expr.Bool(true),
		o.call(expr.OpEqual, best.Column, number(unknown)), expr.Null(s.match.Type()),
		expr.Bool(false))
}
