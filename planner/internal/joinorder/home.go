package joinorder

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// home says roughly where an order's rows lie: it is the index of the class whose value picks
// their partition, or one of the constants. Package physical decides what really moves.
type home int

const (
	anywhere   home = -1
	everywhere home = -2
)

// The costs of moving a row of typical width, where yielding it costs 1.
const repartitionWeight, broadcastWeight = 2, 4

// homeOf finds the class that holds the first affinity column of the table under a relation.
func (g *graph) homeOf(node logical.Node) home {
	switch n := node.(type) {
	case *logical.Filter, *logical.Project, *logical.Aggregate:
		return g.homeOf(*logical.Inputs(n)[0])
	case *logical.Values:
		return everywhere
	case *logical.Scan:
		if n.Table.Replicated {
			return everywhere
		}
		return home(slices.IndexFunc(g.classes, func(c class) bool {
			return len(n.Table.Affinity) > 0 && slices.ContainsFunc(c.members, func(m member) bool {
				column, ok := m.value.(*expr.Column)
				return ok && n.Covers(n.Table.Affinity[:1], logical.SetOf(column))
			})
		}))
	default:
		return anywhere
	}
}

// widthOf leaves out the columns of a relation's own filter, which are seldom wanted above it.
func widthOf(node logical.Node) float64 {
	columns := node.Output()
	if _, ok := node.(*logical.Filter); ok {
		tested := logical.Uses(node)
		columns = slices.DeleteFunc(slices.Clone(columns), func(column *expr.Column) bool { return tested.Has(column.ID) })
	}
	return estimate.Width(columns)
}

// meet returns the cost of bringing two orders' rows together, and where their join then lies.
func (g *graph) meet(a, b *order) (cost float64, at home) {
	if a.volume() < b.volume() {
		a, b = b, a
	}
	joinsOn := func(h home) bool { return h >= 0 && g.classes[h].spans(a.relations, b.relations) }
	switch {
	case a.home == everywhere:
		return 0, b.home
	case b.home == everywhere || a.home == b.home && joinsOn(a.home):
		return 0, a.home
	case joinsOn(a.home):
		return b.volume() * repartitionWeight, a.home
	case joinsOn(b.home) && a.volume()*repartitionWeight < b.volume()*broadcastWeight:
		return a.volume() * repartitionWeight, b.home
	default:
		return b.volume() * broadcastWeight, a.home
	}
}

func (o *order) volume() float64 { return o.rows * o.width }
