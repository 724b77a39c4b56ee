package exec_test

import (
	"fmt"
	"math"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

func aggregate(name expr.AggregateFunc, args ...expr.Expr) *expr.Aggregate {
	return must(expr.NewAggregate(name, args...))
}

func (w *world) group(input *messages.Operator, keys []uint32, calls ...*expr.Aggregate) *messages.Operator {
	plan, types := &messages.Operator_Aggregate{Keys: keys}, []schema.Type{}
	for _, key := range keys {
		types = append(types, typesOf(input)[key])
	}
	for _, c := range calls {
		plan.Calls, types = append(plan.Calls, expr.AggregateToProto(c, position)), append(types, c.Typ)
	}
	return w.operator(plan, types, input)
}

// fold computes an aggregate the slow way.
func fold(c *expr.Aggregate, rows []schema.Row) schema.Value {
	if c.Filter != nil {
		rows = where(rows, c.Filter)
	}
	if len(c.Args) == 0 {
		return schema.IntValue(int64(len(rows)))
	}
	var values []schema.Value
	for _, row := range rows {
		if value := must(expr.EvaluateRow(c.Args[0], nil, row)); !value.IsNull() {
			values = append(values, value)
		}
	}
	switch {
	case c.Func == expr.Count:
		return schema.IntValue(int64(len(values)))
	case len(values) == 0:
		return schema.Value{}
	case c.Func == expr.AnyValue:
		return values[0]
	case c.Func == expr.Min:
		return slices.MinFunc(values, schema.Compare)
	case c.Func == expr.Max:
		return slices.MaxFunc(values, schema.Compare)
	case c.Func == expr.GroupConcat:
		var texts []string
		for _, value := range values {
			texts = append(texts, value.Text())
		}
		return schema.StringValue(strings.Join(texts, ","))
	}
	var sum decimal.Decimal
	for _, value := range values {
		sum = sum.Add(value.Decimal())
	}
	if c.Func == expr.Avg {
		return must(expr.AverageValue(schema.DecimalValue(sum), int64(len(values))))
	}
	return schema.DecimalValue(sum)
}

func grouped(rows []schema.Row, keys []uint32, calls ...*expr.Aggregate) (results []schema.Row) {
	groups := map[string][]schema.Row{}
	for _, row := range rows {
		var key []byte
		for _, column := range keys {
			key = schema.AppendKey(key, row[column])
		}
		groups[string(key)] = append(groups[string(key)], row)
	}
	for _, members := range groups {
		var result schema.Row
		for _, column := range keys {
			result = append(result, members[0][column])
		}
		for _, c := range calls {
			result = append(result, fold(c, members))
		}
		results = append(results, result)
	}
	return results
}

var _ = Describe("an aggregate", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	for _, t := range keyTypes {
		It(fmt.Sprintf("groups by and folds %s values, in memory and on disk", t), func() {
			rows, value := w.rows(2000, 200, t, t), column(2, t)
			filtered := aggregate(expr.Max, value)
			filtered.Filter = call(expr.OpGreater, column(0, bigint), number(1500))
			calls := []*expr.Aggregate{
				aggregate(expr.Count), aggregate(expr.Count, value), aggregate(expr.Min, value), aggregate(expr.AnyValue, value), filtered,
			}
			if t.Kind == schema.Decimal {
				calls = append(calls, aggregate(expr.Sum, value), aggregate(expr.Avg, value))
			}
			for _, keys := range [][]uint32{nil, {1}, {1, 2}} {
				root, expected := w.group(w.receive(rows, bigint, t, t), keys, calls...), grouped(rows, keys, calls...)
				expectSameRows(w.run(root, ample), expected)
				expectSameRows(w.run(root, scarce), expected)
			}
			Expect(w.spilled).To(BeNumerically(">", 0))
		})
	}

	It("groups by dictionary codes and small numbers", func() {
		rows := w.rows(5000, 5, varchar, money, varchar)
		table := w.table(rows, bigint, varchar, money, varchar)
		for _, keys := range [][]uint32{{1}, {2}, {3, 1}} {
			root := w.group(w.scan(table, &messages.Operator_Scan{}), keys, aggregate(expr.Count))
			expectSameRows(w.run(root, ample), grouped(rows, keys, aggregate(expr.Count)))
		}
	})

	It("folds few groups by their codes, as NULLs, large numbers and new groups come and go", func() {
		var rows []schema.Row
		for i := range 8000 {
			value := schema.ScaledValue(w.random.Int64N(2000)-1000, int32(i/2000%3))
			switch rare := w.random.IntN(40) == 0; {
			case rare && i/1000 == 2:
				value = schema.ScaledValue(math.MaxInt64/10-w.random.Int64N(9), 0)
			case rare && i/1000 == 7:
				value = schema.Value{}
			}
			rows = append(rows, append(ints(i, w.random.IntN(2), w.random.IntN(1+i/1000)), value.Trimmed()))
		}
		anyDecimal := schema.TypeOf(schema.Decimal)
		calls := []*expr.Aggregate{aggregate(expr.Count)}
		for _, name := range []expr.AggregateFunc{expr.Count, expr.Sum, expr.Avg, expr.Min, expr.Max} {
			calls = append(calls, aggregate(name, column(0, bigint)), aggregate(name, column(3, anyDecimal)))
		}
		root := w.group(w.receive(rows, bigint, bigint, bigint, anyDecimal), []uint32{1, 2}, calls...)
		expectSameRows(w.run(root, ample), grouped(rows, []uint32{1, 2}, calls...))
	})

	It("removes duplicates past its memory", func() {
		rows := w.rows(6000, 3000, bigint)
		expectSameRows(w.run(w.group(w.receive(rows, bigint, bigint), []uint32{1}), scarce), grouped(rows, []uint32{1}))
		Expect(w.spilled).To(BeNumerically(">", 0))
	})

	It("repeats groups rather than spill when it is partial", func() {
		rows := w.rows(6000, 3000, bigint)
		partial := w.group(w.receive(rows, bigint, bigint), []uint32{1}, aggregate(expr.Count))
		partial.GetAggregate().Partial = true
		counts := w.run(partial, scarce)
		Expect(w.spilled).To(BeZero())
		expectSameRows(grouped(counts, []uint32{0}, aggregate(expr.Sum, column(1, bigint))), grouped(rows, []uint32{1}, aggregate(expr.Count)))
	})

	It("yields one row for no input only without keys", func() {
		calls := []*expr.Aggregate{aggregate(expr.Count), aggregate(expr.Sum, column(0, bigint)), aggregate(expr.Min, column(0, bigint))}
		expectRows(w.run(w.group(w.receive(nil, bigint), nil, calls...), ample), []schema.Row{{schema.IntValue(0), {}, {}}})
		Expect(w.run(w.group(w.receive(nil, bigint), []uint32{0}, calls...), ample)).To(BeEmpty())
	})

	It("fails only if the whole sum is out of range", func() {
		sum := func(t schema.Type, rows ...schema.Row) *messages.Operator {
			return w.group(w.receive(rows, t), nil, aggregate(expr.Sum, column(0, t)))
		}
		expectRows(w.run(sum(bigint, ints(math.MaxInt64), ints(5), ints(-9)), ample), []schema.Row{ints(math.MaxInt64 - 4)})
		twoGroups := w.receive([]schema.Row{ints(0, math.MaxInt64), ints(1, 1), ints(0, 5), ints(0, -9)}, bigint, bigint)
		sums := w.group(twoGroups, []uint32{0}, aggregate(expr.Sum, column(1, bigint)))
		expectSameRows(w.run(sums, ample), []schema.Row{ints(0, math.MaxInt64-4), ints(1, 1)})
		Expect(w.failure(sum(bigint, ints(math.MaxInt64), ints(1)), ample)).To(MatchError(schema.CodeOutOfRange))
		huge := schema.Row{schema.FloatValue(math.MaxFloat64)}
		Expect(w.failure(sum(double, huge, huge), ample)).To(MatchError(schema.CodeOutOfRange))
	})

	It("combines bits, and concatenates in the order asked for", func() {
		concat := aggregate(expr.GroupConcat, column(0, bigint), expr.Constant(schema.StringValue("|")))
		concat.OrderBy = []expr.SortKey{{Value: column(0, bigint), Descending: true}}
		input := w.receive([]schema.Row{ints(6), {{}}, ints(12), ints(7)}, bigint)
		root := w.group(input, nil, aggregate(expr.BitAnd, column(0, bigint)), aggregate(expr.BitOr, column(0, bigint)), concat)
		expectRows(w.run(root, ample), []schema.Row{append(ints(4, 15), schema.StringValue("12|7|6"))})
	})

	It("spills groups that collect their rows, and fails by name only when one alone does not fit", func() {
		rows := w.rows(6000, 50, bigint)
		long := call(expr.OpConcat, column(0, bigint), expr.Constant(schema.StringValue(strings.Repeat("x", 1000))))
		concat := aggregate(expr.GroupConcat, long)
		expectSameRows(w.run(w.group(w.receive(rows, bigint, bigint), []uint32{1}, concat), scarce), grouped(rows, []uint32{1}, concat))
		Expect(w.failure(w.group(w.receive(rows, bigint, bigint), nil, concat), scarce)).To(MatchError(schema.CodeOutOfMemory))
	})
})
