package estimate

import (
	"math"
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// The shares of rows taken to pass conditions that statistics do not cover.
const (
	equalShare = 0.05
	// intervalShare is for a column that is bounded at both ends.
	intervalShare = 0.01
	likeShare     = 0.1
	otherShare    = 1.0 / 3
)

// Selectivity is the share of rows for which all of some conditions are true.
// The trees that define their columns must have been estimated.
func (e *Estimator) Selectivity(conditions []expr.Expr) float64 {
	share := 1.0
	byColumn, rest := comparisonsByColumn(conditions)
	for _, comparisons := range byColumn {
		share *= e.ColumnSelectivity(comparisons)
	}
	for _, condition := range rest {
		share *= e.general(condition)
	}
	return share
}

// JoinSelectivity is Selectivity among rows that are filtered already, perhaps by
// what these very conditions imply, which must not count twice.
func (e *Estimator) JoinSelectivity(conditions []expr.Expr) float64 {
	above := *e
	above.narrowed = true
	return above.Selectivity(conditions)
}

// narrow notes how many of their values some columns have left after a filter.
func (e *Estimator) narrow(conditions []expr.Expr, columns []*expr.Column, rows float64) {
	for _, column := range columns {
		if p, known := e.profiles[column.ID]; known {
			p.kept, p.keptRows = min(p.kept, rows/p.Distinct), min(p.keptRows, rows)
			e.profiles[column.ID] = p
		}
	}
	byColumn, _ := comparisonsByColumn(conditions)
	for _, comparisons := range byColumn {
		id := comparisons[0].Column.ID
		if p, known := e.profiles[id]; known {
			p.kept = min(p.kept, e.ColumnSelectivity(comparisons))
			e.profiles[id] = p
		}
	}
}

func comparisonsByColumn(conditions []expr.Expr) (byColumn [][]logical.Comparison, rest []expr.Expr) {
	for _, condition := range conditions {
		c, ok := logical.ComparisonOf(condition)
		if !ok {
			rest = append(rest, condition)
			continue
		}
		i := slices.IndexFunc(byColumn, func(list []logical.Comparison) bool { return list[0].Column.ID == c.Column.ID })
		if i < 0 {
			i, byColumn = len(byColumn), append(byColumn, nil)
		}
		byColumn[i] = append(byColumn[i], c)
	}
	return byColumn, rest
}

// ColumnSelectivity is Selectivity for one or more comparisons of the same
// column, which are not independent: two bounds make one interval.
func (e *Estimator) ColumnSelectivity(comparisons []logical.Comparison) float64 {
	p, known := e.profiles[comparisons[0].Column.ID]
	one := equalShare
	if known && e.narrowed {
		one = 1 / Clamp(p.Distinct*p.kept)
	} else if known {
		one = 1 / p.Distinct
	}
	points, from, to, guessed := 1.0, 0.0, 1.0, 1.0
	unranked := map[bool]bool{} // By whether the bound is the upper one.
	for _, c := range comparisons {
		switch c.Op {
		case expr.OpEqual, expr.OpIn:
			points = min(points, one*float64(len(c.Values)))
		case expr.OpIsNull:
			points = min(points, max(p.Nulls/max(p.sourceRows, 1), one*equalShare))
		case expr.OpNotEqual:
			guessed *= max(1-one, otherShare)
		default:
			upper := c.Op == expr.OpLess || c.Op == expr.OpLessEqual
			switch at, ok := p.rank(e.valueOf(c.Values[0])); {
			case !ok:
				unranked[upper] = true
			case upper:
				to = min(to, at)
			default:
				from = max(from, at)
			}
		}
	}
	guessed *= [...]float64{1, otherShare, intervalShare}[len(unranked)]
	return min(points, max((to-from)*guessed, one))
}

// rank is the share of a column's values that lie below one value.
func (p profile) rank(value schema.Value) (float64, bool) {
	at, atOK := onLine(value)
	low, lowOK := onLine(p.Min)
	high, highOK := onLine(p.Max)
	share := (at - low) / (high - low)
	return min(max(share, 0), 1), atOK && lowOK && highOK && high > low && !math.IsNaN(share)
}

func onLine(value schema.Value) (float64, bool) {
	if value.Kind().IsNumeric() {
		return value.Float(), true
	}
	return float64(value.Int()), !value.IsNull() && !value.Kind().IsBytes()
}

func (e *Estimator) general(condition expr.Expr) float64 {
	call, ok := condition.(*expr.Call)
	if !ok {
		return 1.0 / 2
	}
	switch call.Op {
	case expr.OpOr:
		missed := 1.0
		for _, arm := range call.Args {
			missed *= 1 - e.Selectivity(expr.Conjuncts(arm))
		}
		return 1 - missed
	case expr.OpNot:
		return max(1-e.Selectivity(expr.Conjuncts(call.Args[0])), equalShare)
	case expr.OpEqual, expr.OpNotDistinct, expr.OpIsNull, expr.OpInList:
		return equalShare
	case expr.OpNotEqual:
		return 1 - equalShare
	case expr.OpLike:
		return likeShare
	default:
		return otherShare
	}
}
