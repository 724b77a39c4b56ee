package bind

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// grouping collects a block's group keys and aggregates. The clauses above the
// grouping are first bound over the input's columns, as if there were none,
// since only an aggregate somewhere among them may reveal that there is one.
// Then they are lifted onto the keys.
type grouping struct {
	input map[expr.ColumnID]bool
	keys  []logical.Item
	calls []logical.AggregateCall
	// sets holds positions in keys, and is nil without ROLLUP and its kin.
	sets      [][]int
	setNumber *expr.Column

	// loose lists the input's columns that lift met outside every key.
	loose []*expr.Column
	// mentions says where each column was last named, for the error.
	mentions map[expr.ColumnID]reference
}

func (g *grouping) mention(value expr.Expr, ref reference) {
	if column, ok := value.(*expr.Column); ok {
		g.mentions[column.ID] = ref
	}
}

// keyOf returns the position of the key with a value, or -1.
func (g *grouping) keyOf(value expr.Expr) int {
	return slices.IndexFunc(g.keys, func(key logical.Item) bool { return expr.Equal(key.Value, value) })
}

// lift replaces the largest parts of an expression that are keys by the keys' columns.
func (g *grouping) lift(value expr.Expr) expr.Expr {
	if value == nil {
		return nil
	}
	// A constant is the same with or without the grouping, even where a set leaves it out.
	if _, constant := value.(*expr.Literal); !constant {
		if position := g.keyOf(value); position >= 0 {
			return g.keys[position].Column
		}
	}
	if column, ok := value.(*expr.Column); ok && g.input[column.ID] {
		g.loose = append(g.loose, column)
	}
	return expr.MapChildren(withoutDeadArguments(value), g.lift)
}

// withoutDeadArguments cuts a COALESCE behind a constant that is not NULL. What is never read need not be a key.
func withoutDeadArguments(value expr.Expr) expr.Expr {
	call, ok := expr.AsCall(value, expr.OpCoalesce)
	for i := 0; ok && i < len(call.Args)-1; i++ {
		if literal, constant := expr.Fold(call.Args[i]).(*expr.Literal); constant && !literal.Value.IsNull() {
			return &expr.Call{Op: call.Op, Args: call.Args[:i+1], Typ: call.Typ}
		}
	}
	return value
}

func (g *grouping) liftAll(values []expr.Expr) []expr.Expr {
	lifted := slices.Clone(values)
	for i, value := range values {
		lifted[i] = g.lift(value)
	}
	return lifted
}

// planGroups puts the aggregation and HAVING on the block's node, if it has any.
func (q *block) planGroups() error {
	g := &q.grouping
	if q.syntax.GroupBy == nil && q.having == nil && len(g.calls) == 0 {
		return nil
	}
	q.values, q.having = g.liftAll(q.values), g.lift(q.having)
	q.windowing.lift(g)
	for _, column := range g.loose {
		if err := q.admit(column); err != nil {
			return err
		}
	}
	input := q.extend(q.node)
	aggregate := &logical.Aggregate{Calls: g.calls, Sets: g.sets, SetNumber: g.setNumber}
	for _, key := range g.keys {
		if key.Value != expr.Expr(key.Column) {
			input.define(key.Column, key.Value)
		}
		aggregate.Keys = append(aggregate.Keys, key.Column)
	}
	aggregate.Input, q.node = input.node(), aggregate
	if q.having != nil {
		q.node = &logical.Filter{Input: aggregate, Condition: q.having}
	}
	return nil
}

// admit makes a key of a loose column if its table's whole primary key is
// grouped by, since that splits no group. Any other loose column is an error.
func (q *block) admit(column *expr.Column) error {
	g := &q.grouping
	if g.keyOf(column) >= 0 {
		return nil
	}
	for _, f := range q.scope.fields {
		if f.value != expr.Expr(column) || f.scan == nil || f.scan.System || g.sets != nil {
			continue
		}
		ungrouped := func(position int) bool { return g.keyOf(f.scan.Columns[position]) < 0 }
		if !slices.ContainsFunc(f.scan.Table.KeyPositions(), ungrouped) {
			g.keys = append(g.keys, logical.Item{Column: column, Value: column})
			return nil
		}
	}
	ref, mentioned := g.mentions[column.ID]
	if !mentioned {
		ref.name.Text = column.Name
	}
	return q.blame(q.syntax, ref.name.Errorf(schema.CodeGrouping, "%s must be in GROUP BY or inside an aggregate", ref))
}
