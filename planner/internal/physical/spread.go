package physical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
)

// spread says where the rows of a step lie.
type spread struct {
	kind spreadKind

	// keys is set if a partitioned row lies where a table row with some of its
	// values as affinity key would. It has one entry for each part of that key:
	// the columns that hold the part, which are all equal.
	keys []logical.ColumnSet
	// picks, if not nil, are the affinity values of the only partitions with rows.
	picks [][]expr.Expr

	// readsTables is set for rows that are everywhere but in the reducer, because
	// they come from replicated tables.
	readsTables bool
	// pinned is set for rows that come from a work table, and so cannot leave the reducer.
	pinned bool
}

type spreadKind uint8

const (
	// everywhere: any run of the stage yields all the rows.
	everywhere spreadKind = iota
	// partitioned: each row comes from one partition. Running the stage on more
	// partitions than it picks adds no rows.
	partitioned
	// onePartition: the stage must run exactly once, on its one pick or else on any partition.
	onePartition
	// reducer: the stage runs in the reducer.
	reducer
)

// once returns the spread as that of a stage that runs once and sees all the
// rows, if it can be one without moving any.
func (s spread) once() (spread, bool) {
	switch {
	case s.kind == everywhere && s.readsTables:
		return spread{kind: onePartition}, true
	case s.kind == everywhere:
		return spread{kind: reducer}, true
	case s.kind == partitioned:
		return spread{kind: onePartition, picks: s.picks}, len(s.picks) == 1
	default:
		return s, true
	}
}

// keepsTogether reports whether rows that agree on some columns lie in one partition.
func (s spread) keepsTogether(columns []*expr.Column) bool {
	set := logical.SetOf(columns...)
	return len(s.keys) > 0 && !slices.ContainsFunc(s.keys, func(part logical.ColumnSet) bool { return !part.Meets(set) })
}

// keysAmong returns, for each part of the spread's key, the index of a column set that holds it.
func (s spread) keysAmong(candidates []logical.ColumnSet) ([]int, bool) {
	indexes := make([]int, len(s.keys))
	for part, columns := range s.keys {
		if indexes[part] = slices.IndexFunc(candidates, columns.Meets); indexes[part] < 0 {
			return nil, false
		}
	}
	return indexes, len(indexes) > 0
}

// equated is what a join's equalities compare: left[i] with right[i]. Each entry
// holds the columns that have that side's value, up to widening.
type equated struct{ left, right []logical.ColumnSet }

// joined returns the spread of a join, if it is right where its inputs lie.
func joined(kind logical.JoinKind, left, right spread, keys equated) (spread, bool) {
	switch {
	case left.kind == everywhere && right.kind == everywhere:
		return spread{kind: everywhere, readsTables: left.readsTables || right.readsTables}, true
	case right.kind == everywhere:
		return beside(left, right, kind == logical.FullJoin, kind == logical.InnerJoin, keys)
	case left.kind == everywhere:
		return beside(right, left, kind != logical.InnerJoin, kind == logical.InnerJoin, keys)
	case colocated(left, right, keys):
		return colocatedSpread(kind, left, right, keys), true
	default:
		return samePlace(left, right)
	}
}

// beside joins rows to a whole copy of the other side. If the join yields rows of
// the copy on their own, as an outer or semi join may, each run would yield them
// again, so there must be only one.
func beside(rows, whole spread, yieldsWhole, inner bool, keys equated) (spread, bool) {
	switch {
	case rows.kind == reducer:
		return rows, !whole.readsTables
	case yieldsWhole:
		return rows.once()
	case inner:
		return rows.withEqual(keys), true
	default:
		return rows, true
	}
}

// colocated reports whether rows with equal join keys lie in the same partition.
func colocated(left, right spread, keys equated) bool {
	if len(left.keys) == 0 || len(left.keys) != len(right.keys) {
		return false
	}
	for part := range left.keys {
		matched := false
		for i := range keys.left {
			matched = matched || left.keys[part].Meets(keys.left[i]) && right.keys[part].Meets(keys.right[i])
		}
		if !matched {
			return false
		}
	}
	return true
}

func colocatedSpread(kind logical.JoinKind, left, right spread, keys equated) spread {
	result := left
	if kind == logical.FullJoin {
		return spread{kind: partitioned, picks: eitherPicks(left.picks, right.picks)}
	}
	if kind == logical.InnerJoin {
		result.keys = make([]logical.ColumnSet, len(left.keys))
		for part := range result.keys {
			result.keys[part] = left.keys[part].Union(right.keys[part])
		}
		result = result.withEqual(keys)
	}
	needsBoth := kind == logical.InnerJoin || kind == logical.SemiJoin
	if needsBoth && right.picks != nil && (left.picks == nil || len(right.picks) < len(left.picks)) {
		result.picks = right.picks
	}
	return result
}

// withEqual adds to the spread's key the columns that an inner join equates with it.
func (s spread) withEqual(keys equated) spread {
	s.keys = slices.Clone(s.keys)
	for part := range s.keys {
		for i := range keys.left {
			if pair := keys.left[i].Union(keys.right[i]); s.keys[part].Meets(pair) {
				s.keys[part] = s.keys[part].Union(pair)
			}
		}
	}
	return s
}

func eitherPicks(a, b [][]expr.Expr) [][]expr.Expr {
	if a == nil || b == nil {
		return nil
	}
	if samePicks(a, b) {
		return a
	}
	return slices.Concat(a, b)
}

// samePlace returns the one place in which two inputs lie whole, if there is one.
func samePlace(a, b spread) (spread, bool) {
	a, aOK := a.once()
	b, bOK := b.once()
	a.pinned = a.pinned || b.pinned
	return a, aOK && bOK && a.kind == b.kind && samePicks(a.picks, b.picks)
}

func samePicks(a, b [][]expr.Expr) bool {
	return slices.EqualFunc(a, b, func(x, y []expr.Expr) bool {
		return slices.EqualFunc(x, y, func(v, w expr.Expr) bool { return expr.Equal(logical.Unwiden(v), logical.Unwiden(w)) })
	})
}
