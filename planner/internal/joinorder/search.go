package joinorder

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// maxExhaustive is the most relations whose orders are all tried. The work grows
// as a power of three, and is about a millisecond here.
const maxExhaustive = 10

// Choose reorders every tree of joins under a node. The order of a join's output
// columns may change.
func Choose(node logical.Node, estimator *estimate.Estimator) logical.Node {
	g := &graph{estimator: estimator, room: maxRelations - 1}
	if !g.opens(node) {
		for _, input := range logical.Inputs(node) {
			*input = Choose(*input, estimator)
		}
		return node
	}
	g.collect(chain(node))
	g.classify()
	best := g.exhaustive()
	if best == nil {
		best = g.greedy()
	}
	return g.build(best)
}

// order is a way to join a set of relations.
type order struct {
	relations, neighbours set
	left, right           *order
	rows, width, cost     float64
	home                  home
}

func (g *graph) leaves() []*order {
	leaves := make([]*order, len(g.relations))
	for i, r := range g.relations {
		leaves[i] = &order{relations: 1 << i, neighbours: r.neighbours, rows: g.estimator.Rows(r.node), width: widthOf(r.node), home: g.homeOf(r.node)}
	}
	return leaves
}

// dependent returns the relation that an order consists of, if it is one that
// can only be the right side of its own join.
func (g *graph) dependent(o *order) *relation {
	if r := &g.relations[o.relations.first()]; o.relations.single() && r.join != nil {
		return r
	}
	return nil
}

// join estimates the join of two orders, if it is allowed. It is linked if some
// condition relates the two, so that it is no cross product.
func (g *graph) join(left, right *order) (joined order, allowed, linked bool) {
	if g.dependent(left) != nil {
		left, right = right, left
	}
	dependent := g.dependent(right)
	if g.dependent(left) != nil || dependent != nil && !left.relations.holds(dependent.needs) {
		return joined, false, false
	}
	match, linked := g.match(left.relations, right.relations)
	rows := match.Rows(logical.InnerJoin, left.rows, right.rows)
	moving, at, width := 0.0, left.home, left.width
	if dependent != nil {
		rows, linked = estimate.Clamp(dependent.match.Rows(dependent.join.Kind, left.rows, right.rows)*match.Rest), true
	} else {
		moving, at = g.meet(left, right)
		width += right.width - estimate.Width(nil)
	}
	// A hash table is built of the smaller side, and a probe costs far less.
	const buildWeight, probeWeight = 2, 0.25
	work := moving + rows + buildWeight*min(left.rows, right.rows) + probeWeight*max(left.rows, right.rows)
	return order{
		relations: left.relations | right.relations, neighbours: left.neighbours | right.neighbours,
		left: left, right: right, rows: rows, width: width, home: at, cost: left.cost + right.cost + work,
	}, true, linked
}

// match describes the predicates between two sets, and says whether there are any.
func (g *graph) match(left, right set) (estimate.Match, bool) {
	match, linked := estimate.Match{Keys: g.keys[:0], Rest: 1}, false
	for i := range g.classes {
		if c := &g.classes[i]; c.spans(left, right) {
			match.Keys, linked = append(match.Keys, [2]estimate.Key{c.in(left).key, c.in(right).key}), true
		}
	}
	for i := range g.predicates {
		if p := &g.predicates[i]; p.class < 0 && p.dueAt(left, right) {
			match.Rest, linked = match.Rest*p.selectivity, true
		}
	}
	g.keys = match.Keys
	return match, linked
}

// exhaustive returns the cheapest order without a cross product. It returns nil
// if there is none, or if the relations are too many.
func (g *graph) exhaustive() *order {
	if len(g.relations) > maxExhaustive {
		return nil
	}
	best := make([]*order, 1<<len(g.relations))
	for _, leaf := range g.leaves() {
		best[leaf.relations] = leaf
	}
	for all := range set(len(best)) {
		for part := (all - 1) & all; part > all&^part; part = (part - 1) & all {
			left, right := best[all&^part], best[part]
			if left == nil || right == nil || left.neighbours&part == 0 {
				continue
			}
			if joined, _, linked := g.join(left, right); linked && (best[all] == nil || joined.cost < best[all].cost) {
				best[all] = new(joined)
			}
		}
	}
	return best[len(best)-1]
}

// greedy makes the join with the fewest rows until one order is left, and a
// cross product only when no other join remains.
func (g *graph) greedy() *order {
	orders := g.leaves()
	for len(orders) > 1 {
		next, ok := g.smallestJoin(orders, true)
		if !ok {
			next, _ = g.smallestJoin(orders, false)
		}
		orders = slices.DeleteFunc(orders, func(o *order) bool { return next.relations.holds(o.relations) })
		orders = append(orders, &next)
	}
	return orders[0]
}

func (g *graph) smallestJoin(orders []*order, linkedOnly bool) (best order, found bool) {
	for i, left := range orders {
		for _, right := range orders[i+1:] {
			if linkedOnly && left.neighbours&right.relations == 0 {
				continue
			}
			joined, allowed, linked := g.join(left, right)
			// On a tie the larger order grows, which keeps a chain of joins in one place.
			better := !found || joined.rows < best.rows || joined.rows == best.rows && joined.relations.size() > best.relations.size()
			if allowed && (linked || !linkedOnly) && better {
				best, found = joined, true
			}
		}
	}
	return best, found
}

// build puts the tree together again in an order.
func (g *graph) build(o *order) logical.Node {
	if o.left == nil {
		return g.relations[o.relations.first()].node
	}
	left, conditions := g.build(o.left), g.conditionsAt(o.left.relations, o.right.relations)
	var node logical.Node
	if dependent := g.dependent(o.right); dependent != nil {
		dependent.join.Left = left
		node = logical.Where(dependent.join, conditions)
	} else {
		node = logical.NewJoin(logical.InnerJoin, left, g.build(o.right), conditions)
	}
	g.estimator.Record(node, o.rows)
	return node
}

// conditionsAt returns the predicates that are due at a join, and an equality for
// each class that spans it without one. Of a simple class one equality is enough.
func (g *graph) conditionsAt(left, right set) []expr.Expr {
	var conditions []expr.Expr
	var covered []int
	for _, p := range g.predicates {
		if p.dueAt(left, right) && (p.class < 0 || !slices.Contains(covered, p.class) || !g.classes[p.class].simple()) {
			conditions, covered = append(conditions, p.condition), append(covered, p.class)
		}
	}
	for i, c := range g.classes {
		if !c.spans(left, right) || slices.Contains(covered, i) {
			continue
		}
		conditions = append(conditions, logical.Equate(c.in(left).value, c.in(right).value))
	}
	return conditions
}
