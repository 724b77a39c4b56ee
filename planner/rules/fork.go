package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// maxRepeatedNodes is the size of the largest tree that is run twice rather than
// stored. Were all copied, nested subqueries would double the plan at each level.
const maxRepeatedNodes = 48

// fork returns a second tree, with fresh columns, that yields the same rows as
// the one at a place. It may replace that one with a reader of a shared source.
func (r *rewriter) fork(place *logical.Node) (logical.Node, logical.Renaming) {
	size, repeatable := logical.Measure(*place)
	switch {
	case repeatable && size <= maxRepeatedNodes:
	case logical.Closed(*place):
		columns := logical.Unique((*place).Output())
		*place = &logical.Shared{Source: r.share(*place, columns), Columns: columns}
	case !repeatable:
		logical.Walk(*place, func(n logical.Node) {
			if !logical.Repeatable(n) && !breakTies(n) {
				r.refuse("a subquery inside a correlated one whose rows are random or depend on the order of aggregation")
			}
		})
	}
	return r.clone(*place)
}

// shareCTE computes a CTE once for all its references, if two runs could differ.
func shareCTE(r *rewriter, node logical.Node) logical.Node {
	n, ok := node.(*logical.Project)
	if !ok || n.CTE == nil || n.CTE.References < 2 {
		return node
	}
	if _, repeatable := logical.Measure(n); repeatable || !logical.Closed(n) {
		return node
	}
	columns := logical.Unique(n.Output())
	if r.ctes[n.CTE] == nil {
		r.ctes[n.CTE] = r.share(n, columns)
	}
	return only(&logical.Shared{Source: r.ctes[n.CTE], Columns: columns}, n.Output())
}

// share makes a source out of a copy of a closed tree.
func (r *rewriter) share(n logical.Node, columns []*expr.Column) *logical.Query {
	root, fresh := r.clone(n)
	source := &logical.Query{Root: only(root, fresh.Columns(columns)), Columns: r.columns}
	r.shared = append(r.shared, source)
	return source
}

// breakTies makes a Limit or a Window repeatable, if it can, by ordering its
// rows on all their columns. Rows that still tie are alike.
func breakTies(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Limit:
		order := exposeOrder(n.Input)
		n.Input = &logical.Sort{Input: n.Input, Keys: thenByAll(order, n.Input)}
		return true
	case *logical.Window:
		n.OrderBy = thenByAll(n.OrderBy, n.Input)
		return !slices.ContainsFunc(n.Calls, logical.WindowCall.SeesPeers)
	default:
		return false
	}
}

func thenByAll(order []logical.SortKey, rows logical.Node) []logical.SortKey {
	order = slices.Clone(order)
	for _, column := range logical.Unique(rows.Output()) {
		if !slices.ContainsFunc(order, func(key logical.SortKey) bool { return key.Column.ID == column.ID }) {
			order = append(order, logical.SortKey{Column: column})
		}
	}
	return order
}

// clone copies a tree, within the statement's budget.
func (r *rewriter) clone(n logical.Node) (logical.Node, logical.Renaming) {
	logical.Walk(n, func(logical.Node) { r.spend(1) })
	return r.columns.Clone(n)
}

func (r *rewriter) spend(steps int) {
	if r.steps += steps; r.steps > schema.MaxUnnestingSteps && r.err == nil {
		r.err = schema.Errorf(schema.CodeLimit, "unnesting the subqueries exceeds the limit of %d steps", schema.MaxUnnestingSteps)
	}
}
