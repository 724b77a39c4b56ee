package group

import (
	"unsafe"

	"github.com/troupe-db/troupe/actors/internal/exec/order"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// stateFor returns the maker of an aggregate function's state, or nil if it is no such function.
func stateFor(function expr.AggregateFunc, args []schema.Type, keys order.Keys, seen *seen) func() state {
	sum := func() state {
		if args[0].Kind.IsFloat() {
			return &floatSum{}
		}
		return &exactSum{}
	}
	return map[expr.AggregateFunc]func() state{
		expr.Count:       func() state { return &count{} },
		expr.Sum:         sum,
		expr.Avg:         func() state { return &average{sum: sum()} },
		expr.Min:         func() state { return newExtreme(least, args[0], seen) },
		expr.Max:         func() state { return newExtreme(greatest, args[0], seen) },
		expr.AnyValue:    func() state { return newFirstValue(args[0]) },
		expr.BitAnd:      func() state { return newBitwise(-1, func(a, b int64) int64 { return a & b }) },
		expr.BitOr:       func() state { return newBitwise(0, func(a, b int64) int64 { return a | b }) },
		expr.GroupConcat: func() state { return &concatenation{rows: schema.NewBatch(args), keys: keys} },
	}[function]
}

// cells is one T for each group, which starts as empty.
type cells[T any] struct {
	of    []T
	empty T
}

func (c *cells[T]) resize(groups int) {
	c.of = c.of[:min(groups, len(c.of))]
	for len(c.of) < groups {
		c.of = append(c.of, c.empty)
	}
}

func (c *cells[T]) clear(group int) { c.of[group] = c.empty }

func (c *cells[T]) bytes() int { return int(unsafe.Sizeof(c.empty)) * len(c.of) }

type count struct{ cells[int64] }

func (c *count) add(groups []int32, _ *schema.Batch) {
	counts := c.of
	if len(counts) == 1 {
		counts[0] += int64(len(groups))
		return
	}
	for _, group := range groups {
		counts[group]++
	}
}

func (c *count) merge(into, from int) { c.of[into] += c.of[from] }

func (c *count) value(group int) (schema.Value, error) { return schema.IntValue(c.of[group]), nil }

func (c *count) fill(out *schema.Vector, first, end int) bool {
	return fillInts(out, c.of[first:end], 0)
}

type bitwise struct {
	cells[int64]
	combine func(a, b int64) int64
}

func newBitwise(identity int64, combine func(a, b int64) int64) *bitwise {
	return &bitwise{cells[int64]{empty: identity}, combine}
}

func (b *bitwise) add(groups []int32, args *schema.Batch) {
	for i, n := range args.Columns[0].Ints {
		b.of[groups[i]] = b.combine(b.of[groups[i]], n)
	}
}

func (b *bitwise) merge(into, from int) { b.of[into] = b.combine(b.of[into], b.of[from]) }

func (b *bitwise) value(group int) (schema.Value, error) { return schema.IntValue(b.of[group]), nil }
