package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// lowerDistinctCalls aggregates twice: first by the keys and the DISTINCT
// arguments, which removes their repeats, then by the keys alone.
func lowerDistinctCalls(r *rewriter, node logical.Node) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if !ok {
		return node
	}
	switch groups, plain := r.groupByArguments(n.Calls); {
	case len(groups) == 0:
		return n
	case len(groups) > 1 && isCheapToRepeat(n):
		return r.aggregateApart(n, groups, plain)
	default:
		return r.aggregateTwice(n, groups, plain)
	}
}

// isCheapToRepeat reports whether an aggregate reads one table, and would read the same rows again.
func isCheapToRepeat(n *logical.Aggregate) bool {
	cheap := logical.Closed(n)
	logical.Walk(n, func(node logical.Node) {
		switch node.(type) {
		case *logical.Scan, *logical.Filter, *logical.Project:
		default:
			cheap = cheap && node == n
		}
		for _, place := range logical.Expressions(node) {
			cheap = cheap && !expr.Volatile(*place) && !hasSubquery(*place)
		}
	})
	return cheap
}

// aggregateApart reads the table once for each list of DISTINCT arguments, and joins the results by their keys.
func (r *rewriter) aggregateApart(n *logical.Aggregate, groups [][]*expr.Aggregate, plain []*expr.Aggregate) logical.Node {
	columns := n.Output()
	var parts []*logical.Aggregate
	for _, group := range groups[1:] {
		inGroup := func(call logical.AggregateCall) bool { return slices.Contains(group, call.Call) }
		input, fresh := r.clone(n.Input)
		part := &logical.Aggregate{Input: input, Keys: slices.Clone(n.Keys)}
		part.Calls, n.Calls = split(n.Calls, inGroup)
		fresh.Apply(part)
		parts = append(parts, part)
	}
	joined := r.aggregateTwice(n, groups[:1], plain)
	for i, part := range parts {
		joined = logical.NewJoin(logical.InnerJoin, joined, r.aggregateTwice(part, groups[1+i:2+i], nil), r.sameValues(n.Keys, part.Keys))
	}
	return only(joined, columns)
}

func (r *rewriter) aggregateTwice(n *logical.Aggregate, groups [][]*expr.Aggregate, plain []*expr.Aggregate) logical.Node {
	if len(groups) == 1 {
		if result, ok := r.aggregateInShares(n, groups[0], plain); ok {
			return result
		}
	}
	return r.aggregateCopies(n, groups, plain)
}

// aggregateInShares is for DISTINCT calls that all have the same arguments. The rows with
// each value of those are a share of their group, over which the plain calls are begun.
func (r *rewriter) aggregateInShares(n *logical.Aggregate, distinctCalls, plain []*expr.Aggregate) (logical.Node, bool) {
	var begun, others []logical.AggregateCall
	result := extend(n)
	for i, call := range n.Calls {
		if !slices.Contains(plain, call.Call) {
			others = append(others, call)
			continue
		}
		call.Column = r.columns.New(call.Call.String(), call.Column.Typ)
		begun, result.Items[len(n.Keys)+i].Value = append(begun, call), r.orEmptyGroup(call.Column, call.Call)
	}
	halves, ok := r.columns.SplitCalls(begun)
	if !ok {
		return nil, false
	}
	inputs := extend(n.Input)
	arguments := shareInputs(distinctCalls, func(value expr.Expr) *expr.Column {
		item := r.columns.Define(value.String(), value)
		inputs.Items = append(inputs.Items, item)
		return item.Column
	})
	first := distinct(inputs, slices.Concat(n.Keys, arguments))
	first.Calls, n.Input, n.Calls = halves.Partial, first, append(others, halves.Final...)
	if len(plain) == 0 {
		return n, true
	}
	result.Input = extend(n, halves.Results...)
	return result, true
}

// groupByArguments clears the DISTINCT of calls and groups those with the same
// inputs. It also returns the calls that had none.
func (r *rewriter) groupByArguments(calls []logical.AggregateCall) (groups [][]*expr.Aggregate, plain []*expr.Aggregate) {
	for i := range calls {
		call := calls[i].Call
		isDistinct := call.Distinct && call.Func != expr.Min && call.Func != expr.Max
		call.Distinct = false
		if !isDistinct {
			plain = append(plain, call)
			continue
		}
		if call.Filter != nil {
			call.Args[0] = r.call(expr.OpCase, call.Filter, call.Args[0], expr.Null(call.Args[0].Type()))
			call.Filter = nil
		}
		g := slices.IndexFunc(groups, func(group []*expr.Aggregate) bool {
			return slices.EqualFunc(inputsOf(group[0]), inputsOf(call), func(a, b *expr.Expr) bool { return expr.Equal(*a, *b) })
		})
		if g < 0 {
			g, groups = len(groups), append(groups, nil)
		}
		groups[g] = append(groups[g], call)
	}
	return groups, plain
}

// shareInputs makes a column of each input of some calls that have the same ones.
func shareInputs(calls []*expr.Aggregate, define func(expr.Expr) *expr.Column) []*expr.Column {
	var columns []*expr.Column
	for _, place := range inputsOf(calls[0]) {
		columns = append(columns, define(*place))
	}
	for _, call := range calls {
		for i, place := range inputsOf(call) {
			*place = columns[i]
		}
	}
	return columns
}

// aggregateCopies handles any mix of calls. Each list of arguments gets its own copy of the input
// rows, and so do the plain calls. In the other copies a DISTINCT argument is NULL, and so is not
// counted. The plain calls are finished in the first pass, in a group of their own for each key.
func (r *rewriter) aggregateCopies(n *logical.Aggregate, groups [][]*expr.Aggregate, plain []*expr.Aggregate) logical.Node {
	copies := r.expand(n, len(groups)+min(len(plain), 1), func(_, _ int) bool { return true })
	which := r.columns.New("copy", number(0).Type())
	copies.number(which)
	first := &logical.Aggregate{Input: n.Input, Keys: append(slices.Clone(n.Keys), which)}
	for g, group := range groups {
		first.Keys = append(first.Keys, shareInputs(group, func(value expr.Expr) *expr.Column {
			return copies.carry(value, func(c int) bool { return c == g })
		})...)
	}
	n.Input = first
	result := extend(n)
	for i, call := range n.Calls {
		if !slices.Contains(plain, call.Call) {
			continue
		}
		for _, place := range inputsOf(call.Call) {
			*place = copies.carry(*place, func(c int) bool { return c == len(groups) })
		}
		finished := r.columns.Like(call.Column)
		first.Calls = append(first.Calls, logical.AggregateCall{Column: finished, Call: call.Call})
		n.Calls[i] = r.aggregate(expr.Min, finished) // It is over one value.
		n.Calls[i].Call.Filter = r.call(expr.OpEqual, which, number(len(groups)))
		result.Items[len(n.Keys)+i].Value = r.orEmptyGroup(n.Calls[i].Column, call.Call)
	}
	return result
}

// orEmptyGroup is a call's result, given a column that is NULL instead where
// the call had no group at all.
func (r *rewriter) orEmptyGroup(result *expr.Column, call *expr.Aggregate) expr.Expr {
	if call.Func == expr.Count {
		return r.call(expr.OpCoalesce, result, number(0))
	}
	return result
}
