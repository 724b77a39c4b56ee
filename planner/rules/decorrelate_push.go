package rules

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// push evaluates a tree for all outer rows at once (Neumann and Kemper,
// "Unnesting Arbitrary Queries"). The domain, which is the distinct values of
// the outer columns, is joined in at the bottom. Each operator above then carries
// its columns along and works on each of their values apart. The renaming says
// which columns carry them at the top.
func (c *correlation) push(node logical.Node) (logical.Node, logical.Renaming) {
	if c.err != nil {
		return node, nil
	}
	if !c.reaches[node] {
		domain, carriers := c.domain(c.read)
		return logical.NewJoin(logical.InnerJoin, node, domain, nil), carriers
	}
	switch n := node.(type) {
	case *logical.Join:
		return c.pushIntoJoin(n)
	case *logical.Limit:
		return c.pushIntoLimit(n)
	case *logical.Values:
		return c.pushIntoUnary(&logical.Expand{Input: logical.OneRow(), Columns: n.Columns, Rows: n.Rows})
	case *logical.SetOperation:
		return n, c.pushByPosition(n, &n.Columns)
	case *logical.Recursion:
		return n, c.pushByPosition(n, &n.Columns)
	case *logical.WorkTable:
		return n, c.pushByPosition(n, &n.Columns)
	default:
		return c.pushIntoUnary(node)
	}
}

func (c *correlation) pushIntoUnary(node logical.Node) (logical.Node, logical.Renaming) {
	input := logical.Inputs(node)[0]
	var carriers logical.Renaming
	*input, carriers = c.push(*input)
	carriers.Apply(node)
	carried := carriers.Columns(c.read)
	switch n := node.(type) {
	case *logical.Project:
		n.Items = append(n.Items, logical.PassOn(carried)...)
	case *logical.Window:
		n.PartitionBy = logical.Unique(append(n.PartitionBy, carried...))
	case *logical.Expand:
		for i := range n.Rows {
			n.Rows[i] = append(n.Rows[i], asExpressions(carried)...)
		}
		return n, c.addCarriers(&n.Columns)
	case *logical.Aggregate:
		needsEmptyGroups := len(n.Keys) == 0 && n != c.total
		n.Keys = logical.Unique(append(n.Keys, carried...))
		if needsEmptyGroups {
			return c.withEmptyGroups(n, carried)
		}
	}
	return node, carriers
}

// addCarriers appends a fresh column to a list for each outer column.
func (c *correlation) addCarriers(columns *[]*expr.Column) logical.Renaming {
	carriers := logical.Renaming{}
	for _, column := range c.read {
		carriers[column.ID] = c.columns.Like(column)
		*columns = append(*columns, carriers[column.ID])
	}
	return carriers
}

// pushByPosition serves the nodes whose inputs match their columns by position.
func (c *correlation) pushByPosition(n logical.Node, columns *[]*expr.Column) logical.Renaming {
	for _, input := range logical.Inputs(n) {
		output := (*input).Output()
		pushed, carriers := c.push(*input)
		*input = only(pushed, slices.Concat(output, carriers.Columns(c.read)))
	}
	return c.addCarriers(columns)
}

// withEmptyGroups gives an aggregate that had no keys its row for every value of
// the domain, whether or not any input row has that value.
func (c *correlation) withEmptyGroups(n *logical.Aggregate, carried []*expr.Column) (logical.Node, logical.Renaming) {
	domain, carriers := c.domain(c.read)
	all := carriers.Columns(c.read)
	result := only(logical.NewJoin(logical.LeftJoin, domain, n, c.sameValues(all, carried)), all)
	for i, call := range n.Calls {
		n.Calls[i].Column = c.columns.Like(call.Column)
		result.Items = append(result.Items, logical.Item{Column: call.Column, Value: c.orEmptyGroup(n.Calls[i].Column, call.Call)})
	}
	return result, carriers
}

func (c *correlation) pushIntoJoin(join *logical.Join) (logical.Node, logical.Renaming) {
	var left, right logical.Renaming
	if join.Kind == logical.InnerJoin && !c.reaches[join.Left] {
		join.Left, join.Right = join.Right, join.Left
	}
	both := join.Kind == logical.FullJoin || c.reaches[join.Right]
	join.Left, left = c.push(join.Left)
	left.Apply(join)
	if !both {
		return join, left
	}
	join.Right, right = c.push(join.Right)
	join.SetConditions(append(c.sameValues(left.Columns(c.read), right.Columns(c.read)), join.Conditions()...))
	if join.Kind != logical.FullJoin {
		return join, left
	}
	merged, carriers := extend(join), logical.Renaming{}
	for _, column := range c.read {
		item := c.columns.Define(column.Name, c.call(expr.OpCoalesce, left.Column(column), right.Column(column)))
		merged.Items, carriers[column.ID] = append(merged.Items, item), item.Column
	}
	return merged, carriers
}

// pushIntoLimit numbers the rows for each value of the domain, and filters by that.
func (c *correlation) pushIntoLimit(limit *logical.Limit) (logical.Node, logical.Renaming) {
	order := exposeOrder(limit.Input)
	input, carriers := c.push(limit.Input)
	window := c.numberRows(input, carriers.Columns(c.read), order)
	var position expr.Expr = window.Calls[0].Column
	var conditions []expr.Expr
	if limit.Offset != nil {
		position = c.call(expr.OpSubtract, position, c.call(expr.OpCase, c.isCount(limit.Offset), limit.Offset, number(0)))
		conditions = append(conditions, c.call(expr.OpGreater, position, number(0)))
	}
	if limit.Count != nil {
		conditions = append(conditions, c.call(expr.OpCase, c.isCount(limit.Count), c.call(expr.OpLessEqual, position, limit.Count), expr.Bool(true)))
	}
	return logical.Where(window, conditions), carriers
}

// isCount tells a LIMIT or an OFFSET that has an effect from one that is NULL or negative.
func (c *correlation) isCount(rows expr.Expr) expr.Expr {
	return c.call(expr.OpGreaterEqual, rows, number(0))
}

// exposeOrder returns the order of a tree's rows, and has the Projects above
// its Sort pass the keys on.
func exposeOrder(node logical.Node) []logical.SortKey {
	switch n := node.(type) {
	case *logical.Sort:
		return n.Keys
	case *logical.Filter:
		return exposeOrder(n.Input)
	case *logical.Limit:
		return exposeOrder(n.Input)
	case *logical.Project:
		order := exposeOrder(n.Input)
		for _, key := range order {
			n.Items = append(n.Items, logical.Item{Column: key.Column, Value: key.Column})
		}
		return order
	default:
		return nil
	}
}
