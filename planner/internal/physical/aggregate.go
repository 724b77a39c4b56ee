package physical

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// aggregate groups rows where they lie if each group lies in one place. Otherwise
// each partition aggregates its own rows first, if that makes them fewer.
func (b *builder) aggregate(n *logical.Aggregate) *step {
	input, groups := b.input(n, wishOfExtreme(n)), b.estimator.Rows(n)
	if input.sorted {
		input = b.keepFirst(input, firstRow())
	}
	keys, calls := withoutDependentKeys(n)
	if input.spread.kind == everywhere || input.spread.keepsTogether(n.Keys) {
		return input.group(keys, calls, groups, false)
	}
	_, isWhole := input.spread.once()
	partialGroups := min(input.rows, groups*b.runs(input.spread))
	const leastSaving = 2
	if !isWhole && (groups <= maxGatheredGroups || partialGroups*leastSaving <= input.rows) {
		if halves, ok := b.splitCalls(calls); ok {
			partial := input.group(keys, halves.partial, partialGroups, true)
			final := b.together(partial, keys).group(keys, halves.final, groups, false)
			return final.extend(halves.results)
		}
	}
	return b.together(input, keys).group(keys, calls, groups, false)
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
			calls = append(calls, over(key, expr.AnyValue, key))
		} else {
			keys = append(keys, key)
		}
	}
	return keys, calls
}

// over defines a column as an aggregate, of the column's own type, over another.
func over(result *expr.Column, function expr.AggregateFunc, argument *expr.Column) logical.AggregateCall {
	return logical.AggregateCall{Column: result, Call: &expr.Aggregate{Func: function, Args: []expr.Expr{argument}, Typ: result.Typ}}
}

// halves is aggregate calls split into those over a partition's rows, those that
// merge the outcomes, and what is then computed from the merged values.
type halves struct {
	columns        *logical.Columns
	partial, final []logical.AggregateCall
	results        []logical.Item
}

func (b *builder) splitCalls(calls []logical.AggregateCall) (*halves, bool) {
	h := &halves{columns: b.columns}
	for _, call := range calls {
		switch call.Call.Func {
		case expr.Count, expr.Sum:
			h.merge(call.Call, expr.Sum, call.Column)
		case expr.Min, expr.Max, expr.AnyValue, expr.BitAnd, expr.BitOr:
			h.merge(call.Call, call.Call.Func, call.Column)
		case expr.Avg:
			if err := h.average(call); err != nil {
				return nil, false
			}
		default:
			return nil, false
		}
	}
	return h, true
}

// merge defines a column as one function over the outcomes of a partial call.
func (h *halves) merge(partial *expr.Aggregate, function expr.AggregateFunc, result *expr.Column) {
	i := slices.IndexFunc(h.partial, func(other logical.AggregateCall) bool { return other.Call.Equal(partial) })
	if i < 0 {
		i = len(h.partial)
		h.partial = append(h.partial, logical.AggregateCall{Column: h.columns.New(partial.String(), partial.Typ), Call: partial})
	}
	h.final = append(h.final, over(result, function, h.partial[i].Column))
}

func (h *halves) average(call logical.AggregateCall) error {
	var merged [2]*expr.Column
	for i, function := range [...]expr.AggregateFunc{expr.Sum, expr.Count} {
		part, err := expr.NewAggregate(function, call.Call.Args...)
		if err != nil {
			return err
		}
		part.Filter = call.Call.Filter
		merged[i] = h.columns.New(part.String(), part.Typ)
		h.merge(part, expr.Sum, merged[i])
	}
	quotient, err := expr.Average(merged[0], merged[1])
	h.results = append(h.results, logical.Item{Column: call.Column, Value: quotient})
	return err
}
