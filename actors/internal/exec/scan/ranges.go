package scan

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// span is a Range of a plan.
type span struct {
	prefix                      []flow.Constant
	low, high                   flow.Constant
	lowInclusive, highInclusive bool
}

func compileSpan(plan *messages.Operator_Range) (span, error) {
	all, err := flow.CompileConstants(append([]*messages.Expr{plan.GetLow(), plan.GetHigh()}, plan.GetPrefix()...))
	if err != nil {
		return span{}, err
	}
	return span{prefix: all[2:], low: all[0], high: all[1], lowInclusive: plan.GetLowInclusive(), highInclusive: plan.GetHighInclusive()}, nil
}

// computePrefix adds a span's prefix to values and returns it, or nil if it matches nothing.
func (s *Scan) computePrefix(r *span) (prefix schema.Row, computed bool) {
	start := len(s.values)
	s.values = slices.Grow(s.values, len(r.prefix)+1) // Even an empty prefix is not nil.
	for _, constant := range r.prefix {
		value, err := constant.Value(s.Env)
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

func (s *Scan) computeKeys() bool {
	s.keys, s.values = s.keys[:0], s.values[:0]
	for i := range s.ranges {
		key, computed := s.computePrefix(&s.ranges[i])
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

func (s *Scan) computeRanges() bool {
	s.bounds.reset()
	for i := range s.ranges {
		r := &s.ranges[i]
		s.values = s.values[:0]
		prefix, computed := s.computePrefix(r)
		low, lowErr := r.low.Value(s.Env)
		high, highErr := r.high.Value(s.Env)
		if !computed || lowErr != nil || highErr != nil {
			return false
		}
		if prefix != nil && low.IsNull() != r.low.IsSet() && high.IsNull() != r.high.IsSet() {
			s.bounds.add(s.index, prefix, s.limitOn(len(prefix), low, r.lowInclusive), s.limitOn(len(prefix), high, r.highInclusive))
		}
	}
	return true
}

// limit is one end of a range of values; NULL is none.
type limit struct {
	value     schema.Value
	inclusive bool
}

// limitOn gives a bound the kind of an index's column. If that rounds it, no value lies in between, so including it loses no row.
func (s *Scan) limitOn(column int, value schema.Value, inclusive bool) limit {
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
func (k *keyRanges) add(index *schema.Index, prefix schema.Row, low, high limit) {
	first, last := low, high
	hasFirst, hasLast := !low.value.IsNull() || !high.value.IsNull(), !high.value.IsNull() // A low that is none skips the NULLs.
	if hasFirst && index.Columns[len(prefix)].Descending {
		first, last, hasFirst, hasLast = last, first, hasLast, hasFirst
	}
	k.ranges = append(k.ranges, store.KeyRange{
		Low:  k.key(index, prefix, first.value, hasFirst, hasFirst && !first.inclusive),
		High: k.key(index, prefix, last.value, hasLast, !hasLast || last.inclusive),
	})
}

// key is the place before all the index keys that start with the prefix and perhaps next, or else the place after them.
func (k *keyRanges) key(index *schema.Index, prefix schema.Row, next schema.Value, hasNext, after bool) []byte {
	start := len(k.data)
	for i, value := range prefix {
		k.data = schema.AppendOrderedKey(k.data, value, index.Columns[i].Descending)
	}
	if hasNext {
		k.data = schema.AppendOrderedKey(k.data, next, index.Columns[len(prefix)].Descending)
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
			merged[last].High = r.High
		}
	}
	if reverse {
		slices.Reverse(merged)
	}
	return merged
}
