package physical

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/internal/estimate"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/schema"
)

// maxCombinedRanges bounds the product of several IN lists. One list alone may
// be of any length, since it makes the plan no larger than the statement.
const maxCombinedRanges = 4096

// keyRange is the rows whose leading key columns equal prefix, and whose next
// column lies between the bounds, of which either may be missing.
type keyRange struct {
	prefix    []expr.Expr
	low, high *logical.Comparison
}

// rangeSet is ranges that hold every row that passes some conditions, and perhaps more.
type rangeSet struct {
	ranges []keyRange
	// share is the part of the table that lies in them.
	share float64
}

// rangeFinder finds ranges over one list of key columns.
type rangeFinder struct {
	estimator *estimate.Estimator
	// columns has nil for a key column that the query does not read.
	columns []*expr.Column
	// whole admits only ranges that fix every column.
	whole bool
}

// find returns the narrowest ranges that the conditions give, if they give any.
// Each OR is tried too, as the union of its arms under the comparisons around it.
func (f rangeFinder) find(conditions []expr.Expr, around []logical.Comparison) (best rangeSet, found bool) {
	comparisons := slices.Clip(around)
	for _, condition := range conditions {
		if c, ok := logical.ComparisonOf(condition); ok {
			comparisons = append(comparisons, c)
		}
		comparisons = append(comparisons, boundsOfLike(condition)...)
	}
	best, found = f.direct(comparisons)
	for _, condition := range conditions {
		if or, ok := expr.AsCall(condition, expr.OpOr); ok {
			if union, ok := f.union(or.Args, comparisons); ok && (!found || union.share < best.share) {
				best, found = union, true
			}
		}
	}
	return best, found
}

// boundsOfLike returns the interval that holds whatever starts like a literal pattern.
func boundsOfLike(condition expr.Expr) []logical.Comparison {
	like, ok := expr.AsCall(condition, expr.OpLike)
	if !ok || len(like.Args) != 2 {
		return nil
	}
	column, isColumn := like.Args[0].(*expr.Column)
	pattern, isLiteral := like.Args[1].(*expr.Literal)
	if !isColumn || !isLiteral {
		return nil
	}
	text := pattern.Value.Text()
	prefix := []rune(text[:strings.IndexAny(text+"%", `%_\`)])
	last := len(prefix) - 1
	if last < 0 || !utf8.ValidRune(prefix[last]+1) {
		return nil
	}
	bound := func(op expr.Op) logical.Comparison {
		return logical.Comparison{Column: column, Op: op, Values: []expr.Expr{expr.Constant(schema.StringValue(string(prefix)))}}
	}
	low := bound(expr.OpGreaterEqual)
	prefix[last]++
	return []logical.Comparison{low, bound(expr.OpLess)}
}

func (f rangeFinder) union(arms []expr.Expr, around []logical.Comparison) (rangeSet, bool) {
	var union rangeSet
	for _, arm := range arms {
		set, ok := f.find(expr.Conjuncts(arm), around)
		if !ok || len(union.ranges)+len(set.ranges) > max(maxCombinedRanges, len(arms)) {
			return rangeSet{}, false
		}
		union.ranges, union.share = append(union.ranges, set.ranges...), min(1, union.share+set.share)
	}
	return union, true
}

// direct fixes as many leading columns as have equalities, then bounds the next.
func (f rangeFinder) direct(comparisons []logical.Comparison) (rangeSet, bool) {
	set := rangeSet{ranges: []keyRange{{}}, share: 1}
	for i, column := range f.columns {
		points, low, high := restrictions(column, comparisons)
		if points != nil && (len(set.ranges) == 1 || len(set.ranges)*len(points.Values) <= maxCombinedRanges) {
			set = f.fix(set, *points)
			continue
		}
		var bounds []logical.Comparison
		for _, bound := range []*logical.Comparison{low, high} {
			if bound != nil {
				bounds = append(bounds, *bound)
			}
		}
		if len(bounds) > 0 {
			set.share *= f.estimator.ColumnSelectivity(bounds)
		}
		for r := range set.ranges {
			set.ranges[r].low, set.ranges[r].high = low, high
		}
		return set, !f.whole && i+len(bounds) > 0
	}
	return set, true
}

// restrictions picks a column's shortest list of values, and a bound for each end.
func restrictions(column *expr.Column, comparisons []logical.Comparison) (points, low, high *logical.Comparison) {
	for i := range comparisons {
		c := &comparisons[i]
		if column == nil || c.Column.ID != column.ID {
			continue
		}
		switch c.Op {
		case expr.OpEqual, expr.OpIn, expr.OpIsNull:
			if points == nil || len(c.Values) < len(points.Values) {
				points = c
			}
		case expr.OpGreater, expr.OpGreaterEqual:
			low = tighter(low, c)
		case expr.OpLess, expr.OpLessEqual:
			high = tighter(high, c)
		}
	}
	return points, low, high
}

// tighter picks one of two bounds, of which the first may be nil. Either would be right.
func tighter(first, second *logical.Comparison) *logical.Comparison {
	if first != nil && expr.IsClassBound(second.Values[0]) {
		return first
	}
	return second
}

// fix extends each prefix by each of a column's values.
func (f rangeFinder) fix(set rangeSet, points logical.Comparison) rangeSet {
	values := points.Values
	if points.Op == expr.OpIsNull {
		values = []expr.Expr{expr.Null(points.Column.Typ)}
	}
	fixed := rangeSet{share: set.share * f.estimator.ColumnSelectivity([]logical.Comparison{points})}
	for _, r := range set.ranges {
		for _, value := range values {
			fixed.ranges = append(fixed.ranges, keyRange{prefix: append(slices.Clip(r.prefix), value)})
		}
	}
	return fixed
}

func (r keyRange) encode() *messages.Operator_Range {
	encoded := &messages.Operator_Range{Prefix: noColumns.encodeAll(r.prefix)}
	if r.low != nil {
		encoded.Low, encoded.LowInclusive = noColumns.encode(r.low.Values[0]), r.low.Op == expr.OpGreaterEqual
	}
	if r.high != nil {
		encoded.High, encoded.HighInclusive = noColumns.encode(r.high.Values[0]), r.high.Op == expr.OpLessEqual
	}
	return encoded
}
