package bind

import (
	"slices"

	"github.com/pingcap/tidb/pkg/parser/ast"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/schema"
)

// isPlain reports a call with nothing but arguments.
func isPlain(call *dialect.Call) bool {
	return !call.Star && !call.Distinct && call.OrderBy == nil && call.Filter == nil && call.Over == nil
}

func isScalar(name string) bool {
	return !expr.IsAggregate(name) && !expr.AggregateFunc(name).IsWindowOnly()
}

func (b *binder) call(call *dialect.Call, s *scope) (expr.Expr, error) {
	name := schema.Fold(call.Name.Text)
	switch aggregate, window := expr.IsAggregate(name), expr.AggregateFunc(name).IsWindowOnly(); {
	case call.Over != nil && (aggregate || window):
		return b.windowCall(call, s)
	case aggregate:
		return b.aggregateCall(call, s)
	case window:
		return nil, schema.Errorf(schema.CodeSyntax, "%s needs an OVER clause", name)
	case name == "GROUPING" && isPlain(call):
		return b.groupingBits(call, s)
	case name == "VALUES" && isPlain(call):
		return b.incomingValue(call, s)
	}
	if !isPlain(call) {
		return nil, schema.Errorf(schema.CodeUnknownFunction, "%s is not an aggregate, so it takes no *, DISTINCT, ORDER BY, FILTER or OVER%s",
			name, schema.Suggest(name, slices.DeleteFunc(expr.FunctionNames(), isScalar)))
	}
	return b.function(name, call.Args, s)
}

func (b *binder) function(name string, arguments []ast.ExprNode, s *scope) (expr.Expr, error) {
	args, err := b.expressions(arguments, s)
	if err != nil {
		return nil, err
	}
	if registered := b.namespace.Functions[name]; registered != nil {
		return expr.Registered(registered, args...)
	}
	return expr.Function(name, args...)
}

// aggregateCall binds an aggregate, which belongs to the innermost block whose columns it reads.
func (b *binder) aggregateCall(call *dialect.Call, s *scope) (expr.Expr, error) {
	owner, aggregate, err := b.aggregateAndOwner(call, s)
	if err == nil && owner != s {
		return b.aggregateCall(call, owner)
	}
	g := s.grouping
	switch {
	case err != nil:
		return nil, err
	case g == nil:
		return nil, schema.Errorf(schema.CodeGrouping, "an aggregate cannot stand in %s", s.clause)
	}
	if i := slices.IndexFunc(g.calls, func(known logical.AggregateCall) bool { return known.Call.Equal(aggregate) }); i >= 0 {
		return g.calls[i].Column, nil
	}
	column := b.columns.New(call.Name.Text, aggregate.Typ)
	g.calls = append(g.calls, logical.AggregateCall{Column: column, Call: aggregate})
	return column, checkCalls(len(g.calls))
}

func checkCalls(count int) error {
	if count > schema.MaxClauseItems {
		return schema.Errorf(schema.CodeLimit, "the limit on a query's aggregates, and on its window functions, is %d", schema.MaxClauseItems)
	}
	return nil
}

// aggregateAndOwner binds an aggregate in a scope, and sees where its names were resolved.
func (b *binder) aggregateAndOwner(call *dialect.Call, s *scope) (*scope, *expr.Aggregate, error) {
	type tally struct{ references, loose int }
	var before []tally
	for level := s; level != nil; level = level.outer {
		before = append(before, tally{references: level.references})
		if level.grouping != nil {
			before[len(before)-1].loose = len(level.grouping.loose)
		}
	}
	restore := s.under(rules{clause: "another aggregate"})
	aggregate, err := b.aggregateOf(call, s)
	restore()
	for level := s; level != nil; level, before = level.outer, before[1:] {
		if level.references == before[0].references {
			continue
		}
		if level.grouping != nil { // Inside its own aggregate a block's column need not be a key.
			level.grouping.loose = level.grouping.loose[:before[0].loose]
		}
		return level, aggregate, err
	}
	return s, aggregate, err
}

// aggregateOf binds what is written inside an aggregate or window function, and its FILTER.
func (b *binder) aggregateOf(call *dialect.Call, s *scope) (*expr.Aggregate, error) {
	name := schema.Fold(call.Name.Text)
	if name == "COUNT" && len(call.Args) == 0 && !call.Star || call.Star && (name != "COUNT" || call.Distinct) {
		return nil, schema.Errorf(schema.CodeSyntax, "only COUNT(*) counts rows; other aggregates take an expression")
	}
	args, err := b.expressions(call.Args, s)
	if err != nil {
		return nil, err
	}
	aggregate, err := expr.NewAggregate(name, args...)
	if err != nil {
		return nil, err
	}
	aggregate.Distinct = call.Distinct
	order, err := b.sortKeys(call.OrderBy, s)
	for _, key := range order {
		aggregate.OrderBy = append(aggregate.OrderBy, expr.SortKey{Value: key.value, Descending: key.descending, NullsLast: key.nullsLast})
	}
	if err == nil && call.Filter != nil {
		aggregate.Filter, err = b.condition(call.Filter, s)
	}
	return aggregate, err
}
