package joinorder

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// chain rearranges a tree of more inner joins than a graph holds, so that each
// relation joins those before it by a condition if any can. However the tree is
// then cut into pieces, none is left with a needless cross product.
func chain(root logical.Node) logical.Node {
	relations, conditions := innerJoined(root)
	if len(relations) <= maxRelations || slices.ContainsFunc(conditions, logical.TiedToItsRows) {
		return root
	}
	owners := map[expr.ColumnID]int{}
	for i, relation := range relations {
		for _, column := range relation.Output() {
			owners[column.ID] = i
		}
	}
	readers, neighbours := make([][]int, len(conditions)), make([][]int, len(relations))
	for c, condition := range conditions {
		for _, column := range expr.Columns(condition) {
			readers[c] = append(readers[c], owners[column.ID])
		}
		for _, i := range readers[c] {
			neighbours[i] = append(neighbours[i], readers[c]...)
		}
	}
	order, rank := depthFirst(neighbours)
	due := make([][]expr.Expr, len(relations))
	for c, condition := range conditions {
		last := 1
		for _, i := range readers[c] {
			last = max(last, rank[i])
		}
		due[last] = append(due[last], condition)
	}
	tree := relations[order[0]]
	for position := 1; position < len(order); position++ {
		tree = logical.NewJoin(logical.InnerJoin, tree, relations[order[position]], due[position])
	}
	return tree
}

func innerJoined(root logical.Node) (relations []logical.Node, conditions []expr.Expr) {
	var visit func(logical.Node)
	visit = func(node logical.Node) {
		join, ok := node.(*logical.Join)
		if !ok || join.Kind != logical.InnerJoin {
			relations = append(relations, node)
			return
		}
		visit(join.Left)
		visit(join.Right)
		conditions = append(conditions, join.Conditions()...)
	}
	visit(root)
	return relations, conditions
}

// depthFirst lists the vertices of a graph as a search meets them, and gives the place of each in that list.
func depthFirst(neighbours [][]int) (order []int, rank map[int]int) {
	rank = map[int]int{}
	var visit func(int)
	visit = func(vertex int) {
		if _, met := rank[vertex]; met {
			return
		}
		rank[vertex], order = len(order), append(order, vertex)
		for _, neighbour := range neighbours[vertex] {
			visit(neighbour)
		}
	}
	for vertex := range neighbours {
		visit(vertex)
	}
	return order, rank
}
