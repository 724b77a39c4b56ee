package group

import (
	"math"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// preference says which of two values an extreme keeps. It is the sign of comparing the winner with the loser.
type preference int

const (
	least    preference = -1
	greatest preference = 1
)

// extreme serves MIN and MAX. It keeps integers for as long as they
// can stand for the values, and boxes all of them when one cannot.
type extreme struct {
	prefers preference
	kind    schema.Kind
	seen    *seen

	plain cells[int64]
	// scale is that of the plain numbers, or unknownScale before the first.
	scale   int32
	ordered []int64

	isBoxed    bool
	boxed      cells[schema.Value]
	boxedBytes int
	// best has, while a vector is added, one more than each group's best row in it. It is otherwise zero.
	best []int32
}

const unknownScale = -1

func newExtreme(prefers preference, t schema.Type, seen *seen) *extreme {
	e := &extreme{prefers: prefers, kind: t.Kind, seen: seen, plain: cells[int64]{empty: math.MinInt64}}
	if prefers == least {
		e.plain.empty = math.MaxInt64
	}
	e.resize(0)
	return e
}

func (e *extreme) resize(groups int) {
	if groups == 0 {
		clear(e.boxed.of)
		e.boxed.resize(0)
		e.isBoxed, e.scale, e.boxedBytes = false, unknownScale, 0
	}
	if e.plain.resize(groups); e.isBoxed {
		e.boxed.resize(groups)
	}
}

func (e *extreme) add(groups []int32, args *schema.Batch) {
	switch v := args.Columns[0]; {
	case e.kind.IsFloat():
		e.ordered = e.ordered[:0]
		for _, f := range v.Floats {
			e.ordered = append(e.ordered, schema.FloatOrder(f))
		}
		e.addInts(groups, e.ordered)
	case e.takesInts(v):
		e.scale = v.Scale
		e.addInts(groups, v.Ints)
	default:
		e.box()
		e.addBoxed(groups, v)
	}
}

func (e *extreme) takesInts(v *schema.Vector) bool {
	return !e.isBoxed && v.IsPlainInts() && (e.scale == unknownScale || e.scale == v.Scale)
}

// addBoxed finds each group's best row within the vector, so that only that one is boxed.
func (e *extreme) addBoxed(groups []int32, v *schema.Vector) {
	e.best = flow.Extended(e.best, len(e.boxed.of))
	for row, group := range groups {
		if best := e.best[group]; best == 0 || v.Compare(row, v, int(best-1))*int(e.prefers) > 0 {
			e.best[group] = int32(row + 1)
		}
	}
	for _, group := range groups {
		if best := e.best[group]; best != 0 {
			e.offer(int(group), v.Value(int(best-1)))
			e.best[group] = 0
		}
	}
}

// addInts branches rather than store every time: a new extreme is rare.
func (e *extreme) addInts(groups []int32, ints []int64) {
	kept, ints := e.plain.of, ints[:len(groups)]
	if e.prefers == least {
		for i, group := range groups {
			if ints[i] < kept[group] {
				kept[group] = ints[i]
			}
		}
		return
	}
	for i, group := range groups {
		if ints[i] > kept[group] {
			kept[group] = ints[i]
		}
	}
}

func (e *extreme) box() {
	if e.isBoxed {
		return
	}
	e.boxed.resize(len(e.plain.of))
	for group := range e.boxed.of {
		if e.seen.has(group) {
			e.boxed.of[group] = e.unboxed(group)
		}
	}
	e.isBoxed = true
}

func (e *extreme) offer(group int, value schema.Value) {
	kept := &e.boxed.of[group]
	if kept.IsNull() || schema.Compare(value, *kept)*int(e.prefers) > 0 {
		e.boxedBytes += len(value.Text()) - len(kept.Text())
		*kept = value.Clone()
	}
}

func (e *extreme) merge(into, from int) {
	switch kept := e.plain.of; {
	case e.isBoxed:
		e.offer(into, e.boxed.of[from])
	case e.prefers == least:
		kept[into] = min(kept[into], kept[from])
	default:
		kept[into] = max(kept[into], kept[from])
	}
}

func (e *extreme) clear(group int) {
	if e.plain.clear(group); e.isBoxed {
		e.boxedBytes -= len(e.boxed.of[group].Text())
		e.boxed.clear(group)
	}
}

func (e *extreme) value(group int) (schema.Value, error) {
	if e.isBoxed {
		return e.boxed.of[group], nil
	}
	return e.unboxed(group), nil
}

func (e *extreme) unboxed(group int) schema.Value {
	switch n := e.plain.of[group]; {
	case e.kind.IsFloat():
		return schema.FloatValue(schema.FloatFromOrder(n))
	case e.kind == schema.Decimal:
		return schema.ScaledValue(n, e.scale)
	default:
		return schema.NumberValue(e.kind, n)
	}
}

func (e *extreme) fill(out *schema.Vector, first, end int) bool {
	if e.isBoxed || e.scale == unknownScale || !fillInts(out, e.plain.of[first:end], e.scale) {
		return false
	}
	for i := range out.Ints {
		if !e.seen.has(first + i) {
			out.Ints[i] = 0 // An empty cell is out of range for most types.
		}
	}
	return true
}

func (e *extreme) bytes() int { return e.plain.bytes() + e.boxed.bytes() + e.boxedBytes }
