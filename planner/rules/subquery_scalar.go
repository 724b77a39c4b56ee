package rules

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// scalar attaches a subquery of one column and returns its value.
func (o *outer) scalar(plan logical.Node, how use) expr.Expr {
	column := plan.Output()[0]
	if !logical.AtMostOneRow(plan) {
		return o.countedScalar(plan, column, how)
	}
	rest, values := peel(plan)
	if total, ok := rest.(*logical.Aggregate); ok && len(total.Keys) == 0 && o.correlates(plan) {
		return o.total(total, values[0])
	}
	o.attachRow(plan)
	return column
}

// countedScalar counts the subquery's rows, since a second one is an error. The
// check waits until an outer row asks for the value, unless all of them will.
func (o *outer) countedScalar(plan logical.Node, column *expr.Column, how use) expr.Expr {
	count, first := o.aggregate(expr.Count), o.aggregate(expr.Min, column)
	total := &logical.Aggregate{Input: plan, Calls: []logical.AggregateCall{count, first}}
	value := o.call(expr.OpSingleRow, count.Column, first.Column)
	if how.guarded || len(logical.OuterColumns(plan)) > 0 {
		return o.total(total, value)
	}
	checked := o.columns.Define(column.Name, value)
	o.attachRow(&logical.Project{Input: total, Items: []logical.Item{checked}})
	return checked.Column
}

// attachRow attaches a tree that yields at most one row for each outer row.
func (o *outer) attachRow(plan logical.Node) {
	kind := logical.LeftJoin
	if logical.ExactlyOneRow(plan) {
		kind = logical.InnerJoin
	}
	o.attach(logical.NewJoin(kind, nil, plan, nil), nil)
}

// total attaches an aggregate without keys, and returns a value computed from
// it. Grouped by the outer columns, it has no row where its input has none, so
// the join is a left one and the value makes up for the missing COUNTs.
func (o *outer) total(total *logical.Aggregate, value expr.Expr) expr.Expr {
	if !o.correlates(total) {
		o.attachRow(total)
		return value
	}
	var results []logical.Item
	for _, call := range total.Calls {
		results = append(results, logical.Item{Column: call.Column, Value: o.orEmptyGroup(call.Column, call.Call)})
	}
	o.attach(logical.NewJoin(logical.LeftJoin, nil, total, nil), total)
	return substitute(value, results)
}
