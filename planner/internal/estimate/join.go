package estimate

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// leastUnmatched is the share of rows taken to have no match, where a query cares about those.
const leastUnmatched = 0.2

// Key describes one side of an equality in a join.
type Key struct {
	// Distinct counts its values among the rows of its own input.
	Distinct float64
	// table is the scan of a column that is not unique in it, or nil.
	table     *logical.Scan
	tableRows float64
}

// KeyOf describes an expression over an input of some number of rows.
func (e *Estimator) KeyOf(value expr.Expr, rows float64) Key {
	key := Key{Distinct: e.Distinct(value, rows)}
	if column, ok := logical.Unwiden(value).(*expr.Column); ok {
		const nearlyAll = 0.9
		if p := e.profiles[column.ID]; p.Distinct < nearlyAll*p.sourceRows {
			key.table, key.tableRows = p.source, p.sourceRows
		}
	}
	return key
}

// Match is how two inputs are joined.
type Match struct {
	// Keys pairs what is equated on the left and on the right.
	Keys [][2]Key
	// Rest is the selectivity of the other conditions.
	Rest float64
}

// Rows is how many rows a join yields.
func (m Match) Rows(kind logical.JoinKind, left, right float64) float64 {
	values := m.values(left, right)
	pairs := left * right / values * m.Rest
	// The side with fewer values is taken to have only values that the other has.
	matched := min(left*min(1, m.rightValues(right)/values), pairs)
	switch kind {
	case logical.LeftJoin:
		return max(pairs, left)
	case logical.FullJoin:
		return max(pairs, left, right)
	case logical.SemiJoin:
		return Clamp(matched)
	case logical.AntiJoin:
		return Clamp(max(left-matched, left*leastUnmatched))
	case logical.MarkJoin:
		return left
	default:
		return Clamp(pairs)
	}
}

// values is how many combinations the keys take in both sides together.
func (m Match) values(left, right float64) float64 {
	both, widest := 1.0, 1.0
	for _, pair := range m.Keys {
		distinct := max(min(pair[0].Distinct, left), min(pair[1].Distinct, right))
		both, widest = Clamp(both*distinct), max(widest, distinct)
	}
	// The parts of a composite key combine in no more ways than its table has rows.
	for side := range 2 {
		if rows, ok := m.oneTable(side); ok {
			both = min(both, max(rows, widest))
		}
	}
	return both
}

func (m Match) rightValues(right float64) float64 {
	values := 1.0
	for _, pair := range m.Keys {
		values = min(values*pair[1].Distinct, right)
	}
	return values
}

// oneTable returns the rows of the table from which all of one side's keys come.
func (m Match) oneTable(side int) (float64, bool) {
	var first Key
	for i, pair := range m.Keys {
		if i == 0 {
			first = pair[side]
		}
		if pair[side].table != first.table {
			return 0, false
		}
	}
	return first.tableRows, first.table != nil
}

// MatchOf describes the conditions of a join.
func (e *Estimator) MatchOf(join *logical.Join, leftRows float64) Match {
	var match Match
	var rest []expr.Expr
	rightRows, right := e.Rows(join.Right), logical.OutputSet(join.Right)
	for _, condition := range join.Conditions() {
		if equality, ok := logical.EqualityOf(condition, right); ok {
			match.Keys = append(match.Keys, [2]Key{e.KeyOf(equality.Outside, leftRows), e.KeyOf(equality.Inside, rightRows)})
		} else {
			rest = append(rest, condition)
		}
	}
	match.Rest = e.JoinSelectivity(rest)
	if join.Kind == logical.LeftJoin || join.Kind == logical.FullJoin {
		e.padWithNulls(join.Right.Output())
	}
	return match
}

// padWithNulls notes that an outer join leaves some columns NULL in its unmatched rows.
func (e *Estimator) padWithNulls(columns []*expr.Column) {
	for _, column := range columns {
		if p, known := e.profiles[column.ID]; known {
			p.Nulls = max(p.Nulls, leastUnmatched*p.sourceRows)
			e.profiles[column.ID] = p
		}
	}
}

func (e *Estimator) join(n *logical.Join) float64 {
	return e.MatchOf(n, e.rows[n.Left]).Rows(n.Kind, e.rows[n.Left], e.rows[n.Right])
}
