package joinorder

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// set is a set of a graph's relations, one bit for each.
type set uint64

// maxRelations is what a set holds. A larger tree is ordered in pieces.
const maxRelations = 64

func (s set) holds(other set) bool { return other&^s == 0 }
func (s set) size() int            { return bits.OnesCount64(uint64(s)) }
func (s set) single() bool         { return s.size() == 1 }
func (s set) first() int           { return bits.TrailingZeros64(uint64(s)) }

// graph is a tree of joins taken apart.
type graph struct {
	estimator  *estimate.Estimator
	relations  []relation
	predicates []predicate
	classes    []class
	// room is how many more relations a set could hold.
	room int
	// keys is scratch space, since a search estimates thousands of joins.
	keys [][2]estimate.Key
}

// relation is an input of the tree.
type relation struct {
	node    logical.Node
	columns logical.ColumnSet
	// join is set if the relation is the right side of a left, semi, anti or mark
	// join. Such a join commutes with those around it, provided that its left side
	// holds the relations in needs, which are the ones that its condition reads.
	join  *logical.Join
	needs set
	match estimate.Match
	// neighbours are the relations that share a condition with this one.
	neighbours set
}

// predicate is a condition of an inner join, or of a filter between joins.
type predicate struct {
	condition expr.Expr
	needs     set
	// class is the index of the class that the predicate is part of, or -1.
	class int
	// selectivity is for a predicate outside the classes.
	selectivity float64
}

// class is some expressions that the predicates make equal, so that any two of
// them can join their relations. Those with the fewest values come first.
type class struct {
	members   []member
	relations set
}

type member struct {
	value    expr.Expr
	relation set
	key      estimate.Key
}

// collect takes a tree apart and returns its relations.
func (g *graph) collect(node logical.Node) set {
	if !g.opens(node) {
		return g.add(node)
	}
	if filter, ok := node.(*logical.Filter); ok {
		below := g.collect(filter.Input)
		g.constrain(expr.Conjuncts(filter.Condition), below)
		return below
	}
	join, _ := node.(*logical.Join)
	g.room--
	left := g.collect(join.Left)
	if join.Kind == logical.InnerJoin {
		both := left | g.collect(join.Right)
		g.constrain(join.Conditions(), both)
		return both
	}
	right := g.add(join.Right)
	r := &g.relations[right.first()]
	join.Right, r.join = r.node, join
	r.match = g.estimator.MatchOf(join, math.Inf(1)) // The left side's size depends on the order.
	if join.Mark != nil {
		r.columns.Add(join.Mark)
	}
	for _, condition := range join.Conditions() {
		r.needs |= g.needsOf(condition, left) &^ right
	}
	if r.needs == 0 {
		r.needs = left
	}
	g.connect(r.needs | right)
	return left | right
}

// opens reports whether a node is part of the tree rather than an input of it.
func (g *graph) opens(node logical.Node) bool {
	switch n := node.(type) {
	case *logical.Join:
		return n.Kind != logical.FullJoin && g.room > 0
	case *logical.Filter:
		return !logical.TiedToItsRows(n.Condition) && g.opens(n.Input)
	default:
		return false
	}
}

func (g *graph) add(node logical.Node) set {
	node = Choose(node, g.estimator)
	g.estimator.Rows(node)
	g.relations = append(g.relations, relation{node: node, columns: logical.OutputSet(node)})
	return 1 << (len(g.relations) - 1)
}

// needsOf returns the relations that must be joined before a condition is
// checked, given those that were where it was written.
func (g *graph) needsOf(condition expr.Expr, written set) set {
	needs := g.readBy(condition)
	if needs == 0 || logical.TiedToItsRows(condition) {
		return needs | written
	}
	return needs
}

func (g *graph) readBy(e expr.Expr) set {
	var read set
	used := logical.UsedBy(e)
	for i := range g.relations {
		if used.Meets(g.relations[i].columns) {
			read |= 1 << i
		}
	}
	return read
}

func (g *graph) constrain(conditions []expr.Expr, written set) {
	for _, condition := range conditions {
		needs := g.needsOf(condition, written)
		g.predicates = append(g.predicates, predicate{condition: condition, needs: needs, class: -1})
		g.connect(needs)
	}
}

func (g *graph) connect(relations set) {
	for rest := relations; rest != 0; rest &= rest - 1 {
		g.relations[rest.first()].neighbours |= relations
	}
}

// classify sorts the equalities between two relations into classes.
func (g *graph) classify() {
	for i := range g.predicates {
		p := &g.predicates[i]
		if a, b, ok := g.equated(p); ok {
			p.class = g.merge(g.classOf(a), g.classOf(b))
		} else {
			p.selectivity = g.estimator.JoinSelectivity([]expr.Expr{p.condition})
		}
	}
	for _, c := range g.classes {
		slices.SortStableFunc(c.members, func(a, b member) int { return cmp.Compare(a.key.Distinct, b.key.Distinct) })
		g.connect(c.relations)
	}
}

// equated returns the two sides of an equality if each reads one relation, and
// that is not the right side of an outer join.
func (g *graph) equated(p *predicate) (a, b member, ok bool) {
	call, ok := expr.AsCall(p.condition, expr.OpEqual)
	if !ok || logical.TiedToItsRows(call) {
		return a, b, false
	}
	var sides [2]member
	for i, arg := range call.Args {
		read := g.readBy(arg)
		if !read.single() || read == p.needs || g.relations[read.first()].join != nil {
			return a, b, false
		}
		rows := g.estimator.Rows(g.relations[read.first()].node)
		sides[i] = member{value: logical.Unwiden(arg), relation: read, key: g.estimator.KeyOf(arg, rows)}
	}
	return sides[0], sides[1], logical.Interchangeable(sides[0].value.Type(), sides[1].value.Type())
}

func (g *graph) classOf(m member) int {
	for i, c := range g.classes {
		if c.relations&m.relation != 0 && slices.ContainsFunc(c.members, func(other member) bool { return expr.Equal(other.value, m.value) }) {
			return i
		}
	}
	g.classes = append(g.classes, class{members: []member{m}, relations: m.relation})
	return len(g.classes) - 1
}

// merge moves the members of one class into another, and returns that.
func (g *graph) merge(into, from int) int {
	if into == from {
		return into
	}
	g.classes[into].members = append(g.classes[into].members, g.classes[from].members...)
	g.classes[into].relations |= g.classes[from].relations
	g.classes[from] = class{}
	for i := range g.predicates {
		if g.predicates[i].class == from {
			g.predicates[i].class = into
		}
	}
	return into
}

// spans reports whether a class has a member on each side of a join.
func (c *class) spans(left, right set) bool { return c.relations&left != 0 && c.relations&right != 0 }

// simple reports whether a class has one member in each of its relations, so that
// those on one side of a join have all been equated below it.
func (c *class) simple() bool { return len(c.members) == c.relations.size() }

// in returns the best member among some relations, which must hold one.
func (c *class) in(relations set) *member {
	return &c.members[slices.IndexFunc(c.members, func(m member) bool { return relations.holds(m.relation) })]
}

// dueAt reports whether the join of two sets is the first to check a predicate.
func (p *predicate) dueAt(left, right set) bool {
	checkedIn := func(side set) bool { return side.holds(p.needs) && !side.single() }
	return (left | right).holds(p.needs) && !checkedIn(left) && !checkedIn(right)
}
