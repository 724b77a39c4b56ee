package physical

import (
	"math"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/logical"
)

// hashMethods lists the hash joins: for each placement, a table built of either side.
func (j *joining) hashMethods() []method {
	var methods []method
	reading := j.left.scanCost() + j.right.scanCost()
	for _, p := range j.placements() {
		leftBuild, leftProbe := j.work(j.left, p.left, p.result)
		rightBuild, rightProbe := j.work(j.right, p.right, p.result)
		if len(j.equalities) == 0 {
			p.cost += j.left.rows * j.right.rows * probeCost / min(j.runs(p.result), typicalNodes)
		}
		methods = append(methods, method{p.cost + reading + rightBuild + leftProbe, func() *step { return j.hash(p, false) }})
		if j.kind != logical.MarkJoin && !j.options.KeepJoinSides {
			methods = append(methods, method{p.cost + reading + leftBuild + rightProbe, func() *step { return j.hash(p, true) }})
		}
	}
	return methods
}

// work is the cost of building a hash table of a side, and of probing one with it.
// Each run probes with all of a side that is everywhere, but a node builds it only once.
func (j *joining) work(s side, m move, result spread) (build, probe float64) {
	build, probe = s.rows*buildCost, s.rows*probeCost
	switch place, _ := s.after(m); {
	case place.kind == everywhere:
		return build * min(j.runs(result), typicalNodes), probe * j.runs(result)
	case place.pinned:
		return math.Inf(1), probe // The other side's table serves every round.
	default:
		return build, probe
	}
}

func (j *joining) hash(p placement, buildLeft bool) *step {
	probe, build, wanted := j.left, j.right, j.needed.Union(logical.UsedBy(j.rest...))
	if j.kind == logical.InnerJoin || j.kind == logical.SemiJoin {
		probe.step = j.withoutNullKeys(j.left, p.left)
	}
	if j.kind != logical.FullJoin {
		build.step = j.withoutNullKeys(j.right, p.right)
	}
	probe.step, build.step = j.perform(probe, p.left, wanted), j.perform(build, p.right, wanted)
	if buildLeft {
		probe, build = build, probe
	}
	kind := joinKind(j.kind, buildLeft)
	if j.kind == logical.FullJoin || buildLeft && j.kind != logical.InnerJoin {
		build.operator.SameEverywhere = false // Each run marks its own matches in the table.
	}
	both, columns := j.layouts(probe.columns, build.columns)
	join := &messages.Operator_Join{Kind: kind, Condition: both.encodeCondition(j.rest), Emit: both.positions(columns)}
	left, right := probe.columns.positions(probe.keyColumns()), build.columns.positions(build.keyColumns())
	for i, nullsMatch := range j.nullsMatch {
		join.Keys = append(join.Keys, &messages.Operator_JoinKey{Left: left[i], Right: right[i], NullsMatch: nullsMatch})
	}
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_Join_{Join: join}},
		inputs:   []*step{probe.step, build.step}, columns: columns, rows: j.rows, spread: p.result,
		describe: func() string { return describeHashJoin(kind, j.equalities, j.rest) },
	})
}
