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
	hasNulls := c.nulls != nil && c.nulls.count > 0
	switch {
	case len(c.outliers) > 0 || hasNulls && condition.OrNull || !c.narrowStored(s, t, condition):
		s.keepIf(func(row int) bool { return condition.Holds(c.get(row, t)) })
	case hasNulls:
		s.keepIf(func(row int) bool { return !c.nulls.has(row) })
	}
}

// narrowStored takes no notice of NULLs. It does nothing if the bounds cannot be put in the terms of what is stored.
func (c *column) narrowStored(s *selection, t schema.Type, condition *Condition) (done bool) {
	switch {
	case c.text != nil:
		c.narrowText(s, t.Kind, condition)
		return true
	case t.Kind.IsTimestamp():
		return c.narrowTimestamps(s, t, condition)
	}
	low, high, isRange := c.storedRange(t.Kind, condition)
	if isRange && c.extra == nil {
		c.numbers.keepBetween(s, low, high)
		return true
	}
	return t.Kind.IsExact() && c.narrowWide(s, condition)
}

func (c *column) narrowText(s *selection, kind schema.Kind, condition *Condition) {
	if condition.Low == condition.High && condition.Low.Kind() == kind && !condition.LowOpen && !condition.HighOpen {
		c.text.keepEqual(s, condition.Low.Text())
	} else {
		c.text.keepIf(s, func(b []byte) bool { return condition.Holds(schema.BytesValue(kind, b)) })
	}
}

// narrowTimestamps goes by whole microseconds, and then looks closely at the rows that share one with a bound.
func (c *column) narrowTimestamps(s *selection, t schema.Type, condition *Condition) (done bool) {
	low, lowFits := microsOf(condition.Low, math.MinInt64)
	high, highFits := microsOf(condition.High, math.MaxInt64)
	switch {
	case !lowFits || !highFits:
		return false
	case c.extra == nil && condition.Low.Nanos() == 0 && condition.High.Nanos() == 0:
		c.numbers.keepBetween(s, low+int64(oneIf(condition.LowOpen)), high-int64(oneIf(condition.HighOpen)))
	default:
		c.numbers.keepBetween(s, low, high)
		s.keepIf(func(row int) bool {
			micros := c.numbers.get(row)
			return micros != low && micros != high || condition.Holds(c.get(row, t))
		})
	}
	return true
}

func microsOf(bound schema.Value, none int64) (micros int64, ok bool) {
	switch kind := bound.Kind(); {
	case bound.IsNull():
		return none, true
	case kind == schema.Date:
		return bound.Int() * schema.MicrosPerDay, true
	default:
		return bound.Int(), kind.IsTimestamp()
	}
}

func (c *column) narrowWide(s *selection, condition *Condition) (done bool) {
	low, lowFits := c.wideBound(condition.Low, math.MinInt64)
	high, highFits := c.wideBound(condition.High, math.MaxInt64)
	if !lowFits || !highFits {
		return false
	}
	lowGap, highGap := oneIf(condition.LowOpen), oneIf(condition.HighOpen)
	s.keepIf(func(row int) bool {
		n := c.int128(row)
		return oneIf(n.Compare(low) >= lowGap)&oneIf(high.Compare(n) >= highGap) != 0
	})
	return true
}

func (c *column) wideBound(bound schema.Value, none int64) (n schema.Int128, ok bool) {
	switch {
	case bound.IsNull():
		return schema.Int128{High: none, Low: none}, true
	case bound.Kind().IsExact():
		return bound.Unscaled128(c.scale)
	default:
		return n, false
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
		order := schema.FloatOrder(bound.Float())
		if bound.Float() == 0 {
			return -1, 0, true
		}
		return order, order, true
	case kind.IsExact() && bound.Kind().IsExact():
		return bracketExact(bound, c.scale)
	default:
		return bound.Int(), bound.Int(), kind == bound.Kind()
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
