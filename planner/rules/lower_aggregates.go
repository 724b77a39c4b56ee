package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// expansion builds an Expand column by column.
type expansion struct {
	*logical.Expand
	columns *logical.Columns
}

// expand starts an Expand that copies each input row of an aggregate some
// number of times. It takes over the definition of the aggregate's keys: key k
// holds its value in copy c if present(k, c), and is NULL in the others.
func (r *rewriter) expand(n *logical.Aggregate, copies int, present func(key, copy int) bool) expansion {
	e := expansion{&logical.Expand{Rows: make([][]expr.Expr, copies)}, r.columns}
	below := logical.Renaming{}
	for _, key := range n.Keys {
		below[key.ID] = r.columns.Like(key)
	}
	e.Input = below.Tree(n.Input)
	for _, place := range logical.Expressions(n) {
		*place = below.Expr(*place)
	}
	for k, key := range n.Keys {
		e.define(key, below[key.ID], func(c int) bool { return present(k, c) })
	}
	n.Input = e.Expand
	return e
}

// define adds a column that holds a value in some copies and NULL in the rest.
func (e expansion) define(column *expr.Column, value expr.Expr, present func(copy int) bool) {
	e.Columns = append(e.Columns, column)
	for c := range e.Rows {
		if present(c) {
			e.Rows[c] = append(e.Rows[c], value)
		} else {
			e.Rows[c] = append(e.Rows[c], expr.Null(column.Typ))
		}
	}
}

// carry is define for a fresh column, whose value is computed once for all copies.
func (e expansion) carry(value expr.Expr, present func(copy int) bool) *expr.Column {
	item := e.columns.Define(value.String(), value)
	if !item.PassesOn() {
		e.Input = extend(e.Input, item)
	}
	column := e.columns.Like(item.Column)
	e.define(column, item.Column, present)
	return column
}

// number adds a column that says which copy a row is.
func (e expansion) number(column *expr.Column) {
	e.Columns = append(e.Columns, column)
	for c := range e.Rows {
		e.Rows[c] = append(e.Rows[c], number(c))
	}
}

// inputsOf returns the places of a call's operands that vary by row. The first
// argument counts even if it is constant, since its being NULL skips a row.
func inputsOf(call *expr.Aggregate) []*expr.Expr {
	return slices.DeleteFunc(logical.Operands(call), func(place *expr.Expr) bool {
		return expr.IsConstant(*place) && place != &call.Filter && (len(call.Args) == 0 || place != &call.Args[0])
	})
}

// lowerGroupingSets copies each row once for each set, and groups the copies by
// the keys and the set's number.
func lowerGroupingSets(r *rewriter, node logical.Node) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if !ok || n.Sets == nil {
		return node
	}
	sets, always := n.Sets, func(int) bool { return true }
	copies := r.expand(n, len(sets), func(key, set int) bool { return slices.Contains(sets[set], key) })
	for _, call := range n.Calls {
		if len(call.Call.Args) == 0 {
			call.Call.Args = []expr.Expr{expr.Bool(true)} // COUNT(*) must skip the blank rows below.
		}
		for _, place := range inputsOf(call.Call) {
			*place = copies.carry(*place, always)
		}
	}
	copies.number(n.SetNumber)
	n.Keys, n.Sets, n.SetNumber = append(n.Keys, n.SetNumber), nil, nil
	n.Input = r.withBlankRows(copies.Expand, sets)
	return n
}

// withBlankRows adds a row of NULLs to each empty set, whose grand total exists
// even if the input has no rows. No aggregate counts such a row.
func (r *rewriter) withBlankRows(copies *logical.Expand, sets [][]int) logical.Node {
	columns := copies.Columns
	blanks := &logical.Values{Columns: r.columns.AllLike(columns)}
	for s, set := range sets {
		if len(set) > 0 {
			continue
		}
		row := make([]expr.Expr, len(columns))
		for i, column := range columns {
			row[i] = expr.Null(column.Typ)
		}
		row[len(row)-1] = number(s)
		blanks.Rows = append(blanks.Rows, row)
	}
	if len(blanks.Rows) == 0 {
		return copies
	}
	copies.Columns = r.columns.AllLike(columns)
	return unionAll(columns, copies, blanks)
}

// lowerDistinctCalls aggregates twice: first by the keys and the DISTINCT
// arguments, which removes their repeats, then by the keys alone. Each list of
// arguments gets its own copy of the input rows, and so do the plain calls.
func lowerDistinctCalls(r *rewriter, node logical.Node) logical.Node {
	n, ok := node.(*logical.Aggregate)
	if !ok {
		return node
	}
	groups, plain := r.groupByArguments(n.Calls)
	switch {
	case len(groups) == 0:
		return n
	case len(groups) == 1 && len(plain) == 0:
		inputs := extend(n.Input)
		keys := shareInputs(groups[0], func(value expr.Expr) *expr.Column {
			item := r.columns.Define(value.String(), value)
			inputs.Items = append(inputs.Items, item)
			return item.Column
		})
		n.Input = distinct(inputs, slices.Concat(n.Keys, keys))
		return n
	default:
		return r.aggregateTwice(n, groups, plain)
	}
}

// groupByArguments clears the DISTINCT of calls and groups those with the same
// inputs. It also returns the positions of the calls that had none.
func (r *rewriter) groupByArguments(calls []logical.AggregateCall) (groups [][]*expr.Aggregate, plain []int) {
	for i := range calls {
		call := calls[i].Call
		isDistinct := call.Distinct && call.Func != expr.Min && call.Func != expr.Max
		call.Distinct = false
		if !isDistinct {
			plain = append(plain, i)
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

// aggregateTwice handles any mix of calls. In the copies that belong to other
// calls a DISTINCT argument is NULL, and so is not counted. The plain calls are
// finished in the first pass, in a group of their own for each key.
func (r *rewriter) aggregateTwice(n *logical.Aggregate, groups [][]*expr.Aggregate, plain []int) logical.Node {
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
	for _, i := range plain {
		call := n.Calls[i]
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
