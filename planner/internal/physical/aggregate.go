package physical

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// aggregate groups rows where they lie if each group lies in one place. Otherwise
// each node aggregates its own rows first, if that makes them fewer.
func (b *builder) aggregate(n *logical.Aggregate, next grouping) *step {
	keys, calls := withoutDependentKeys(n)
	w, groups := wishOfExtreme(n), b.estimator.Rows(n)
	w.grouping = grouping{n.Keys, groups}
	input := b.input(n, w)
	if input.sorted {
		input = b.keepFirst(input, firstRow())
	}
	if input.spread.kind == everywhere || input.spread.keepsTogether(n.Keys) {
		return input.group(keys, calls, groups, false)
	}
	_, isWhole := input.spread.once()
	partialGroups := min(input.rows, groups*b.senders(input.spread))
	const leastSaving = 2
	if !isWhole && (groups <= maxGatheredGroups || partialGroups*leastSaving <= input.rows) {
		if halves, ok := b.columns.SplitCalls(calls); ok {
			partial := input.group(keys, halves.Partial, partialGroups, true)
			final := b.together(partial, next.among(keys)).group(keys, halves.Final, groups, false)
			return final.extend(halves.Results)
		}
	}
	return b.together(input, next.among(keys)).group(keys, calls, groups, false)
}

// grouping is the columns by which rows are about to be grouped, and into how many groups.
type grouping struct {
	keys   []*expr.Column
	groups float64
}

// among returns the columns by which to bring the groups of some keys together. Those
// of the next grouping spare it an exchange, if they are among them and spread rows well.
func (g grouping) among(keys []*expr.Column) []*expr.Column {
	if g.groups > maxGatheredGroups && logical.SetOf(g.keys...).Within(logical.SetOf(keys...)) {
		return g.keys
	}
	return keys
}

// costOfRegrouping is that of the repartition that a grouping needs, if rows of some width lie in a place.
// Many groups that lie whole in one place cost as much, since one core must then make them all.
func (b *builder) costOfRegrouping(g grouping, place spread, rows, width float64) float64 {
	if g.groups <= maxGatheredGroups || place.keepsTogether(g.keys) {
		return 0
	}
	return 2*stageCost + min(rows, g.groups*typicalCores)*width*repartitionCost
}

// wishOfExtreme asks for the order in which a lone MIN or MAX is the first row.
func wishOfExtreme(n *logical.Aggregate) wish {
	if len(n.Keys) > 0 || len(n.Calls) != 1 {
		return wish{}
	}
	call := n.Calls[0].Call
	if call.Filter != nil || call.Func != expr.Min && call.Func != expr.Max {
		return wish{}
	}
	column, ok := call.Args[0].(*expr.Column)
	if !ok {
		return wish{}
	}
	return wish{order: []logical.SortKey{{Column: column, Descending: call.Func == expr.Max, NullsLast: true}}, limit: 1}
}

func (s *step) group(keys []*expr.Column, calls []logical.AggregateCall, rows float64, partial bool) *step {
	aggregate := &messages.Operator_Aggregate{Keys: s.columns.positions(keys), Partial: partial}
	columns := slices.Clone(keys)
	for _, call := range calls {
		columns = append(columns, call.Column)
		aggregate.Calls = append(aggregate.Calls, expr.AggregateToProto(call.Call, s.columns.position))
	}
	return s.then(&messages.Operator{Kind: &messages.Operator_Aggregate_{Aggregate: aggregate}}, columns, rows, func() string {
		if len(calls) == 0 {
			return "Distinct " + names(keys) + when(partial, ", partial")
		}
		described := list(calls, func(call logical.AggregateCall) string { return call.Call.String() })
		return "Aggregate " + described + clause(" by ", names(keys)) + when(partial, ", partial")
	})
}

// withoutDependentKeys spares hashing the keys that a table's primary key, being
// among the keys, already decides. Any row of the group has their values.
func withoutDependentKeys(n *logical.Aggregate) (keys []*expr.Column, calls []logical.AggregateCall) {
	all := logical.SetOf(n.Keys...)
	var dependent logical.ColumnSet
	logical.Walk(n.Input, func(node logical.Node) {
		if scan, ok := node.(*logical.Scan); ok && !scan.System && scan.Covers(scan.Table.Key, all) {
			for i, column := range scan.Columns {
				if !scan.Table.IsKey(scan.Fields[i]) {
					dependent.Add(column)
				}
			}
		}
	})
	calls = slices.Clone(n.Calls)
	for _, key := range logical.Unique(n.Keys) {
		if dependent.Has(key.ID) {
			calls = append(calls, logical.Over(key, expr.AnyValue, key))
		} else {
			keys = append(keys, key)
		}
	}
	return keys, calls
}
