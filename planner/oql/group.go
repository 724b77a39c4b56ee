package oql

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// group aggregates a block's input, and restates its results and its order in terms of the groups.
func (b *binder) group(q *block, keys []value, calls []logical.AggregateCall, having expr.Expr) {
	g := b.newGrouping(q.node)
	var written, grouped []expr.Expr
	for _, key := range keys {
		b.mapParts(key, func(part value) value {
			written, grouped = append(written, part.Expr), append(grouped, g.key(part).Expr)
			return part
		}, nil)
	}
	for _, call := range calls {
		call.Call = call.Call.Map(func(arg expr.Expr) expr.Expr { return g.define(arg) })
		g.calls = append(g.calls, call)
	}
	var restate func(e expr.Expr) expr.Expr
	restate = func(e expr.Expr) expr.Expr {
		if i := slices.IndexFunc(written, func(key expr.Expr) bool { return expr.Equal(key, e) }); i >= 0 {
			return grouped[i]
		}
		return expr.MapChildren(e, restate)
	}
	checked := func(v value) value {
		v.Expr = restate(v.Expr)
		for _, column := range logical.UsedBy(v.Expr).Select(q.node.Output()) {
			if !logical.SetOf(g.keys...).Has(column.ID) {
				b.fail(schema.CodeGrouping, "%s must be in GROUP BY or inside an aggregate", column)
			}
		}
		return v
	}
	q.element = b.mapParts(q.element, checked, nil)
	for i := range q.order {
		q.order[i].value = b.mapParts(q.order[i].value, checked, nil)
	}
	q.node = logical.Where(g.aggregate(), expr.Conjuncts(checked(value{Expr: having}).Expr))
}

// aggregateCall binds COUNT, SUM, AVG, MIN or MAX, which all skip NULL and UNDEFINED.
func (b *binder) aggregateCall(function expr.AggregateFunc, node *syntax.Node) value {
	if b.scope == nil || b.scope.aggregates == nil {
		return b.fail(schema.CodeGrouping, "%s can stand only in a projection, HAVING or ORDER BY, and in no other aggregate", function)
	}
	calls := b.scope.aggregates
	b.scope.aggregates = nil
	defer func() { b.scope.aggregates = calls }()
	var args []expr.Expr
	for _, arg := range b.values(node.Args) {
		args = append(args, b.aggregated(function, arg))
	}
	call, err := expr.NewAggregate(function, args...)
	if err != nil {
		return orUndefined(b.check(nil, err))
	}
	call.Distinct = node.Distinct
	at := slices.IndexFunc(*calls, func(known logical.AggregateCall) bool { return known.Call.Equal(call) })
	if at < 0 {
		at, *calls = len(*calls), append(*calls, logical.AggregateCall{Column: b.columns.New(node.Name, call.Typ), Call: call})
	}
	if len(*calls) > schema.MaxClauseItems {
		return b.fail(schema.CodeLimit, "the limit on a query's aggregates is %d", schema.MaxClauseItems)
	}
	result := (*calls)[at].Column
	if function == expr.Count {
		return value{Expr: result}
	}
	if _, isSortable := expr.AsCall(args[0], expr.OpSortable); isSortable {
		return value{Expr: b.call(expr.OpFromSortable, result), absent: meansNull}
	}
	return value{Expr: result, absent: meansNull}
}

// aggregated is what a function is applied to in place of a value.
func (b *binder) aggregated(function expr.AggregateFunc, v value) expr.Expr {
	switch {
	case function == expr.Sum || function == expr.Avg:
		return b.narrowed(v, schema.Decimal, string(function))
	case !v.isDynamic():
		return v.Expr
	}
	present := b.ofClass(v, schema.ClassBoolean, schema.ClassObject)
	if function == expr.Count {
		return expr.KeyOf(present)
	}
	return b.call(expr.OpSortable, present)
}

// reduce is the subquery for one aggregate over all of a collection.
func (b *binder) reduce(source logical.Node, function expr.AggregateFunc, args ...expr.Expr) expr.Expr {
	call, err := expr.NewAggregate(function, args...)
	if err != nil {
		return b.check(nil, err)
	}
	plan := &logical.Aggregate{Input: source, Calls: []logical.AggregateCall{{Column: b.columns.New(string(function), call.Typ), Call: call}}}
	return &expr.Subquery{Kind: expr.SubqueryScalar, Plan: plan, Typ: call.Typ}
}

// list gathers a collection into one value.
func (b *binder) list(source rows) value {
	pieces := b.reduce(source.node, expr.GroupConcat, b.call(expr.OpListPiece, b.published(source.element)), text(""))
	return value{Expr: b.call(expr.OpFromPieces, pieces)}
}
