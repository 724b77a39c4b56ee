package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// useKeyIndexes compares a table's key in place of the expression of a key index. It is sound because no row
// is admitted for which the two differ. It must see the constants before they are folded into document keys.
func useKeyIndexes(r *rewriter, node logical.Node) logical.Node {
	filter, ok := node.(*logical.Filter)
	if !ok {
		return node
	}
	for _, scan := range unpaddedScans(filter.Input) {
		for _, index := range scan.IndexesOf(schema.KeyIndex) {
			f, err := formula.Of(scan.Table, index)
			if err != nil || len(f.Keys) != 1 {
				continue
			}
			inputs := make([]*expr.Column, len(index.Columns))
			for i, column := range index.Columns {
				inputs[i] = scan.ColumnOf(column.Column)
			}
			if subject := formula.Over(f.Subject(), inputs); subject != nil && inputs[0] != nil {
				filter.Condition = expr.Rewrite(filter.Condition, func(e expr.Expr) expr.Expr { return r.compareKey(e, subject, inputs[0]) })
			}
		}
	}
	return filter
}

// unpaddedScans lists the scans whose rows reach a node's output as they are, with no outer join's NULLs among them.
func unpaddedScans(node logical.Node) []*logical.Scan {
	switch n := node.(type) {
	case *logical.Scan:
		return []*logical.Scan{n}
	case *logical.Filter:
		return unpaddedScans(n.Input)
	case *logical.Unnest:
		return unpaddedScans(n.Input)
	case *logical.Join:
		if n.Kind == logical.InnerJoin {
			return append(unpaddedScans(n.Left), unpaddedScans(n.Right)...)
		}
	}
	return nil
}

// compareKey rewrites "subject = constant" and "subject IN (constants)".
func (r *rewriter) compareKey(e, subject expr.Expr, key *expr.Column) expr.Expr {
	call, ok := e.(*expr.Call)
	if !ok || call.Op != expr.OpEqual && call.Op != expr.OpIn {
		return e
	}
	args := slices.Clone(call.Args)
	if call.Op == expr.OpEqual && expr.IsConstant(args[0]) {
		slices.Reverse(args)
	}
	if !expr.Equal(logical.Unwiden(args[0]), subject) {
		for i, arg := range args {
			keyOf, isKey := expr.AsCall(arg, expr.OpKey)
			if !isKey {
				return e
			}
			args[i] = keyOf.Args[0]
		}
	}
	if !expr.Equal(logical.Unwiden(args[0]), subject) || slices.ContainsFunc(args[1:], func(value expr.Expr) bool {
		return !expr.IsConstant(value) || !logical.Interchangeable(value.Type(), key.Typ)
	}) {
		return e
	}
	args[0] = key
	return r.call(call.Op, args...)
}
