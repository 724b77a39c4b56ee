package joinorder

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// leastRowsPerTotal is the size of a window's partitions from which their totals are cheaper to join than their rows to sort.
const leastRowsPerTotal = 32

// JoinTotals replaces a window that only totals whole partitions by a join of its input to an
// aggregate of a copy. The table is then read twice, but only the totals move, and nothing is sorted.
func JoinTotals(tree *logical.Query, estimator *estimate.Estimator) {
	tree.Root = logical.Transform(tree.Root, func(node logical.Node) logical.Node {
		window, ok := node.(*logical.Window)
		if !ok || slices.ContainsFunc(window.Calls, needsWindow) {
			return node
		}
		scan, rows := cheapScan(window.Input), estimator.Rows(window.Input)
		if scan == nil || rows < max(leastInput, estimator.Rows(scan)/groupWeight) ||
			estimator.Groups(window.PartitionBy, rows)*leastRowsPerTotal > rows {
			return node
		}
		return joinedToTotals(window, tree.Columns)
	})
}

// cheapScan returns the one scan of a tree that is cheap to run again and then yields the same rows, or else nil.
func cheapScan(node logical.Node) *logical.Scan {
	switch n := node.(type) {
	case *logical.Scan:
		if !n.System {
			return n
		}
	case *logical.Filter, *logical.Project:
		isCostly := func(place *expr.Expr) bool { return expr.Contains(*place, worksOnText) }
		if logical.Repeatable(n) && !slices.ContainsFunc(logical.Expressions(n), isCostly) {
			return cheapScan(*logical.Inputs(n)[0])
		}
	}
	return nil
}

// worksOnText reports that a call does more with a string or a document than compare it.
func worksOnText(e expr.Expr) bool {
	call, ok := e.(*expr.Call)
	if !ok || call.Op.IsComparison() || slices.Contains([]expr.Op{expr.OpIn, expr.OpIsNull, expr.OpExtract}, call.Op) {
		return false
	}
	return slices.ContainsFunc(call.Args, func(arg expr.Expr) bool { return arg.Type().Kind.IsBytes() })
}

// needsWindow reports whether a call may depend on the current row's place, or on the order of the others.
func needsWindow(c logical.WindowCall) bool {
	isTotal := slices.Contains([]expr.AggregateFunc{expr.Count, expr.Sum, expr.Avg, expr.Min, expr.Max}, c.Call.Func)
	return !isTotal || c.Call.Distinct || c.Frame.Start.Kind != logical.Unbounded || c.Frame.End.Kind != logical.Unbounded
}

func joinedToTotals(window *logical.Window, columns *logical.Columns) logical.Node {
	totals := &logical.Aggregate{Input: window.Input, Keys: logical.Unique(window.PartitionBy)}
	for _, call := range window.Calls {
		totals.Calls = append(totals.Calls, logical.AggregateCall{Column: call.Column, Call: call.Call})
	}
	copied, fresh := columns.Clone(totals)
	var sameKeys []expr.Expr
	for _, key := range totals.Keys {
		sameKeys = append(sameKeys, expr.NotDistinct(key, fresh.Column(key)))
	}
	items := logical.PassOn(window.Input.Output())
	for _, call := range window.Calls {
		items = append(items, logical.Item{Column: call.Column, Value: fresh.Column(call.Column)})
	}
	return &logical.Project{Input: logical.NewJoin(logical.InnerJoin, window.Input, copied, sameKeys), Items: items}
}
