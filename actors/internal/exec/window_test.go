package exec_test

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// unbounded is a distance beyond any in these specs.
const unbounded = 1 << 20

// window partitions by the second column and orders by the third.
func (w *world) window(rows []schema.Row, frame *messages.Operator_Frame, calls ...*expr.Aggregate) *messages.Operator {
	types := []schema.Type{bigint, bigint, bigint}
	input, plan := w.receive(rows, types...), &messages.Operator_Window{PartitionBy: []uint32{1}, OrderBy: sortKeys{{Column: 2}}}
	for _, c := range calls {
		plan.Calls = append(plan.Calls, &messages.Operator_WindowCall{Call: expr.AggregateToProto(c, position), Frame: frame})
		types = append(types, c.Typ)
	}
	return w.operator(plan, types, input)
}

// frameBound lies at a distance from the current row; a negative one precedes it.
func frameBound(unit messages.Operator_Frame_Unit, distance int) *messages.Operator_FrameBound {
	bound := &messages.Operator_FrameBound{Kind: messages.Operator_FrameBound_KIND_FOLLOWING, Offset: wire(number(max(distance, -distance)))}
	switch {
	case distance == 0:
		return &messages.Operator_FrameBound{Kind: messages.Operator_FrameBound_KIND_CURRENT_ROW}
	case distance%unbounded == 0:
		return &messages.Operator_FrameBound{}
	case distance < 0:
		bound.Kind = messages.Operator_FrameBound_KIND_PRECEDING
	}
	if unit == messages.Operator_Frame_UNIT_RANGE {
		bound.Offset = wire(call(expr.OpAdd, column(2, bigint), number(distance)))
	}
	return bound
}

var _ = Describe("a window", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	// The order key rises by 2 from each group of peers to the next.
	for unit, measure := range []func(schema.Row) int64{
		messages.Operator_Frame_UNIT_RANGE:  func(row schema.Row) int64 { return row[2].Int() },
		messages.Operator_Frame_UNIT_ROWS:   func(row schema.Row) int64 { return row[0].Int() },
		messages.Operator_Frame_UNIT_GROUPS: func(row schema.Row) int64 { return row[2].Int() / 2 },
	} {
		unit := messages.Operator_Frame_Unit(unit)
		for _, ends := range [][2]int{{-unbounded, 0}, {0, unbounded}, {-unbounded, unbounded}, {-3, 2}, {-5, -2}, {1, 4}, {0, 0}, {3, 1}} {
			It(fmt.Sprintf("aggregates over %s from %d to %d", unit, ends[0], ends[1]), func() {
				var rows []schema.Row
				for i, partition, key := 0, 0, 0; i < 300; i++ {
					partition, key = partition+w.random.IntN(15)/14, key+2*w.random.IntN(2)
					rows = append(rows, ints(i, partition, key))
				}
				scrambled := call(expr.OpModulo, call(expr.OpMultiply, column(0, bigint), number(37)), number(11))
				calls := []*expr.Aggregate{aggregate(expr.Count)}
				for _, name := range []expr.AggregateFunc{expr.Sum, expr.Avg, expr.Min, expr.AnyValue, expr.GroupConcat} {
					calls = append(calls, aggregate(name, scrambled))
				}
				var expected []schema.Row
				if ends[0] == -unbounded {
					calls = append(calls, aggregate(expr.Sum, scrambled))
					calls[len(calls)-1].Distinct = true
				}
				for _, row := range rows {
					frame := slices.DeleteFunc(slices.Clone(rows), func(other schema.Row) bool {
						distance := int(measure(other) - measure(row))
						return other[1] != row[1] || distance < ends[0] || distance > ends[1]
					})
					result := slices.Clone(row)
					for _, c := range calls {
						if c.Distinct { // The argument repeats every 11 rows.
							frame = frame[:min(len(frame), 11)]
						}
						result = append(result, fold(c, frame))
					}
					expected = append(expected, result)
				}
				frame := &messages.Operator_Frame{Unit: unit, Start: frameBound(unit, ends[0]), End: frameBound(unit, ends[1])}
				expectRows(w.run(w.window(rows, frame, calls...), ample), expected)
			})
		}
	}

	id := column(0, bigint)
	DescribeTable("numbers the order keys 5 5 7 9 9 and then, in another partition, 1",
		func(name expr.AggregateFunc, args []expr.Expr, expected string) {
			rows := []schema.Row{ints(0, 0, 5), ints(1, 0, 5), ints(2, 0, 7), ints(3, 0, 9), ints(4, 0, 9), ints(5, 1, 1)}
			var results []string
			for _, row := range w.run(w.window(rows, &messages.Operator_Frame{End: frameBound(0, 0)}, aggregate(name, args...)), ample) {
				results = append(results, row[3].Literal())
			}
			Expect(fmt.Sprint(results)).To(Equal(expected))
		},
		EntryDescription("%[1]s%[2]v gives %[3]s"),
		Entry(nil, expr.RowNumber, nil, "[1 2 3 4 5 1]"),
		Entry(nil, expr.Rank, nil, "[1 1 3 4 4 1]"),
		Entry(nil, expr.DenseRank, nil, "[1 1 2 3 3 1]"),
		Entry(nil, expr.PercentRank, nil, "[0 0 0.5 0.75 0.75 0]"),
		Entry(nil, expr.CumeDist, nil, "[0.4 0.4 0.6 1 1 1]"),
		Entry(nil, expr.Ntile, []expr.Expr{number(3)}, "[1 1 2 2 3 1]"),
		Entry(nil, expr.Lag, []expr.Expr{id}, "[NULL 0 1 2 3 NULL]"),
		Entry(nil, expr.Lead, []expr.Expr{id, number(2), number(-1)}, "[2 3 4 -1 -1 -1]"),
		Entry(nil, expr.FirstValue, []expr.Expr{id}, "[0 0 0 0 0 5]"),
		Entry(nil, expr.LastValue, []expr.Expr{id}, "[1 1 2 4 4 5]"),
		Entry(nil, expr.NthValue, []expr.Expr{id, number(3)}, "[NULL NULL 2 2 2 NULL]"),
	)

	It("needs memory for its largest partition, not for all rows", func() {
		numbered := func(partitionRows int) *messages.Operator {
			var rows []schema.Row
			for i := range 8000 {
				rows = append(rows, ints(i, i/partitionRows, i))
			}
			long := expr.Constant(schema.StringValue(strings.Repeat("x", 1000)))
			return w.window(rows, nil, aggregate(expr.RowNumber), aggregate(expr.Lag, long))
		}
		Expect(w.run(numbered(10), scarce)[7999][:4]).To(Equal(ints(7999, 799, 7999, 10)))
		Expect(w.failure(numbered(8000), scarce)).To(MatchError(schema.CodeOutOfMemory))
	})
})
