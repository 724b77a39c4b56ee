package store

import (
	"math"

	"github.com/troupe-db/troupe/schema"
)

// Condition holds for the rows whose column is not NULL and lies between two
// bounds, as schema.Compare orders them. A NULL bound is no bound.
type Condition struct {
	Column            schema.ColumnID
	Low, High         schema.Value
	LowOpen, HighOpen bool
	// OrNull makes it hold for NULL as well.
	OrNull bool
}

// Holds tests one value.
func (c *Condition) Holds(value schema.Value) bool {
	if value.IsNull() {
		return c.OrNull
	}
	return (c.Low.IsNull() || schema.Compare(value, c.Low) >= oneIf(c.LowOpen)) &&
		(c.High.IsNull() || schema.Compare(c.High, value) >= oneIf(c.HighOpen))
}

// narrow keeps the rows for which the condition holds, working on packed numbers and dictionary codes where it can.
func (c *column) narrow(s *selection, t schema.Type, condition *Condition) {
	low, high, isRange := c.storedRange(t.Kind, condition)
	hasNulls := c.nulls != nil && c.nulls.count > 0
	switch {
	case len(c.outliers) > 0 || c.text == nil && !isRange || hasNulls && condition.OrNull:
		s.keepIf(func(row int) bool { return condition.Holds(c.get(row, t)) })
		return
	case c.text == nil:
		c.numbers.keepBetween(s, low, high)
	case condition.Low == condition.High && condition.Low.Kind() == t.Kind && !condition.LowOpen && !condition.HighOpen:
		c.text.keepIf(s, func(b []byte) bool { return string(b) == condition.Low.Text() })
	default:
		c.text.keepIf(s, func(b []byte) bool { return condition.Holds(schema.BytesValue(t.Kind, b)) })
	}
	if hasNulls {
		s.keepIf(func(row int) bool { return !c.nulls.has(row) })
	}
}

// storedRange translates a condition to the stored numbers low..high, if that can be done exactly.
func (c *column) storedRange(kind schema.Kind, condition *Condition) (low, high int64, ok bool) {
	low, high = math.MinInt64, math.MaxInt64
	if !condition.Low.IsNull() {
		first, last, ok := c.bracket(kind, condition.Low)
		if low = first; !ok || last == math.MaxInt64 {
			return 0, 0, false
		}
		if condition.LowOpen {
			low = last + 1
		}
	}
	if !condition.High.IsNull() {
		first, last, ok := c.bracket(kind, condition.High)
		if high = last; !ok || first == math.MinInt64 {
			return 0, 0, false
		}
		if condition.HighOpen {
			high = first - 1
		}
	}
	return low, high, true
}

// bracket finds the first stored number that is not below bound, and the last that is not above it.
func (c *column) bracket(kind schema.Kind, bound schema.Value) (first, last int64, ok bool) {
	switch {
	case kind.IsFloat() && bound.Kind().IsNumeric():
		order := floatOrder(bound.Float())
		if bound.Float() == 0 {
			return -1, 0, true
		}
		return order, order, true
	case kind.IsExact() && bound.Kind().IsExact():
		return bracketExact(bound, c.scale)
	default:
		return bound.Int(), bound.Int(), kind == bound.Kind() && c.text == nil && c.nanos == nil && bound.Nanos() == 0
	}
}

func bracketExact(bound schema.Value, storedScale int32) (first, last int64, ok bool) {
	n, scale, ok := bound.Scaled()
	if !ok || int(scale-storedScale) >= len(schema.PowersOfTen) {
		return 0, 0, false
	}
	if scale <= storedScale {
		n, ok = schema.ScaleUp(n, storedScale-scale)
		return n, n, ok
	}
	unit := schema.PowersOfTen[scale-storedScale]
	return n/unit + int64(oneIf(n%unit > 0)), n/unit - int64(oneIf(n%unit < 0)), true
}
