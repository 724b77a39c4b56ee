package group

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// exactSum adds integers and decimals without loss. A group's sum is an Int128 at
// the common scale, plus its excess: whatever did not fit there.
type exactSum struct {
	cells[int64]
	// highs has the sums' high halves, as far as the last group that has needed one.
	highs  []int64
	scale  int32
	excess map[int]decimal.Decimal
}

const excessBytes = 128

func (s *exactSum) resize(groups int) {
	if s.cells.resize(groups); groups == 0 {
		s.highs, s.scale, s.excess = s.highs[:0], 0, nil
	}
}

func (s *exactSum) add(groups []int32, args *schema.Batch) {
	v := args.Columns[0]
	s.raiseScale(v.Scale)
	switch {
	case v.IsHuge():
		for i, d := range v.Huge {
			s.addExcess(int(groups[i]), d)
		}
	case v.IsWide() || v.Scale < s.scale:
		for i, group := range groups {
			s.addWide(int(group), v.Int128(i), v.Scale)
		}
	case len(s.of) == 1:
		s.addToOnly(v.Ints)
	default:
		s.addInts(groups, v.Ints)
	}
}

func (s *exactSum) addInts(groups []int32, ints []int64) {
	for i := 0; i < len(groups); i++ {
		if i += addUntilOverflow(s.of, groups[i:], ints[i:]); i < len(groups) {
			s.addWide(int(groups[i]), schema.Int128{Low: ints[i]}, s.scale)
		}
	}
}

// addUntilOverflow is a loop of its own so that it makes no call, and keeps all it needs in registers.
//
//go:noinline
func addUntilOverflow(sums []int64, groups []int32, ints []int64) (done int) {
	ints = ints[:len(groups)]
	for i, group := range groups {
		if overflows(sums[group], ints[i]) {
			return i
		}
		sums[group] += ints[i]
	}
	return len(groups)
}

// addToOnly keeps the one sum in a register.
func (s *exactSum) addToOnly(ints []int64) {
	var sum int64
	for _, n := range ints {
		if overflows(sum, n) {
			s.addWide(0, schema.Int128{Low: sum}, s.scale)
			sum = 0
		}
		sum += n
	}
	s.addWide(0, schema.Int128{Low: sum}, s.scale)
}

func overflows(a, b int64) bool { return (a^(a+b))&(b^(a+b)) < 0 }

// addWide adds a number whose scale is at most the common one.
func (s *exactSum) addWide(group int, n schema.Int128, scale int32) {
	scaled, scales := n.ScaleUp(s.scale - scale)
	if sum, fits := s.at(group).Add(scaled); fits && scales {
		s.set(group, sum)
	} else {
		s.addExcess(group, schema.Scaled128Value(n, scale).Decimal())
	}
}

func (s *exactSum) at(group int) schema.Int128 {
	if group < len(s.highs) {
		return schema.Int128{High: s.highs[group], Low: s.of[group]}
	}
	return schema.Int128{Low: s.of[group]}
}

func (s *exactSum) set(group int, sum schema.Int128) {
	if s.of[group] = sum.Low; sum.High != 0 || group < len(s.highs) {
		s.highs = flow.Extended(s.highs, group+1)
		s.highs[group] = sum.High
	}
}

func (s *exactSum) raiseScale(scale int32) {
	old := s.scale
	s.scale = max(old, scale)
	for group := 0; old < scale && group < len(s.of); group++ {
		sum := s.at(group)
		s.set(group, schema.Int128{})
		s.addWide(group, sum, old)
	}
}

func (s *exactSum) addExcess(group int, d decimal.Decimal) {
	if s.excess == nil {
		s.excess = map[int]decimal.Decimal{}
	}
	s.excess[group] = s.excess[group].Add(d)
}

func (s *exactSum) merge(into, from int) {
	if s.addWide(into, s.at(from), s.scale); s.excess == nil {
		return
	}
	if excess, ok := s.excess[from]; ok {
		s.addExcess(into, excess)
	}
}

func (s *exactSum) clear(group int) {
	s.set(group, schema.Int128{})
	delete(s.excess, group)
}

func (s *exactSum) value(group int) (schema.Value, error) {
	sum := schema.Scaled128Value(s.at(group), s.scale)
	excess, ok := s.excess[group]
	if !ok {
		return sum, nil
	}
	total := excess.Add(sum.Decimal())
	return schema.DecimalValue(total), schema.CheckDecimal(total)
}

func (s *exactSum) fill(out *schema.Vector, first, end int) bool {
	return len(s.excess) == 0 && len(s.highs) <= first && fillInts(out, s.of[first:end], s.scale)
}

func (s *exactSum) bytes() int { return s.cells.bytes() + 8*len(s.highs) + excessBytes*len(s.excess) }

// floatSum adds floats. A sum of finite numbers that is not finite has overflowed.
type floatSum struct {
	cells[float64]
	sawInfinity bool
}

func (s *floatSum) resize(groups int) {
	s.cells.resize(groups)
	s.sawInfinity = s.sawInfinity && groups > 0
}

func (s *floatSum) add(groups []int32, args *schema.Batch) {
	sums := s.of
	for i, f := range args.Columns[0].Floats[:len(groups)] {
		sums[groups[i]] += f
		if !isFinite(f) {
			s.sawInfinity = true
		}
	}
}

func (s *floatSum) merge(into, from int) { s.of[into] += s.of[from] }

func (s *floatSum) value(group int) (schema.Value, error) {
	if !isFinite(s.of[group]) && !s.sawInfinity {
		return schema.Value{}, schema.Errorf(schema.CodeOutOfRange, "a sum is out of range for DOUBLE")
	}
	return schema.FloatValue(s.of[group]), nil
}

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

type average struct {
	sum   state
	count count
}

func (a *average) resize(groups int) {
	a.sum.resize(groups)
	a.count.resize(groups)
}

func (a *average) add(groups []int32, args *schema.Batch) {
	a.sum.add(groups, args)
	a.count.add(groups, args)
}

func (a *average) merge(into, from int) {
	a.sum.merge(into, from)
	a.count.merge(into, from)
}

func (a *average) clear(group int) {
	a.sum.clear(group)
	a.count.clear(group)
}

func (a *average) value(group int) (schema.Value, error) {
	sum, err := a.sum.value(group)
	if err != nil {
		return sum, err
	}
	return expr.AverageValue(sum, a.count.of[group])
}

func (a *average) bytes() int { return a.sum.bytes() + a.count.bytes() }
