package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// correlation is one subquery's dependence on outer columns. There are two ways
// to end it: pull is the cheaper and suits most queries, push always works.
type correlation struct {
	*outer
	// read and set both hold the outer columns that the subquery reads.
	read []*expr.Column
	set  logical.ColumnSet
	// total is as in attach.
	total *logical.Aggregate
	// reaches holds the nodes that depend on the outer row, or have one below that does.
	reaches map[logical.Node]bool
}

// survey fills in reaches. The work table of a recursion that depends on the outer
// row does too, so such a recursion is surveyed again with its id among the carrying.
func (c *correlation) survey(node logical.Node, carrying []expr.ColumnID) bool {
	table, isWorkTable := node.(*logical.WorkTable)
	reached := c.reads(node) || isWorkTable && slices.Contains(carrying, table.ID)
	for _, input := range logical.Inputs(node) {
		reached = c.survey(*input, carrying) || reached
	}
	if n, ok := node.(*logical.Recursion); ok && reached && !c.reaches[n] {
		c.survey(n.Step, append(slices.Clip(carrying), n.ID))
	}
	c.reaches[node] = reached || c.reaches[node]
	return c.reaches[node]
}

// reads reports whether a node itself reads an outer column.
func (c *correlation) reads(n logical.Node) bool { return logical.Uses(n).Meets(c.set) }

func (c *correlation) mentions(e expr.Expr) bool { return logical.UsedBy(e).Meets(c.set) }

// pull lifts the conditions that read outer columns out of a tree, so that they
// can become the join's. It changes nothing if something else reads them too, or
// if an operator on the way cannot be passed.
func (c *correlation) pull(node logical.Node) (logical.Node, []expr.Expr, bool) {
	if !c.reaches[node] {
		return node, nil, true
	}
	switch n := node.(type) {
	case *logical.Filter:
		input, pulled, ok := c.pull(n.Input)
		lifted, kept := split(expr.Conjuncts(n.Condition), c.mentions)
		return logical.Where(input, kept), append(pulled, lifted...), ok
	case *logical.Project:
		input, pulled, ok := c.pull(n.Input)
		if !ok || c.reads(n) {
			return nil, nil, false
		}
		needed := logical.UsedBy(pulled...).Select(input.Output())
		return &logical.Project{Input: input, Items: slices.Concat(n.Items, logical.PassOn(needed))}, pulled, true
	case *logical.Join:
		return c.pullThroughJoin(*n)
	case *logical.Aggregate:
		return c.pullThroughAggregate(n)
	default:
		return nil, nil, false
	}
}

func (c *correlation) pullThroughJoin(join logical.Join) (logical.Node, []expr.Expr, bool) {
	left, fromLeft, leftOK := c.pull(join.Left)
	right, fromRight, rightOK := c.pull(join.Right)
	lifted, kept := split(join.Conditions(), c.mentions)
	staysWhole := join.Kind != logical.FullJoin && len(fromRight)+len(lifted) == 0
	if !leftOK || !rightOK || join.Kind != logical.InnerJoin && !staysWhole {
		return nil, nil, false
	}
	join.Left, join.Right = left, right
	join.SetConditions(kept)
	return &join, slices.Concat(fromLeft, fromRight, lifted), true
}

// pullThroughAggregate turns each "inner = outer" into a key. An outer row then
// matches just the groups that it would have computed.
func (c *correlation) pullThroughAggregate(n *logical.Aggregate) (logical.Node, []expr.Expr, bool) {
	input, pulled, ok := c.pull(n.Input)
	if !ok || c.reads(n) || len(n.Keys) == 0 && n != c.total {
		return nil, nil, false
	}
	inner := logical.OutputSet(input)
	project, keys := extend(input), slices.Clone(n.Keys)
	for i, condition := range pulled {
		if !logical.UsedBy(condition).Meets(inner) {
			continue
		}
		equality, ok := logical.EqualityOf(condition, inner)
		if !ok || equality.NullsMatch {
			return nil, nil, false
		}
		key := c.columns.Define(equality.Inside.String(), logical.Unwiden(equality.Inside))
		project.Items, keys = append(project.Items, key), append(keys, key.Column)
		pulled[i] = c.call(expr.OpEqual, key.Column, equality.Outside)
	}
	return &logical.Aggregate{Input: project, Keys: logical.Unique(keys), Calls: n.Calls}, pulled, true
}
