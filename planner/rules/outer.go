package rules

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// outer is the rows for which subqueries are evaluated. It grows by one join
// for each subquery attached to it.
type outer struct {
	*rewriter
	node logical.Node
	// base passes on the rows as they were before those joins. Domains are
	// copied from it, or each would hold copies of all the ones before.
	base     *logical.Project
	resolved map[*expr.Subquery]expr.Expr
}

func (r *rewriter) newOuter(rows logical.Node) *outer {
	base := extend(rows)
	return &outer{rewriter: r, node: base, base: base, resolved: map[*expr.Subquery]expr.Expr{}}
}

// columnsReadBy returns the outer's columns that a subquery reads. It may read
// others from further out, which are constants as far as this level can tell.
func (o *outer) columnsReadBy(plan logical.Node) []*expr.Column {
	return logical.OutputSet(o.node).Select(logical.OuterColumns(plan))
}

func (o *outer) correlates(plan logical.Node) bool { return len(o.columnsReadBy(plan)) > 0 }

// attach makes the outer rows the left side of a join, whose right side may read
// their columns but no longer does afterwards. If total is not nil, it is an
// aggregate without keys that need yield no row for an empty input.
func (o *outer) attach(join *logical.Join, total *logical.Aggregate) {
	if columns := o.columnsReadBy(join.Right); len(columns) > 0 && o.err == nil {
		c := &correlation{outer: o, read: columns, set: logical.SetOf(columns...), total: total, reaches: map[logical.Node]bool{}}
		c.survey(join.Right, nil)
		o.spend(len(c.reaches))
		right, conditions, ok := c.pull(join.Right)
		if !ok {
			var carriers logical.Renaming
			right, carriers = c.push(join.Right)
			conditions = o.sameValues(columns, carriers.Columns(columns))
		}
		join.Right = right
		join.SetConditions(append(conditions, join.Conditions()...))
	}
	join.Left = o.node
	o.node = join
}

// domain returns the distinct values that some outer columns take, as fresh columns.
func (o *outer) domain(columns []*expr.Column) (logical.Node, logical.Renaming) {
	if !logical.SetOf(columns...).Within(logical.OutputSet(o.base)) {
		o.base = extend(o.node)
		o.node = o.base
	}
	rows, fresh := o.fork(&o.base.Input)
	carriers := logical.Renaming{}
	for _, column := range columns {
		carriers[column.ID] = fresh.Column(column)
	}
	return distinct(rows, carriers.Columns(columns)), carriers
}
