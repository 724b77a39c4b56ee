package scan

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// span is a Range of a plan.
type span struct {
	prefix                      []flow.Constant
	low, high                   flow.Constant
	lowInclusive, highInclusive bool
}

// seeker turns the ranges of a plan into the keys, or ranges of keys, of one run.
type seeker struct {
	*keyShape
	spans  []span
	values schema.Row
	keys   []schema.Row
	bounds keyRanges
}

func newSeeker(shape *keyShape, ranges []*messages.Operator_Range) (s seeker, err error) {
	s = seeker{keyShape: shape, spans: make([]span, len(ranges))}
	for i := 0; i < len(ranges) && err == nil; i++ {
		s.spans[i], err = compileSpan(ranges[i])
	}
	return s, err
}

func compileSpan(plan *messages.Operator_Range) (span, error) {
	all, err := flow.CompileConstants(append([]*messages.Expr{plan.GetLow(), plan.GetHigh()}, plan.GetPrefix()...))
	if err != nil {
		return span{}, err
	}
	return span{prefix: all[2:], low: all[0], high: all[1], lowInclusive: plan.GetLowInclusive(), highInclusive: plan.GetHighInclusive()}, nil
}

// computePrefix adds a span's prefix to values and returns it, or nil if it matches nothing.
func (s *seeker) computePrefix(env *expr.Env, r *span) (prefix schema.Row, computed bool) {
	start := len(s.values)
	s.values = slices.Grow(s.values, len(r.prefix)+1) // Even an empty prefix is not nil.
	for _, constant := range r.prefix {
		value, err := constant.Value(env)
		if err != nil {
			return nil, false
		}
		s.values = append(s.values, value)
	}
	if prefix = s.values[start:]; !s.Fit(prefix) {
		return nil, true
	}
	return prefix, true
}

func (s *seeker) computeKeys(env *expr.Env) bool {
	s.keys, s.values = s.keys[:0], s.values[:0]
	for i := range s.spans {
		key, computed := s.computePrefix(env, &s.spans[i])
		if !computed {
			return false
		}
		if key != nil && !slices.ContainsFunc(key, schema.Value.IsNull) {
			s.keys = append(s.keys, key)
		}
	}
	if len(s.keys) > 1 {
		slices.SortFunc(s.keys, func(a, b schema.Row) int { return slices.CompareFunc(a, b, schema.Compare) })
		s.keys = slices.CompactFunc(s.keys, func(a, b schema.Row) bool { return slices.EqualFunc(a, b, schema.Equal) })
	}
	return true
}

func (s *seeker) computeRanges(env *expr.Env) bool {
	s.bounds.reset()
	for i := range s.spans {
		r := &s.spans[i]
		s.values = s.values[:0]
		prefix, computed := s.computePrefix(env, r)
		low, lowErr := r.low.Value(env)
		high, highErr := r.high.Value(env)
		if !computed || lowErr != nil || highErr != nil {
			return false
		}
		if prefix != nil && low.IsNull() != r.low.IsSet() && high.IsNull() != r.high.IsSet() {
			if !s.addRange(prefix, s.limitOn(len(prefix), low, r.lowInclusive), s.limitOn(len(prefix), high, r.highInclusive)) {
				return false
			}
		}
	}
	return true
}

// addRange reports whether the index has all the rows in the range.
func (s *seeker) addRange(prefix schema.Row, low, high limit) bool {
	s.bounds.add(s.keyShape, prefix, low, high)
	return !s.misses(prefix, low)
}

// limit is one end of a range of values; NULL is none.
type limit struct {
	value     schema.Value
	inclusive bool
}

// limitOn gives a bound the kind of an index's column. If that rounds it, no value lies in between, so including it loses no row.
func (s *seeker) limitOn(column int, value schema.Value, inclusive bool) limit {
	if value.IsNull() {
		return limit{}
	}
	rounded, err := schema.Cast(value, schema.TypeOf(s.keyTypes[column].Kind))
	if err != nil {
		return limit{}
	}
	return limit{rounded, inclusive || !schema.Equal(rounded, value)}
}

// keyRanges builds ranges of index keys, all in one buffer.
type keyRanges struct {
	ranges []store.KeyRange
	data   []byte
}

func (k *keyRanges) reset() { k.ranges, k.data = k.ranges[:0], k.data[:0] }

// add appends the keys that start with prefix and go on with a value between low and high.
func (k *keyRanges) add(shape *keyShape, prefix schema.Row, low, high limit) {
	first, last := low, high
	hasFirst, hasLast := !low.value.IsNull() || !high.value.IsNull(), !high.value.IsNull() // A low that is none skips the NULLs.
	if hasFirst && shape.descends(len(prefix)) {
		first, last, hasFirst, hasLast = last, first, hasLast, hasFirst
	}
	k.ranges = append(k.ranges, store.KeyRange{
		Low:   k.key(shape, prefix, first.value, hasFirst, hasFirst && !first.inclusive),
		High:  k.key(shape, prefix, last.value, hasLast, !hasLast || last.inclusive),
		Exact: len(prefix) == len(shape.keyTypes) && shape.index.IsPlain(),
	})
}

// key is the place before all the index keys that start with the prefix and perhaps next, or else the place after them.
func (k *keyRanges) key(shape *keyShape, prefix schema.Row, next schema.Value, hasNext, after bool) []byte {
	start := len(k.data)
	for i, value := range prefix {
		k.data = shape.appendPart(k.data, i, value)
	}
	if hasNext {
		k.data = shape.appendPart(k.data, len(prefix), next)
	}
	if after {
		k.data = append(k.data, schema.KeyEnd)
	}
	return slices.Clip(k.data[start:])
}

// merged returns the ranges in order, with no two overlapping.
func (k *keyRanges) merged(reverse bool) []store.KeyRange {
	slices.SortFunc(k.ranges, func(a, b store.KeyRange) int { return bytes.Compare(a.Low, b.Low) })
	merged := k.ranges[:0]
	for _, r := range k.ranges {
		switch last := len(merged) - 1; {
		case bytes.Compare(r.Low, r.High) >= 0:
		case last < 0 || bytes.Compare(r.Low, merged[last].High) > 0:
			merged = append(merged, r)
		case bytes.Compare(r.High, merged[last].High) > 0:
			merged[last].High, merged[last].Exact = r.High, false
		}
	}
	if reverse {
		slices.Reverse(merged)
	}
	return merged
}
