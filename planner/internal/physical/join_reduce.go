package physical

import "github.com/troupe-db/troupe/planner/logical"

// The methods here shrink a large right side where it lies, before it moves.

// thinnedMethods are for a join that only asks whether a key occurs on the right.
// Each node may then drop its repeats before any rows move.
func (j *joining) thinnedMethods() []method {
	if j.kind < logical.SemiJoin || len(j.rest) > 0 || len(j.equalities) == 0 || j.right.spread.kind != partitioned {
		return nil
	}
	thinned, keys := *j, j.right.keyColumns()
	rows := min(j.right.rows, j.estimator.Groups(j.right.columns, j.right.rows)*j.senders(j.right.spread))
	thinned.right.step = j.right.extend(j.right.keys).group(logical.Unique(keys), nil, rows, true)
	thinned.right.keys = logical.PassOn(keys)
	return surcharged(thinned.hashMethods(), j.right.scanCost()+j.right.rows*probeCost+rows*buildCost)
}

func surcharged(methods []method, cost float64) []method {
	for i := range methods {
		methods[i].cost += cost
	}
	return methods
}

// siftedMethods broadcast a small side only to drop the rows of the other that match nothing, and then
// join what is left. That serves where the small side's rows are yielded on their own, so that no
// broadcast could join them, and where they are too wide to be worth copying and moving again.
func (j *joining) siftedMethods() []method {
	switch {
	case j.kind == logical.FullJoin || len(j.equalities) == 0:
		return nil
	case j.kind != logical.InnerJoin:
		return j.siftRight()
	case max(j.left.rows, j.right.rows) <= maxGatheredGroups || j.options.KeepJoinSides:
		return nil
	default:
		return append(j.siftRight(), j.mirrored().siftRight()...)
	}
}

func (j *joining) siftRight() []method {
	if j.right.spread.kind != partitioned || j.left.spread.pinned || j.left.rows >= j.right.rows {
		return nil
	}
	sift, sifted := j.mirrored(), *j
	sift.kind, sift.mark, sift.rest, sift.needed = logical.SemiJoin, nil, nil, logical.SetOf(j.right.columns...)
	if j.left.table != nil {
		sift.right = j.keysAgain(j.left)
	}
	cost := j.left.scanCost() + j.right.scanCost() + j.left.rows*buildCost*typicalNodes + j.right.rows*probeCost
	if j.left.table == nil || j.left.spread.kind != everywhere {
		cost += sift.right.costOf(move{kind: broadcast})
		sift.right.step = sift.right.broadcast()
	}
	if stored := sift.right.step; j.left.table == nil {
		sifted.left.step = receive(stored.source, stored.columns, stored.spread)
	}
	match := j.estimator.MatchOf(logical.NewJoin(logical.SemiJoin, j.right.node, j.left.node, j.equalities), j.right.rows)
	sift.rows = match.Rows(logical.SemiJoin, j.right.rows, j.left.rows)
	sifted.right.step = sift.hash(placement{result: j.right.spread}, false)
	return surcharged(sifted.hashMethods(), cost)
}

// keysAgain scans a side's table a second time, for its keys alone.
func (j *joining) keysAgain(s side) side {
	columns, read := s.keyColumns(), logical.Uses(&logical.Project{Items: s.keys})
	s.step = j.build(s.node, wish{columns: read}).extend(s.keys).arrange(logical.Unique(columns))
	s.keys = logical.PassOn(columns)
	return s
}
