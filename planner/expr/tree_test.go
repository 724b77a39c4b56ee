package expr_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("A tree", func() {
	var (
		a     = column(0, schema.TypeOf(schema.Int))
		b     = column(1, schema.DecimalType(10, 2))
		c     = column(2, schema.TypeOf(schema.Date))
		given = &expr.Parameter{Typ: schema.TypeOf(schema.Varchar)}
	)
	position := func(id expr.ColumnID) int { return int(id) }

	DescribeTable("is typed and folded",
		func(term call, want string) { Expect(expr.Fold(must(build(term))).String()).To(Equal(want)) },
		Entry("with a constant converted sooner than a column", call{expr.OpLess, b, given}, "b < CAST(?1 AS DECIMAL)"),
		Entry("with text read as a date", call{expr.OpLess, c, "2020-1-2"}, "c < '2020-01-02'"),
		Entry("with a bound on a date that an index can use", call{expr.OpLess, c, stamp("2020-01-02 10:00")},
			"c <= '2020-01-02' AND CAST(c AS TIMESTAMP) < '2020-01-02 10:00:00'"),
		Entry("with only the parentheses needed",
			call{expr.OpSubtract, call{expr.OpMultiply, a, call{expr.OpAdd, 1, 2}}, call{expr.OpSubtract, a, b}}, "a * 3 - (a - b)"),
		Entry("with negation moved inward",
			call{expr.OpNot, call{expr.OpOr, call{expr.OpLess, a, 1}, call{expr.OpIsNull, b}}}, "a >= 1 AND b IS NOT NULL"),
		Entry("without branches never taken", call{expr.OpCase, nil, 1, call{expr.OpEqual, a, 1}, 2, true, 3, 4},
			"CASE WHEN a = 1 THEN 2 ELSE 3 END"),
		Entry("with an error left for the row that reaches it", call{expr.OpDivide, 1, 0}, "1 / 0"),
		Entry("with the clock left for the run", call{"NOW"}, "NOW()"),
	)

	DescribeTable("knows whether a condition rejects NULL",
		func(term call, want bool) {
			Expect(expr.RejectsNull(must(build(term)), func(id expr.ColumnID) bool { return id == a.ID })).To(Equal(want))
		},
		Entry("through arithmetic", call{expr.OpLess, call{expr.OpAdd, a, 1}, b}, true),
		Entry("in IS NOT NULL", call{expr.OpNot, call{expr.OpIsNull, a}}, true),
		Entry("not in COALESCE", call{expr.OpLess, call{"COALESCE", a, 0}, 1}, false),
		Entry("not in one side of OR", call{expr.OpOr, call{expr.OpLess, a, 1}, call{expr.OpLess, b, 1}}, false),
		Entry("not in NOT IN a list, which may be empty", call{expr.OpNot, call{expr.OpInList, a, []any{}}}, false),
	)

	It("knows what can fail for a row", func() {
		Expect(expr.CanFail(must(build(call{expr.OpDivide, 1, a})))).To(BeTrue())
		Expect(expr.CanFail(must(build(call{expr.OpEqual, a, b})))).To(BeFalse())
	})

	It("crosses the wire at the greatest depth allowed", func() {
		var sum expr.Expr = a
		for range schema.MaxOperators {
			sum = must(expr.NewCall(expr.OpAdd, sum, a))
		}
		var received messages.Expr
		Expect(proto.Unmarshal(must(proto.Marshal(expr.ToProto(sum, position))), &received)).To(Succeed())
		decoded := must(expr.FromProto(&received))
		Expect(expr.Equal(decoded, sum)).To(BeTrue())

		batch := schema.NewBatch([]schema.Type{a.Typ})
		batch.AppendRow(schema.Row{schema.NumberValue(schema.Int, 2)})
		Expect(must(must(expr.Compile(decoded)).Eval(batch)).Ints).To(Equal([]int64{2 * (schema.MaxOperators + 1)}))
	})

	It("is refused before nested DECODEs make it huge", func() {
		var nested any = a
		for range 40 {
			nested = call{"DECODE", nested, 1, 2, 2, 1}
		}
		Expect(build(nested)).Error().To(MatchError(schema.CodeLimit))
	})

	It("is refused if a call lacks its arguments", func() {
		damaged := expr.ToProto(must(build(call{expr.OpAdd, a, 1})), position)
		damaged.Nodes = damaged.Nodes[1:]
		Expect(expr.FromProto(damaged)).Error().To(MatchError(schema.CodeProtocol))
	})

	It("types aggregates, which cross the wire too", func() {
		Expect(must(expr.NewAggregate("sum", a)).Typ).To(Equal(schema.TypeOf(schema.BigInt)))
		Expect(must(expr.NewAggregate("sum", b)).Typ).To(Equal(schema.DecimalType(0, 2)))
		Expect(must(expr.NewAggregate("avg", a)).Typ).To(Equal(must(expr.Average(a, a)).Type()))
		Expect(expr.NewAggregate("sum", c)).Error().To(MatchError(schema.CodeTypeMismatch))

		joined := must(expr.NewAggregate("string_agg", a))
		joined.Filter, joined.OrderBy = expr.IsNull(b), []expr.SortKey{{Value: c, Descending: true}}
		Expect(joined.String()).To(Equal("GROUP_CONCAT(CAST(a AS VARCHAR), ',' ORDER BY c DESC) FILTER (WHERE b IS NULL)"))
	})
})
