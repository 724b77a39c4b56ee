package physical

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// probe is some ranges of a target, or else its keys that are among the items of a list, or that a text query needs.
type probe struct {
	target
	rangeSet
	among expr.Expr
}

// searchClause is probes that between them hold every row that passes some conditions.
type searchClause struct {
	probes []probe
	share  float64
	// subjects are the columns that it bounds.
	subjects logical.ColumnSet
}

// searcher finds the clauses that conditions give over some targets.
type searcher struct {
	estimator *estimate.Estimator
	table     *tableScan
	targets   []target
}

// searchPath returns the way to read a table by a computed index or by several indexes together, if there is one.
func (b *builder) searchPath(t *tableScan, runs float64, above nesting) (p path, found bool) {
	if len(t.Table.Indexes) == 0 {
		return p, false
	}
	targets, conditions := b.targetsOf(t, above)
	var covered logical.ColumnSet
	p.access, p.share = messages.Operator_Scan_ACCESS_SEARCH, 1
	for _, c := range (searcher{b.estimator, t, targets}).clauses(conditions) {
		// Only a column's statistics tell that a clause is not worth its seeks. The store drops one that proves too broad.
		cost := c.seekCost(t.rows, runs) + t.rows*c.share*itemCost
		pays := cost < t.rows*p.share*(1-c.share)*fetchCost || c.isComputed() || t.Hint != nil && t.Hint.Prefer
		if p.clauses == nil || pays && !c.subjects.Meets(covered) {
			p.clauses, covered = append(p.clauses, c), covered.Union(c.subjects)
			p.cost, p.share = p.cost+cost, p.share*c.share
		}
	}
	p.cost += t.rows * p.share * fetchCost
	if p.clauses == nil {
		return p, false
	}
	// Nothing improves on the primary key, and one plain index has a path of its own.
	first := p.clauses[0]
	return p, len(first.probes) > 1 || first.isComputed() || first.probes[0].index != nil && len(p.clauses) > 1
}

// clauses lists those that conditions give, the narrowest first.
func (s searcher) clauses(conditions []expr.Expr) (clauses []searchClause) {
	for _, t := range s.targets {
		if p, ok := s.probe(t, conditions); ok {
			clauses = append(clauses, searchClause{[]probe{p}, p.share, p.subjects()})
		}
	}
	for _, condition := range conditions {
		if text, ok := s.table.textClause(condition); ok {
			clauses = append(clauses, text)
		}
		if or, ok := expr.AsCall(condition, expr.OpOr); ok {
			if union, ok := s.union(or.Args); ok {
				clauses = append(clauses, union)
			}
		}
	}
	slices.SortStableFunc(clauses, func(a, b searchClause) int { return cmp.Compare(a.share, b.share) })
	return clauses
}

// union unites the narrowest clause of each arm of an OR.
func (s searcher) union(arms []expr.Expr) (union searchClause, ok bool) {
	for _, arm := range arms {
		clauses := s.clauses(expr.Conjuncts(arm))
		if len(clauses) == 0 || len(union.probes)+len(clauses[0].probes) > maxCombinedRanges {
			return union, false
		}
		union.probes, union.share = append(union.probes, clauses[0].probes...), min(1, union.share+clauses[0].share)
		union.subjects = union.subjects.Union(clauses[0].subjects)
	}
	return union, true
}

func (s searcher) probe(t target, conditions []expr.Expr) (probe, bool) {
	whole := t.index == nil || t.index.Kind == schema.HashIndex
	if set, ok := (rangeFinder{s.estimator, t.columns, whole}).find(conditions, nil); ok {
		return probe{target: t, rangeSet: set}, true
	}
	for _, condition := range conditions {
		in, ok := expr.AsCall(condition, expr.OpInList)
		if first := t.columns[0]; ok && t.index != nil && first != nil && logical.SeeksInList(in, first) {
			set := rangeSet{ranges: []keyRange{{}}, share: s.estimator.Selectivity([]expr.Expr{in})}
			return probe{target: t, rangeSet: set, among: in.Args[1]}, true
		}
	}
	return probe{}, false
}

func (p probe) subjects() logical.ColumnSet {
	first := p.ranges[0]
	if first.low != nil || first.high != nil || p.among != nil {
		return logical.SetOf(p.columns[:len(first.prefix)+1]...)
	}
	return logical.SetOf(p.columns[:len(first.prefix)]...)
}

func (c searchClause) isComputed() bool {
	return slices.ContainsFunc(c.probes, func(p probe) bool { return p.index != nil && !p.index.IsPlain() })
}

// seekCost allows for trees so small that a seek costs less than usual.
func (c searchClause) seekCost(rows, runs float64) float64 {
	seeks := 0
	for _, p := range c.probes {
		seeks += len(p.ranges)
	}
	return float64(seeks) * runs * min(indexSeekCost, itemCost*rows/runs)
}

func (c searchClause) encode() *messages.Operator_Clause {
	clause := &messages.Operator_Clause{}
	for _, p := range c.probes {
		encoded := &messages.Operator_Probe{Among: noColumns.encode(p.among)}
		if p.index != nil {
			encoded.Index = uint32(p.index.ID)
		}
		for _, r := range p.ranges {
			r.prefix = slices.Concat(p.selector, r.prefix)
			encoded.Ranges = append(encoded.Ranges, r.encode())
		}
		clause.Probes = append(clause.Probes, encoded)
	}
	return clause
}

// indexes lists those that a path reads, each once.
func (p path) indexes() (indexes []*schema.Index) {
	add := func(index *schema.Index) {
		if index != nil && !slices.Contains(indexes, index) {
			indexes = append(indexes, index)
		}
	}
	add(p.index)
	for _, c := range p.clauses {
		for _, probe := range c.probes {
			add(probe.index)
		}
	}
	return indexes
}

// describeSearch reads like "index a and (index b or key)".
func describeSearch(clauses []searchClause) string {
	parts := make([]string, len(clauses))
	for i, c := range clauses {
		var names []string
		for _, p := range c.probes {
			name := "key"
			if p.index != nil {
				name = "index " + p.index.Name
			}
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
		if parts[i] = strings.Join(names, " or "); len(names) > 1 && len(clauses) > 1 {
			parts[i] = "(" + parts[i] + ")"
		}
	}
	return strings.Join(parts, " and ")
}
