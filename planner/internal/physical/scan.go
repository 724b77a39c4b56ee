package physical

import (
	"math"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// tableScan is a table with the conditions on it, and the best way to read it alone.
type tableScan struct {
	*logical.Scan
	conditions []expr.Expr
	// rows is the table's, before the conditions.
	rows float64
	path path
}

// path is a way to find a table's rows.
type path struct {
	access messages.Operator_Scan_Access
	index  *schema.Index
	ranges []keyRange
	// clauses are those of a search.
	clauses []searchClause
	// share is the part of the table that is fetched.
	share float64
	// sorted is set if the rows come in the order wished for, perhaps by reading in reverse.
	sorted, reverse bool
	cost            float64
}

// scan reads a table. Filtered is the node for the rows that pass the conditions.
func (b *builder) scan(n *logical.Scan, conditions []expr.Expr, filtered logical.Node, w wish) *step {
	table := &tableScan{Scan: n, conditions: conditions, rows: b.estimator.Rows(n)}
	place, rows := b.spreadOf(table), b.estimator.Rows(filtered)
	table.path = b.choosePath(table, place, rows, w)
	columns := w.columns.Select(n.Columns)
	return newStep(step{
		operator: &messages.Operator{Kind: &messages.Operator_Scan_{Scan: table.encode(table.path, columns)}},
		columns:  columns, rows: rows, spread: place, sorted: table.path.sorted, table: table, indexes: table.path.indexes(),
		describe: func() string { return "Scan " + describeScan(table, table.path) },
	})
}

func (t *tableScan) columnsOf(fields []schema.ColumnID) []*expr.Column {
	columns := make([]*expr.Column, len(fields))
	for i, field := range fields {
		columns[i] = t.ColumnOf(field)
	}
	return columns
}

func fieldsOf(index *schema.Index) []schema.ColumnID {
	fields := make([]schema.ColumnID, len(index.Columns))
	for i, column := range index.Columns {
		fields[i] = column.Column
	}
	return fields
}

// spreadOf says where a table's rows lie. Conditions that fix the affinity key
// leave only the partitions of those values.
func (b *builder) spreadOf(t *tableScan) spread {
	switch {
	case t.System:
		return spread{kind: reducer}
	case t.Table.Replicated:
		return spread{kind: everywhere, readsTables: true}
	}
	place, affinity := spread{kind: partitioned}, t.columnsOf(t.Table.Affinity)
	if slices.Contains(affinity, nil) {
		return place
	}
	for _, column := range affinity {
		place.keys = append(place.keys, logical.SetOf(column))
	}
	if set, ok := (rangeFinder{b.estimator, affinity, true}).find(t.conditions, nil); ok {
		for _, r := range set.ranges {
			place.picks = append(place.picks, r.prefix)
		}
	}
	return place
}

// choosePath returns the cheapest way to read the rows that pass a table's conditions.
func (b *builder) choosePath(t *tableScan, place spread, passing float64, w wish) path {
	runs, sorting := b.runs(place), 0.0
	if w.limit > 0 {
		sorting = passing * sortCost
	}
	best := path{cost: t.rows * scanCost}
	if place.kind == partitioned {
		best.cost *= runs / float64(b.options.Partitions)
	}
	if t.System {
		return best
	}
	candidates, evaluating := b.seekingPaths(t, runs, passing, w), 0.0
	if search, found := b.searchPath(t, runs, w.above); found {
		if slices.ContainsFunc(search.clauses, searchClause.isComputed) {
			evaluating = t.rows * formulaCost
		}
		if t.Hint != nil && t.Hint.Prefer {
			search.cost = 0
		}
		candidates = append(candidates, search)
	}
	if t.Hint != nil && t.Hint.Soft && !slices.ContainsFunc(candidates, func(p path) bool { return p.indexes() != nil }) {
		t.Hint = nil
		return b.choosePath(t, place, passing, w)
	}
	// A small table may grow while its plan is cached, so a close call goes to the index.
	bar := best.cost + sorting + evaluating + smallRows*fetchCost + runs*indexSeekCost
	if t.Hint != nil && t.Hint.Prefer {
		bar = math.Inf(1)
	}
	for _, candidate := range candidates {
		total := candidate.cost + evaluating*candidate.share
		if !candidate.sorted {
			total += sorting
		}
		if total < bar || total == bar && candidate.sorted {
			best, bar = candidate, total
		}
	}
	return best
}

// seekingPaths lists the ways to read a table by its key or an index.
func (b *builder) seekingPaths(t *tableScan, runs, passing float64, w wish) []path {
	var paths []path
	if set, ok := (rangeFinder{b.estimator, t.columnsOf(t.Table.Key), true}).find(t.conditions, nil); ok {
		keys := float64(len(set.ranges))
		paths = append(paths, path{access: messages.Operator_Scan_ACCESS_KEY, ranges: set.ranges, cost: keys * keySeekCost})
	}
	for _, index := range t.Indexes() {
		set, bounded := rangeFinder{b.estimator, t.columnsOf(fieldsOf(index)), false}.find(t.conditions, nil)
		if !bounded {
			set = rangeSet{ranges: []keyRange{{}}, share: 1}
		}
		p := path{access: messages.Operator_Scan_ACCESS_INDEX, index: index, ranges: set.ranges}
		p.sorted, p.reverse = t.ordersBy(index, set.ranges, w.order)
		fetched := t.rows * set.share
		stopsEarly := p.sorted && w.limit > 0
		if stopsEarly {
			fetched *= min(1, w.limit*runs/passing)
		}
		if bounded || stopsEarly {
			p.cost, p.share = float64(len(set.ranges))*runs*indexSeekCost+fetched*fetchCost, fetched/max(t.rows, 1)
			paths = append(paths, p)
		}
	}
	return paths
}

// ordersBy reports whether ranges of an index yield rows in some order, and whether
// that takes reading them in reverse. An index has NULL as its least value.
func (t *tableScan) ordersBy(index *schema.Index, ranges []keyRange, order []logical.SortKey) (sorted, reverse bool) {
	fixed, matched := 0, 0
	if len(ranges) == 1 {
		fixed = len(ranges[0].prefix)
	}
	for i, part := range index.Columns {
		if matched == len(order) {
			break
		}
		key, column := order[matched], t.ColumnOf(part.Column)
		if column == nil || column.ID != key.Column.ID {
			if i < fixed {
				continue
			}
			break
		}
		backwards := key.Descending != part.Descending
		nullsAgree := key.NullsLast == key.Descending || t.Table.Column(part.Column).NotNull
		if !nullsAgree || matched > 0 && backwards != reverse {
			break
		}
		matched, reverse = matched+1, backwards
	}
	sorted = matched > 0 && matched == len(order)
	return sorted, sorted && reverse
}

func (t *tableScan) encode(p path, emit []*expr.Column) *messages.Operator_Scan {
	read := layout(logical.UsedBy(t.conditions...).With(emit...).Select(t.Columns))
	scan := &messages.Operator_Scan{
		Table: uint32(t.Table.ID), Filters: read.encodeAll(t.conditions), Emit: read.positions(emit),
		Access: p.access, Reverse: p.reverse,
	}
	for _, position := range layout(t.Columns).positions(read) {
		scan.Columns = append(scan.Columns, uint32(t.Fields[position]))
	}
	for _, r := range p.ranges {
		scan.Ranges = append(scan.Ranges, r.encode())
	}
	for _, c := range p.clauses {
		scan.Clauses = append(scan.Clauses, c.encode())
	}
	if p.index != nil {
		scan.Index = uint32(p.index.ID)
	}
	if t.System {
		scan.SystemView = t.Table.QualifiedName()
	}
	return scan
}
