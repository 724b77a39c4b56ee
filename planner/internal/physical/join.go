package physical

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// joining is a join whose method is being chosen.
type joining struct {
	*builder
	kind        logical.JoinKind
	mark        *expr.Column
	left, right side
	// equalities[i] is the condition that equates left.keys[i] and right.keys[i].
	equalities []expr.Expr
	nullsMatch []bool
	// rest are the other conditions.
	rest     []expr.Expr
	needed   logical.ColumnSet
	grouping grouping
	rows     float64
}

// side is one input of a join.
type side struct {
	*step
	node logical.Node
	// keys are its values in the equalities, and holders the columns that have them.
	keys    []logical.Item
	holders []logical.ColumnSet
}

// method is one way to do a join.
type method struct {
	cost  float64
	build func() *step
}

func (b *builder) join(n *logical.Join, w wish) *step {
	inputs := wish{columns: w.columns.Union(logical.Uses(n))}
	j := &joining{builder: b, kind: n.Kind, mark: n.Mark, needed: w.columns, grouping: w.grouping, rows: b.estimator.Rows(n)}
	j.left, j.right = side{step: b.build(n.Left, inputs), node: n.Left}, side{step: b.build(n.Right, inputs), node: n.Right}
	if j.left.spread.kind == everywhere && !logical.Repeatable(n) {
		j.left.step = b.whole(j.left.step)
	}
	if len(n.Conditions()) == 0 && n.Kind >= logical.SemiJoin {
		j.right.step = b.keepFirst(j.right.step, firstRow())
	}
	for _, condition := range n.Conditions() {
		j.addCondition(condition)
	}
	methods := slices.Concat(j.hashMethods(), j.lookupMethods(), j.thinnedMethods(), j.siftedMethods())
	return slices.MinFunc(methods, func(a, b method) int { return cmp.Compare(a.cost, b.cost) }).build()
}

func (j *joining) addCondition(condition expr.Expr) {
	equality, ok := logical.EqualityOf(condition, logical.SetOf(j.right.columns...))
	if !ok || logical.UsedBy(equality.Outside).Empty() {
		j.rest = append(j.rest, condition)
		return
	}
	j.equalities, j.nullsMatch = append(j.equalities, condition), append(j.nullsMatch, equality.NullsMatch)
	j.left.addKey(j.columns, j.guarded(equality.Outside, j.left))
	j.right.addKey(j.columns, j.guarded(equality.Inside, j.right))
}

// guarded keeps a key that can fail behind the conditions on its side that were
// written before it, since keys are computed first. Those conditions still reject
// the rows whose key is skipped.
func (j *joining) guarded(key expr.Expr, s side) expr.Expr {
	if !expr.CanFail(key) {
		return key
	}
	guards := slices.DeleteFunc(slices.Clone(j.rest), func(condition expr.Expr) bool {
		return expr.Volatile(condition) || !logical.UsedBy(condition).Within(logical.SetOf(s.columns...))
	})
	return expr.Fold(&expr.Call{Op: expr.OpCase, Args: []expr.Expr{expr.And(guards...), key, expr.Null(key.Type())}, Typ: key.Type()})
}

func (s *side) addKey(columns *logical.Columns, value expr.Expr) {
	key := columns.Define(logical.Unwiden(value).String(), value)
	holders := logical.SetOf(key.Column)
	if column, ok := logical.Unwiden(value).(*expr.Column); ok {
		holders.Add(column)
	}
	s.keys, s.holders = append(s.keys, key), append(s.holders, holders)
}

func (s side) keyColumns() []*expr.Column { return (&logical.Project{Items: s.keys}).Output() }

func (s side) scanCost() float64 {
	if s.table == nil {
		return 0
	}
	return s.table.path.cost
}

// mirrored returns the join with its sides swapped, which keeps an inner join's meaning.
func (j *joining) mirrored() *joining {
	mirror := *j
	mirror.left, mirror.right = j.right, j.left
	return &mirror
}

// placement is where the two sides go, what that costs, and where the result then lies.
type placement struct {
	left, right move
	result      spread
	cost        float64
}

// placements lists the ways to bring matching rows together. Gathering both sides always works.
func (j *joining) placements() []placement {
	all := move{kind: repartition}
	for i := range j.equalities {
		all.keys = append(all.keys, i)
	}
	candidates := [][2]move{
		{{kind: stay}, {kind: stay}},
		{{kind: stay}, {kind: broadcast}},
		{{kind: broadcast}, {kind: stay}},
		{j.right.moveToJoin(), {kind: stay}},
		{{kind: stay}, j.left.moveToJoin()},
		{all, all},
		{{kind: gather}, {kind: gather}},
	}
	var placements []placement
	width := estimate.Width(j.needed.Select(slices.Concat(j.left.columns, j.right.columns)))
	for _, moves := range candidates {
		left, leftOK := j.left.after(moves[0])
		right, rightOK := j.right.after(moves[1])
		result, ok := joined(j.kind, left, right, equated{j.left.holders, j.right.holders})
		if !leftOK || !rightOK || !ok {
			continue
		}
		cost := j.left.costOf(moves[0]) + j.right.costOf(moves[1]) + j.costOfRegrouping(j.grouping, result, j.rows, width)
		if result.kind != reducer {
			cost += stageCost // The rows have yet to be gathered.
		}
		placements = append(placements, placement{moves[0], moves[1], result, cost})
	}
	return placements
}

// layouts returns the columns that a join's condition and emit address, and those that it yields.
func (j *joining) layouts(first, second layout) (both, yielded layout) {
	both = slices.Concat(first, second)
	if j.mark != nil {
		both = append(both, j.mark)
	}
	return both, j.needed.Select(both)
}

// joinKind names a kind for the executor, whose right side is the one it builds.
func joinKind(kind logical.JoinKind, swapped bool) messages.Operator_JoinKind {
	kinds := map[logical.JoinKind][2]messages.Operator_JoinKind{
		logical.InnerJoin: {messages.Operator_JOIN_KIND_INNER, messages.Operator_JOIN_KIND_INNER},
		logical.LeftJoin:  {messages.Operator_JOIN_KIND_LEFT, messages.Operator_JOIN_KIND_RIGHT},
		logical.FullJoin:  {messages.Operator_JOIN_KIND_FULL, messages.Operator_JOIN_KIND_FULL},
		logical.SemiJoin:  {messages.Operator_JOIN_KIND_SEMI, messages.Operator_JOIN_KIND_RIGHT_SEMI},
		logical.AntiJoin:  {messages.Operator_JOIN_KIND_ANTI, messages.Operator_JOIN_KIND_RIGHT_ANTI},
		logical.MarkJoin:  {messages.Operator_JOIN_KIND_MARK},
	}[kind]
	if swapped {
		return kinds[1]
	}
	return kinds[0]
}
