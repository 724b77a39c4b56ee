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
