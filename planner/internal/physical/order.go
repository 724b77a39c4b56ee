package physical

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// sort orders its input in one place. Under a limit, each partition first keeps
// only the rows that could make it.
func (b *builder) sort(n *logical.Sort, top *logical.Limit, needed logical.ColumnSet) *step {
	w := wish{columns: needed, order: n.Keys}
	if top != nil {
		w.limit = b.wanted(top)
	}
	input := b.input(n, w)
	if _, isWhole := input.spread.once(); !isWhole && top != nil {
		if input.sorted {
			input = b.keepFirst(input, top)
		} else {
			input = b.sorted(input, n.Keys, top)
		}
	}
	if input = b.whole(input); !input.sorted {
		return b.sorted(input, n.Keys, top)
	}
	// The order was this Sort's wish, and need not be that of one above.
	input = input.at(input.spread)
	input.sorted = false
	return input
}

// wanted is how many rows a limit reads.
func (b *builder) wanted(limit *logical.Limit) float64 {
	return max(1, b.estimator.Count(limit.Count, smallRows)+b.estimator.Count(limit.Offset, 0))
}

// sorted orders the rows of each run.
func (b *builder) sorted(input *step, keys []logical.SortKey, top *logical.Limit) *step {
	sort, rows := &messages.Operator_Sort{Keys: input.columns.encodeOrder(keys)}, input.rows
	if top != nil {
		sort.Top, rows = encodeLimit(top, true), min(rows, b.wanted(top)*b.runs(input.spread))
	}
	return input.then(&messages.Operator{Kind: &messages.Operator_Sort_{Sort: sort}}, input.columns, rows, func() string {
		if top != nil {
			return "Top " + describeWanted(top) + " by " + list(keys, describeSortKey)
		}
		return "Sort by " + list(keys, describeSortKey)
	})
}

func (b *builder) limit(n *logical.Limit, needed logical.ColumnSet) *step {
	var input *step
	if sort, ok := n.Input.(*logical.Sort); ok && n.Count != nil {
		input = b.sort(sort, n, needed)
	} else {
		input = b.input(n, wish{columns: needed})
	}
	if _, isWhole := input.spread.once(); !isWhole && n.Count != nil {
		input = b.keepFirst(input, n)
	}
	input = b.whole(input)
	return input.then(&messages.Operator{Kind: &messages.Operator_Limit_{Limit: encodeLimit(n, false)}},
		input.columns, b.estimator.Rows(n), func() string { return describeLimit(n) })
}

// keepFirst stops each run once it has yielded as many rows as a limit reads.
func (b *builder) keepFirst(input *step, limit *logical.Limit) *step {
	return input.then(&messages.Operator{Kind: &messages.Operator_Limit_{Limit: encodeLimit(limit, true)}},
		input.columns, min(input.rows, b.wanted(limit)*b.runs(input.spread)), func() string { return "Limit " + describeWanted(limit) })
}

func firstRow() *logical.Limit { return &logical.Limit{Count: expr.Constant(schema.IntValue(1))} }

func encodeLimit(limit *logical.Limit, keepOffset bool) *messages.Operator_Limit {
	return &messages.Operator_Limit{Count: noColumns.encode(limit.Count), Offset: noColumns.encode(limit.Offset), KeepOffset: keepOffset}
}

func (b *builder) window(n *logical.Window, needed logical.ColumnSet) *step {
	input := b.together(b.input(n, wish{columns: needed}), n.PartitionBy)
	var order []logical.SortKey
	for _, column := range n.PartitionBy {
		order = append(order, logical.SortKey{Column: column})
	}
	if order = append(order, n.OrderBy...); len(order) > 0 {
		input = b.sorted(input, order, nil)
	}
	in := input.columns
	window := &messages.Operator_Window{PartitionBy: in.positions(n.PartitionBy), OrderBy: in.encodeOrder(n.OrderBy)}
	columns := slices.Clone([]*expr.Column(in))
	for _, call := range n.Calls {
		columns = append(columns, call.Column)
		window.Calls = append(window.Calls, &messages.Operator_WindowCall{
			Call: expr.AggregateToProto(call.Call, in.position),
			Frame: &messages.Operator_Frame{
				Unit: messages.Operator_Frame_Unit(call.Frame.Unit), Start: in.encodeBound(call.Frame.Start), End: in.encodeBound(call.Frame.End),
			},
		})
	}
	return input.then(&messages.Operator{Kind: &messages.Operator_Window_{Window: window}}, columns, input.rows, func() string {
		calls := list(n.Calls, func(call logical.WindowCall) string { return call.Call.String() })
		return "Window " + calls + clause(" for each ", names(n.PartitionBy))
	})
}

// encodeBound relies on the two packages numbering their kinds alike, as they do their units.
func (l layout) encodeBound(bound logical.FrameBound) *messages.Operator_FrameBound {
	return &messages.Operator_FrameBound{Kind: messages.Operator_FrameBound_Kind(bound.Kind), Offset: l.encode(bound.Offset)}
}
