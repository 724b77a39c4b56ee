package group

import (
	"math"

	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// exactSum adds integers and decimals without loss. A group's sum is its cell,
// at the common scale, plus its excess: whatever did not fit there.
type exactSum struct {
	cells[int64]
	scale  int32
	excess map[int]decimal.Decimal
	scaled []int64
}

const excessBytes = 128

func (s *exactSum) resize(groups int) {
	if s.cells.resize(groups); groups == 0 {
		s.scale, s.excess = 0, nil
	}
}

func (s *exactSum) add(groups []int32, args *schema.Batch) {
	v := args.Columns[0]
	if v.IsWide() {
		for i, d := range v.Wide {
			s.addExcess(int(groups[i]), d)
		}
		return
	}
	ints := s.atCommonScale(groups, v)
	if len(s.of) == 1 {
		s.addToOnly(ints)
		return
	}
	sums := s.of
	for i, group := range groups[:len(ints)] {
		before, n := sums[group], ints[i]
		sums[group] = before + n
		if overflows(before, n) {
			s.restart(int(group), before, n)
		}
	}
}

// addToOnly keeps the one sum in a register.
func (s *exactSum) addToOnly(ints []int64) {
	sum := s.of[0]
	for _, n := range ints {
		if overflows(sum, n) {
			s.addExcess(0, decimal.New(sum, -s.scale))
			sum = 0
		}
		sum += n
	}
	s.of[0] = sum
}

func overflows(a, b int64) bool { return (a^(a+b))&(b^(a+b)) < 0 }

func (s *exactSum) restart(group int, before, n int64) {
	s.addExcess(group, decimal.New(before, -s.scale))
	s.of[group] = n
}

// atCommonScale raises the scale of the sums or of the vector's numbers, whichever is lower.
func (s *exactSum) atCommonScale(groups []int32, v *schema.Vector) []int64 {
	if v.Scale > s.scale {
		for group, sum := range s.of {
			s.of[group] = s.scaleUp(group, sum, s.scale, v.Scale)
		}
		s.scale = v.Scale
	}
	if v.Scale == s.scale {
		return v.Ints
	}
	s.scaled = s.scaled[:0]
	for i, n := range v.Ints {
		s.scaled = append(s.scaled, s.scaleUp(int(groups[i]), n, v.Scale, s.scale))
	}
	return s.scaled
}

// scaleUp returns 0 for a number that went to the excess instead.
func (s *exactSum) scaleUp(group int, n int64, from, to int32) int64 {
	if scaled, fits := schema.ScaleUp(n, to-from); fits {
		return scaled
	}
	s.addExcess(group, decimal.New(n, -from))
	return 0
}

func (s *exactSum) addExcess(group int, d decimal.Decimal) {
	if s.excess == nil {
		s.excess = map[int]decimal.Decimal{}
	}
	s.excess[group] = s.excess[group].Add(d)
}

func (s *exactSum) merge(into, from int) {
	before, n := s.of[into], s.of[from]
	if s.of[into] += n; overflows(before, n) {
		s.restart(into, before, n)
	}
	if excess, ok := s.excess[from]; ok {
		s.addExcess(into, excess)
	}
}

func (s *exactSum) clear(group int) {
	s.cells.clear(group)
	delete(s.excess, group)
}

func (s *exactSum) value(group int) (schema.Value, error) {
	sum := schema.ScaledValue(s.of[group], s.scale)
	excess, ok := s.excess[group]
	if !ok {
		return sum, nil
	}
	total := excess.Add(sum.Decimal())
	return schema.DecimalValue(total), schema.CheckDecimal(total)
}

func (s *exactSum) fill(out *schema.Vector, first, end int) bool {
	return len(s.excess) == 0 && fillInts(out, s.of[first:end], s.scale)
}

func (s *exactSum) bytes() int { return s.cells.bytes() + excessBytes*len(s.excess) }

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
