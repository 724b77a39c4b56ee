package physical

import "github.com/troupe-db/troupe/planner/logical"

// The methods here shrink a large right side where it lies, before it moves.

// thinnedMethods are for a join that only asks whether a key occurs on the right.
// Each partition may then drop its repeats before any rows move.
func (j *joining) thinnedMethods() []method {
	if j.kind < logical.SemiJoin || len(j.rest) > 0 || len(j.equalities) == 0 || j.right.spread.kind != partitioned {
		return nil
	}
	thinned, keys := *j, j.right.keyColumns()
	rows := min(j.right.rows, j.estimator.Groups(j.right.columns, j.right.rows)*j.runs(j.right.spread))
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

// siftedMethods are for a small left side that cannot simply be broadcast, since
// its rows are yielded on their own. It is broadcast all the same, but first only
// to drop the right rows that match nothing.
func (j *joining) siftedMethods(n *logical.Join) []method {
	if j.kind == logical.InnerJoin || j.kind == logical.FullJoin || len(j.equalities) == 0 ||
		j.right.spread.kind != partitioned || j.left.spread.pinned || j.left.rows >= j.right.rows {
		return nil
	}
	stored, cost := j.left.broadcast(), j.left.costOf(move{kind: broadcast})+j.left.scanCost()+j.right.scanCost()

	sift := j.mirrored()
	sift.kind, sift.mark, sift.rest, sift.needed = logical.SemiJoin, nil, nil, logical.SetOf(j.right.columns...)
	sift.right.step = stored
	match := j.estimator.MatchOf(logical.NewJoin(logical.SemiJoin, n.Right, n.Left, j.equalities), j.right.rows)
	sift.rows = match.Rows(logical.SemiJoin, j.right.rows, j.left.rows)
	cost += j.left.rows*buildCost*typicalNodes + j.right.rows*probeCost

	sifted := *j
	sifted.left.step = receive(stored.source, stored.columns, stored.spread)
	sifted.right.step = sift.hash(placement{result: j.right.spread}, false)
	return surcharged(sifted.hashMethods(), cost)
}
