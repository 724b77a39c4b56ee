package physical

import (
	"fmt"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// Options are the settings of one Build.
type Options struct {
	Partitions int
	// KeepJoinSides always drives a join from its left side.
	KeepJoinSides bool
}

// Plan is a distributed plan that can explain itself. It never changes.
type Plan struct {
	Message    *messages.Plan
	stages     []*stage
	partitions int
}

// Build plans a query that the rules have rewritten.
func Build(query *logical.Query, estimator *estimate.Estimator, options Options) *Plan {
	b := &builder{
		columns: query.Columns, estimator: estimator, options: options,
		shared: map[*logical.Query]*stage{}, recursions: map[expr.ColumnID]uint32{},
	}
	plan := &Plan{Message: &messages.Plan{}, partitions: options.Partitions}
	b.assemble(plan, &stage{root: b.whole(b.exactly(query.Root, query.Root.Output()))})
	return plan
}

type builder struct {
	columns   *logical.Columns
	estimator *estimate.Estimator
	options   Options
	shared    map[*logical.Query]*stage
	// recursions holds the operator id of each Recursion whose step is being built.
	recursions map[expr.ColumnID]uint32
	lastID     uint32
}

// assemble adds a stage to a plan, after those that it reads, and numbers its operators.
func (b *builder) assemble(plan *Plan, s *stage) {
	var visit func(*step)
	visit = func(step *step) {
		if step.operator.Id == 0 {
			step.operator.Id = b.newID()
		}
		for _, input := range slices.Backward(step.inputs) {
			visit(input)
		}
		if source := step.source; source != nil {
			if source.number == 0 {
				b.assemble(plan, source)
			}
			step.operator.GetReceive().Stage = uint32(source.number - 1)
		}
	}
	visit(s.root)
	plan.stages, plan.Message.Stages = append(plan.stages, s), append(plan.Message.Stages, s.encode())
	s.number = len(plan.stages)
}

func (b *builder) newID() uint32 {
	b.lastID++
	return b.lastID
}

// wish is what an operator asks of its input.
type wish struct {
	// columns must be there. Others may be, in any order.
	columns logical.ColumnSet
	// order saves a sort if it comes cheaply, and limit is then the rows wanted; 0 for all.
	order []logical.SortKey
	limit float64
	// above is what a scan may use to pick its index.
	above nesting
	// grouping saves an exchange if each of its groups lies in one place.
	grouping grouping
}

// exactly builds a tree with just some columns, in order.
func (b *builder) exactly(n logical.Node, columns []*expr.Column) *step {
	return b.build(n, wish{columns: logical.SetOf(columns...)}).arrange(columns)
}

func (b *builder) build(node logical.Node, w wish) *step {
	b.estimator.Rows(node)
	switch n := node.(type) {
	case *logical.Scan:
		return b.scan(n, nil, n, w)
	case *logical.Values:
		return b.values(n)
	case *logical.Filter:
		return b.filter(n, w)
	case *logical.Project:
		return b.project(n, w)
	case *logical.Join:
		return b.join(n, w)
	case *logical.Aggregate:
		return b.aggregate(n, w.grouping)
	case *logical.Sort:
		return b.sort(n, nil, w.columns)
	case *logical.Limit:
		return b.limit(n, w.columns)
	case *logical.Window:
		return b.window(n, w.columns)
	case *logical.Expand:
		return b.expand(n)
	case *logical.Unnest:
		return b.unnest(n, w)
	case *logical.SetOperation:
		return b.union(n)
	case *logical.Recursion:
		return b.recursion(n)
	case *logical.WorkTable:
		return b.workTable(n)
	case *logical.Shared:
		return b.readShared(n)
	default:
		panic(fmt.Sprintf("planner: no operator for %T", node))
	}
}

// input builds the one input of a node, with what the node reads added to a wish.
// Rows that are everywhere stay so only if every run would agree on the node's output.
func (b *builder) input(n logical.Node, w wish) *step {
	w.columns = w.columns.Union(logical.Uses(n))
	input := b.build(*logical.Inputs(n)[0], w)
	if input.spread.kind == everywhere && !logical.Repeatable(n) {
		return b.whole(input)
	}
	return input
}

func (b *builder) values(n *logical.Values) *step {
	values := &messages.Operator_Values{Rows: noColumns.encodeRows(n.Rows)}
	place := spread{kind: everywhere}
	if !logical.Repeatable(n) {
		place.kind = reducer
	}
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_Values_{Values: values}},
		columns:  n.Columns, rows: b.estimator.Rows(n), spread: place,
		describe: func() string { return "Values, " + count(len(n.Rows), "row") },
	})
}

func (b *builder) filter(n *logical.Filter, w wish) *step {
	if scan, ok := n.Input.(*logical.Scan); ok && logical.Repeatable(n) {
		return b.scan(scan, expr.Conjuncts(n.Condition), n, w)
	}
	if w.above.conditions = slices.Concat(w.above.conditions, expr.Conjuncts(n.Condition)); !logical.Repeatable(n) {
		w.above = nesting{}
	}
	input := b.input(n, w)
	return input.where(n.Condition, w.columns.Select(input.columns), b.estimator.Rows(n))
}

func (b *builder) project(n *logical.Project, w wish) *step {
	needed := &logical.Project{Input: n.Input}
	var seen logical.ColumnSet
	for _, item := range n.Items {
		if w.columns.Has(item.Column.ID) && !seen.Has(item.Column.ID) {
			seen.Add(item.Column)
			needed.Items = append(needed.Items, item)
		}
	}
	input := b.input(needed, wish{order: w.order, limit: w.limit, grouping: w.grouping})
	if !slices.ContainsFunc(needed.Items, func(item logical.Item) bool { return !item.PassesOn() }) {
		return input
	}
	return input.project(needed.Items)
}

func (b *builder) expand(n *logical.Expand) *step {
	input := b.input(n, wish{})
	expand := &messages.Operator_Expand{Projections: input.columns.encodeRows(n.Rows)}
	return input.then(&messages.Operator{Kind: &messages.Operator_Expand_{Expand: expand}}, n.Columns, b.estimator.Rows(n),
		func() string { return "Expand to " + list(n.Rows, tuple) })
}

func (b *builder) unnest(n *logical.Unnest, w wish) *step {
	w.above.iterators = append(slices.Clip(w.above.iterators), n)
	input := b.input(n, wish{columns: w.columns, above: w.above})
	unnest := &messages.Operator_Unnest{Lists: input.columns.encodeAll(n.Lists)}
	return input.then(&messages.Operator{Kind: &messages.Operator_Unnest_{Unnest: unnest}},
		slices.Concat(input.columns, n.Columns), b.estimator.Rows(n), func() string { return "Unnest " + names(n.Lists) })
}
