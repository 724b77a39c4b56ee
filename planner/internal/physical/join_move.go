package physical

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
)

// move is what is done to one side of a join to bring it to the other.
type move struct {
	kind moveKind
	// keys are the equalities by which a repartition goes.
	keys []int
}

type moveKind uint8

const (
	stay moveKind = iota
	broadcast
	repartition
	gather
)

// moveToJoin is the repartition that brings the other side's rows to their matches in this one.
func (s side) moveToJoin() move {
	keys, _ := s.spread.keysAmong(s.holders)
	return move{kind: repartition, keys: keys}
}

// after returns the spread of a side once it has moved, if it can move so.
func (s side) after(m move) (spread, bool) {
	switch m.kind {
	case stay:
		return s.spread, true
	case gather:
		return spread{kind: reducer, pinned: s.spread.pinned}, true
	case broadcast:
		return spread{kind: everywhere}, !s.spread.pinned && s.spread.kind != everywhere
	default:
		place := spread{kind: partitioned}
		for _, key := range m.keys {
			place.keys = append(place.keys, s.holders[key])
		}
		return place, !s.spread.pinned && len(m.keys) > 0
	}
}

func (s side) costOf(m move) float64 {
	switch place, _ := s.spread.once(); {
	case m.kind == stay:
		return 0
	case m.kind == broadcast:
		return 2*stageCost + s.volume()*broadcastCost*typicalNodes
	case m.kind == repartition:
		return 2*stageCost + s.volume()*repartitionCost
	case place.kind == reducer:
		return 0
	default:
		return stageCost + s.volume()*gatherCost
	}
}

// volume is a side's size in typical rows.
func (s side) volume() float64 { return s.rows * estimate.Width(s.columns) }

// leastNullShare is the share of NULLs among a join's keys from which they are worth a filter.
const leastNullShare = 0.05

// withoutNullKeys drops, before a repartition, the rows that a NULL key keeps from matching: they
// would all go to one partition. It is for a side whose unmatched rows are not yielded.
func (j *joining) withoutNullKeys(s side, m move) *step {
	var present []expr.Expr
	for i, key := range s.keys {
		column, ok := logical.Unwiden(key.Value).(*expr.Column)
		if !ok || m.kind != repartition || j.nullsMatch[i] || logical.NeverNull(s.node, column) {
			continue
		}
		if isNull := expr.IsNull(column); j.estimator.Selectivity([]expr.Expr{isNull}) >= leastNullShare {
			present = append(present, expr.Not(isNull))
		}
	}
	if present == nil {
		return s.step
	}
	return s.where(expr.And(present...), s.columns, estimate.Clamp(s.rows*j.estimator.Selectivity(present)))
}

// perform computes a side's keys and moves it, with only those and the columns that are still wanted.
func (b *builder) perform(s side, m move, wanted logical.ColumnSet) *step {
	keyed := s.extend(s.keys)
	if m.kind == stay {
		return keyed
	}
	keyed = keyed.arrange(wanted.With(s.keyColumns()...).Select(keyed.columns))
	switch m.kind {
	case gather:
		return b.gather(keyed)
	case broadcast:
		return keyed.broadcast()
	default:
		by := make([]*expr.Column, len(m.keys))
		for i, key := range m.keys {
			by[i] = s.keys[key].Column
		}
		return keyed.repartition(by)
	}
}
