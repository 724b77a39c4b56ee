package joinorder

import (
	"math"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// ReduceAggregates keeps an aggregate from computing groups that the join above
// it will drop, as is the fate of most groups of a correlated subquery. It semi
// joins the aggregate's input to a copy of some small part of the join's other
// side, one that holds every key value that the whole side has.
func ReduceAggregates(tree *logical.Query, estimator *estimate.Estimator) {
	r := reducer{estimator, tree.Columns}
	estimator.Rows(tree.Root)
	logical.Transform(tree.Root, func(node logical.Node) logical.Node {
		if join, ok := node.(*logical.Join); ok && join.Kind != logical.FullJoin {
			r.reduce(join.Right, join.Left, join.Conditions())
			if join.Kind == logical.InnerJoin {
				r.reduce(join.Left, join.Right, join.Conditions())
			}
		}
		return node
	})
}

type reducer struct {
	estimator *estimate.Estimator
	columns   *logical.Columns
}

// source is a tree with a column that holds every value worth grouping by a key.
type source struct {
	tree        logical.Node
	column, key *expr.Column
	cost        float64
}

// Costs are in rows scanned.
const (
	// groupWeight is for one row that is grouped, and most likely moved first.
	groupWeight = 20
	// worthwhileShare is how much of the aggregate's cost may be left.
	worthwhileShare = 0.3
	// leastInput is the size below which an aggregate is not worth another join.
	leastInput = 10_000
	// maxSourceNodes bounds what is copied.
	maxSourceNodes = 8
)

func (r reducer) reduce(side, other logical.Node, conditions []expr.Expr) {
	aggregate, above := aggregateAtTop(side)
	if aggregate == nil || r.estimator.Rows(aggregate.Input) < leastInput {
		return
	}
	input := r.estimator.Rows(aggregate.Input)
	best := source{cost: input * groupWeight * worthwhileShare}
	for _, condition := range conditions {
		key, column, ok := equatedColumns(condition, logical.SetOf(aggregate.Keys...))
		if !ok || !logical.OutputSet(other).Has(column.ID) {
			continue
		}
		rowsPerValue := input / r.estimator.Distinct(key, input)
		eachHolder(other, column, func(tree logical.Node, column *expr.Column) {
			kept := r.estimator.Distinct(column, r.estimator.Rows(tree)) * rowsPerValue
			if cost := r.costOfCopy(tree) + kept*groupWeight; cost < best.cost {
				best = source{tree, column, key, cost}
			}
		})
	}
	if best.tree == nil {
		return
	}
	values, fresh := r.columns.Clone(best.tree)
	equality := logical.Equate(best.key, fresh.Column(best.column))
	aggregate.Input = Choose(logical.NewJoin(logical.SemiJoin, aggregate.Input, values, []expr.Expr{equality}), r.estimator)
	for _, node := range above {
		r.estimator.Record(node, r.estimator.Rows(node)*r.estimator.Rows(aggregate.Input)/input)
	}
}

// aggregateAtTop finds the aggregate under a tree's Projects and Filters, and
// lists the nodes down to and including it.
func aggregateAtTop(node logical.Node) (*logical.Aggregate, []logical.Node) {
	switch n := node.(type) {
	case *logical.Aggregate:
		return n, []logical.Node{n}
	case *logical.Project, *logical.Filter:
		aggregate, path := aggregateAtTop(*logical.Inputs(n)[0])
		return aggregate, append(path, n)
	default:
		return nil, nil
	}
}

// equatedColumns reads a condition as "inside = outside", where NULL matches nothing.
func equatedColumns(condition expr.Expr, set logical.ColumnSet) (inside, outside *expr.Column, ok bool) {
	equality, ok := logical.EqualityOf(condition, set)
	if !ok || equality.NullsMatch {
		return nil, nil, false
	}
	inside, insideOK := logical.Unwiden(equality.Inside).(*expr.Column)
	outside, outsideOK := logical.Unwiden(equality.Outside).(*expr.Column)
	return inside, outside, insideOK && outsideOK && logical.Interchangeable(inside.Typ, outside.Typ)
}

// eachHolder visits a tree that yields a column, and each tree within it through
// which every value of that column has passed, in that column or an equal one.
func eachHolder(tree logical.Node, column *expr.Column, visit func(logical.Node, *expr.Column)) {
	visit(tree, column)
	holders := []*expr.Column{column}
	if join, ok := tree.(*logical.Join); ok && (join.Kind == logical.InnerJoin || join.Kind == logical.SemiJoin) {
		for _, condition := range join.Conditions() {
			if _, equal, ok := equatedColumns(condition, logical.SetOf(column)); ok {
				holders = append(holders, equal)
			}
		}
	}
	for _, input := range logical.Inputs(tree) {
		if held := logical.OutputSet(*input).Select(holders); len(held) > 0 {
			eachHolder(*input, held[0], visit)
		}
	}
}

// costOfCopy is that of running a tree a second time; infinite if it cannot be done.
func (r reducer) costOfCopy(tree logical.Node) float64 {
	if size, repeatable := logical.Measure(tree); !repeatable || size > maxSourceNodes || !logical.Closed(tree) {
		return math.Inf(1)
	}
	cost := r.estimator.Rows(tree) * groupWeight
	logical.Walk(tree, func(node logical.Node) { cost += r.estimator.Rows(node) })
	return cost
}
