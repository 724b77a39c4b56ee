package oql

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// block is a query block on its way through its clauses. Its expressions read the output of node.
type block struct {
	rows
	order []ordering
}

// ordering is one key of ORDER BY.
type ordering struct {
	value
	descending bool
}

func (b *binder) query(query *syntax.Select) rows {
	if b.indexed != nil {
		b.fail(schema.CodeBadDefinition, "an index cannot hold a query")
	}
	b.scope = &scope{outer: b.scope}
	defer func() { b.scope = b.scope.outer }()
	input := b.from(query.From)
	if query.Where != nil {
		input = &logical.Filter{Input: input, Condition: b.filter(query.Where)}
	}
	var keys []value
	for _, key := range query.GroupBy {
		keys = append(keys, b.value(labelled(query, key)))
	}
	var calls []logical.AggregateCall
	b.scope.aggregates = &calls
	q := &block{rows: b.projection(query)}
	for _, key := range query.OrderBy {
		if key.Kind == syntax.Literal {
			b.fail(schema.CodeSyntax, "ORDER BY takes an expression or a label, not a position")
		}
		q.order = append(q.order, ordering{b.value(labelled(query, key.Node)), key.Descending})
	}
	having := expr.Bool(true)
	if query.Having != nil {
		having = b.filter(query.Having)
	}
	if q.node = input; len(keys)+len(calls) > 0 || query.Having != nil {
		b.group(q, keys, calls, having)
	}
	b.finish(q, query.Distinct)
	if query.Limit != nil {
		q.node = &logical.Limit{Input: q.node, Count: b.limit(query.Limit)}
	}
	return q.rows
}

// labelled is the projection that a node names by its label, or else the node.
func labelled(query *syntax.Select, node *syntax.Node) *syntax.Node {
	for _, projection := range query.Projections {
		if node.Kind == syntax.Name && projection.Label == node.Name {
			return projection.Node
		}
	}
	return node
}

// projection gives a lone item as it is, and several as a struct.
func (b *binder) projection(query *syntax.Select) rows {
	var fields []field
	for _, projection := range query.Projections {
		fields = append(fields, field{name: cmp.Or(projection.Label, nameOf(projection.Node)), value: b.value(projection.Node)})
	}
	if query.Projections == nil {
		for _, it := range b.scope.iterators {
			fields = append(fields, field{name: cmp.Or(it.variable, it.name), value: it.element})
		}
	}
	if len(fields) == 1 && (query.Projections == nil || query.Projections[0].Label == "") {
		return rows{element: fields[0].value, name: fields[0].name}
	}
	taken := map[string]bool{"": true}
	for i := range fields {
		for f := &fields[i]; taken[f.name]; {
			f.name = fmt.Sprint(cmp.Or(f.name, "field"), "_", i+1)
		}
		taken[fields[i].name] = true
	}
	return rows{element: b.structOf(fields)}
}

// nameOf is the last name in a path, or "".
func nameOf(node *syntax.Node) string {
	switch node.Kind {
	case syntax.Name, syntax.Attribute, syntax.Function:
		return node.Name
	case syntax.Method:
		attribute, _ := expr.GetterAttribute(node.Name)
		return attribute
	default:
		return ""
	}
}

// finish computes the block's results as columns, without repeats if asked, and in order.
func (b *binder) finish(q *block, distinct bool) {
	g := b.newGrouping(q.node)
	computed := func(e expr.Expr, descending bool) *expr.Column {
		if distinct {
			return g.first(g.define(e), descending)
		}
		return g.define(e)
	}
	carry := func(part value) value {
		part.Expr = computed(part.Expr, false)
		return part
	}
	if distinct {
		q.element = b.mapParts(q.element, g.key, carry)
	} else {
		q.element = b.mapParts(q.element, carry, carry)
	}
	var order []logical.SortKey
	for _, key := range q.order {
		column := computed(b.sortKey(key.value), key.descending)
		order = append(order, logical.SortKey{Column: column, Descending: key.descending, NullsLast: key.descending})
	}
	if q.node = g.input; distinct {
		q.node = g.aggregate()
	}
	if order != nil {
		q.node = &logical.Sort{Input: q.node, Keys: order}
	}
}

// sortKey puts NULL first, then UNDEFINED, then the values.
func (b *binder) sortKey(v value) expr.Expr {
	switch {
	case !v.isDynamic():
		return v.Expr
	case v.absent != meansUndefined:
		return b.key(v)
	}
	place := schema.BytesValue(schema.Binary, schema.AppendDocumentKey(nil, schema.Undefined()))
	return b.call(expr.OpCoalesce, b.key(v), expr.Constant(place))
}

func (b *binder) limit(node *syntax.Node) expr.Expr {
	defer b.enter(node)()
	count := b.value(node)
	if !count.kind().IsInteger() || !expr.IsConstant(count.Expr) {
		b.fail(schema.CodeTypeMismatch, "LIMIT takes a whole number or a parameter that is one")
	}
	return b.cast(count.Expr, schema.BigInt)
}

// grouping builds an Aggregate, and the Project that computes what it reads.
type grouping struct {
	*binder
	input *logical.Project
	keys  []*expr.Column
	calls []logical.AggregateCall
}

func (b *binder) newGrouping(input logical.Node) *grouping {
	return &grouping{binder: b, input: &logical.Project{Input: input}}
}

func (g *grouping) aggregate() logical.Node {
	return &logical.Aggregate{Input: g.input, Keys: logical.Unique(g.keys), Calls: g.calls}
}

// define returns the column of the Project that computes e.
func (g *grouping) define(e expr.Expr) *expr.Column {
	for _, item := range g.input.Items {
		if expr.Equal(item.Value, e) {
			return item.Column
		}
	}
	item := g.columns.Define("", e)
	g.input.Items = append(g.input.Items, item)
	return item.Column
}

// key groups by a value, and returns the group's. Dynamic values that are equal may be spelt differently, as 1 and 1.0.
func (g *grouping) key(v value) value {
	if !v.isDynamic() {
		column := g.define(v.Expr)
		g.keys, v.Expr = append(g.keys, column), column
		return v
	}
	g.keys = append(g.keys, g.define(g.binder.key(v)))
	v.Expr = g.first(g.define(v.Expr), false)
	return v
}

// first is the least or greatest value of a column in each group.
func (g *grouping) first(column *expr.Column, descending bool) *expr.Column {
	if slices.Contains(g.keys, column) {
		return column
	}
	call := logical.AggregateCall{Column: g.columns.Like(column), Call: &expr.Aggregate{Func: expr.Min, Args: []expr.Expr{column}, Typ: column.Typ}}
	if descending {
		call.Call.Func = expr.Max
	}
	g.calls = append(g.calls, call)
	return call.Column
}
