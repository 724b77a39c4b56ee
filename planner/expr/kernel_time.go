package expr

import (
	"time"

	"github.com/troupe-db/troupe/schema"
)

// daysOf returns the day of each row of a date or timestamp operand.
func (n *callNode) daysOf(operand int) []int64 {
	v := n.operands[operand]
	if v.Type.Kind == schema.Date {
		return v.Ints
	}
	days := schema.Sized(n.scratch[operand%2], v.Len)
	for i, micros := range v.Ints[:len(days)] {
		days[i] = floorDiv(micros, schema.MicrosPerDay)
	}
	n.scratch[operand%2] = days
	return days
}

// micros is the length of a unit that is a whole number of microseconds and less than a day; otherwise 0.
func (u *timeUnit) micros() int64 { return int64(u.part / time.Microsecond) }

func extractVector(n *callNode, out *schema.Vector, rows []int32) bool {
	switch u, v, fields := unitOf(n.in.Args), n.operands[1], out.Ints; {
	case u == yearUnit:
		for i, day := range n.daysOf(1) {
			fields[i] = yearOf(day)
		}
	case u.field != nil:
		days := n.daysOf(1)
		for _, row := range rows {
			fields[row] = u.field(days[row])
		}
	case u == epochUnit || u.micros() == 0 || !v.Type.Kind.IsTimestamp():
		return false
	default:
		unit, cycle := uint64(u.micros()), uint64(u.cycle)
		for i, day := range n.daysOf(1) {
			fields[i] = int64(uint64(v.Ints[i]-day*schema.MicrosPerDay) / unit % cycle)
		}
	}
	return true
}

func dateTruncVector(n *callNode, out *schema.Vector, rows []int32) bool {
	u, v := unitOf(n.in.Args), n.operands[1]
	if unit := u.micros(); u.part != 0 {
		return unit > 0 && v.Type.Kind.IsTimestamp() && combineRows(out.Ints, v.Ints, v.Ints, rows, func(micros, _ int64) (int64, bool) {
			return floorDiv(micros, unit) * unit, true
		})
	}
	perDay := int64(1)
	if v.Type.Kind.IsTimestamp() {
		perDay = schema.MicrosPerDay
	}
	days := n.daysOf(1)
	firstDay, _ := schema.Date.Range()
	return combineRows(out.Ints, days, days, rows, func(day, _ int64) (int64, bool) {
		day, _ = u.truncate(day, 0)
		return day * perDay, day >= firstDay
	})
}

func dateDiffVector(n *callNode, out *schema.Vector, rows []int32) bool {
	u, from, to := unitOf(n.in.Args), n.operands[1], n.operands[2]
	if u.part == 0 {
		return combineRows(out.Ints, n.daysOf(1), n.daysOf(2), rows, func(from, to int64) (int64, bool) { return u.ordinal(to) - u.ordinal(from), true })
	}
	unit := u.micros()
	return unit > 0 && from.Type.Kind.IsTimestamp() && to.Type.Kind.IsTimestamp() &&
		combineRows(out.Ints, from.Ints, to.Ints, rows, func(from, to int64) (int64, bool) { return floorDiv(to, unit) - floorDiv(from, unit), true })
}

func dateAddVector(n *callNode, out *schema.Vector, rows []int32) bool {
	u, kind, v := unitOf(n.in.Args), n.operands[2].Type.Kind, n.operands[2]
	return v.IsPlainInts() && combineRows(out.Ints, n.operands[1].Ints, v.Ints, rows, func(count, held int64) (int64, bool) {
		day, nanos := splitMoment(schema.NumberValue(kind, held))
		day, nanos = u.add(day, nanos, count)
		moved, fits := joinMoment(out.Type.Kind, day, nanos)
		return moved.Int(), fits && moved.Nanos() == 0
	})
}
