package rules

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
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

// maxRepeatedNodes is the size of the largest tree that is run twice rather than
// stored. Were all copied, nested subqueries would double the plan at each level.
const maxRepeatedNodes = 48

// fork returns a second tree, with fresh columns, that yields the same rows as
// the one at a place. It may replace that one with a reader of a shared source.
func (r *rewriter) fork(place *logical.Node) (logical.Node, logical.Renaming) {
	size, repeatable := 0, true
	logical.Walk(*place, func(n logical.Node) {
		size++
		repeatable = repeatable && logical.Repeatable(n)
	})
	switch {
	case repeatable && size <= maxRepeatedNodes:
	case logical.Closed(*place):
		columns := logical.Unique((*place).Output())
		source, fresh := r.clone(*place)
		shared := &logical.Query{Root: only(source, fresh.Columns(columns)), Columns: r.columns}
		r.shared = append(r.shared, shared)
		*place = &logical.Shared{Source: shared, Columns: columns}
	case !repeatable:
		r.refuse("a subquery correlated with rows that are themselves both correlated and limited, windowed or random")
	}
	return r.clone(*place)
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
