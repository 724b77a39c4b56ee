package expr_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// A domain is a column type with ordinary values, and with extreme ones that push kernels off their fast paths.
type domain struct {
	typ               schema.Type
	ordinary, extreme []any
}

var domains = []domain{
	{schema.TypeOf(schema.Boolean), []any{true, false}, []any{true}},
	{schema.TypeOf(schema.Int), []any{1, 2, -3, 7}, []any{0, math.MaxInt32}},
	{schema.TypeOf(schema.BigInt), []any{1, 2, 100}, []any{0, -1, math.MaxInt64, math.MinInt64, 1 << 53, 1<<53 + 1}},
	{schema.DecimalType(0, 2), []any{dec("1.00"), dec("-2.50"), dec("0.07")}, []any{dec("0.00"), dec("92233720368547758.07"), dec("-1e30"), dec("9e35"), dec("1e40")}},
	{schema.TypeOf(schema.Decimal), []any{dec("2"), dec("0.070"), dec("-2.5")}, []any{dec("1e-9"), dec("1e18"), dec("1e-25")}},
	{schema.TypeOf(schema.Double), []any{1.0, -2.5, 0.07}, []any{0.0, 1e308, math.NaN(), math.Inf(1)}},
	{schema.TypeOf(schema.Varchar), []any{"ab", "Abç", "a%", "2", "@AZ[`az{ Mixed"}, []any{"", "_b%", `\`, "2020-02-29"}},
	{schema.TypeOf(schema.Date), []any{date("2020-02-29"), date("1969-12-31")}, []any{date("0001-01-01"), date("9999-12-31")}},
	{schema.TypeOf(schema.Timestamp), []any{stamp("2020-02-29"), stamp("1969-12-31 10:30")}, []any{stamp("2020-02-29 00:00:00.000000001")}},
	{schema.TypeOf(schema.JSON), []any{`{"Ab": {"ab": [1]}, "n": 300}`, `{"ab": "x", "b": null}`, `[2, "ab"]`}, []any{"{}", "null", `"ab"`}},
}

// shapes are calls in which each nil stands for any expression.
var shapes = []call{
	{expr.OpAnd, nil, nil}, {expr.OpOr, nil, nil, nil}, {expr.OpNot, nil}, {expr.OpIsNull, nil},
	{expr.OpEqual, nil, nil}, {expr.OpNotEqual, nil, nil}, {expr.OpLess, nil, nil}, {expr.OpLessEqual, nil, nil},
	{expr.OpGreater, nil, nil}, {expr.OpGreaterEqual, nil, nil}, {expr.OpNotDistinct, nil, nil},
	{expr.OpIn, nil, nil, nil}, {expr.OpIn, nil, 1, 2, 3, 4, 5, 6, 7, 8, 9}, {expr.OpInList, nil, []any{}},
	{expr.OpInList, nil, []any{2, dec("0.07"), nil}}, {expr.OpInList, nil, []any{1.0}}, {expr.OpLike, nil, nil},
	{expr.OpAdd, nil, nil}, {expr.OpSubtract, nil, nil}, {expr.OpMultiply, nil, nil}, {expr.OpDivide, nil, nil},
	{expr.OpModulo, nil, nil}, {expr.OpNegate, nil}, {expr.OpConcat, nil, nil},
	{expr.OpCase, nil, nil, nil}, {expr.OpCase, nil, nil, nil, nil, nil}, {"COALESCE", nil, nil, nil}, {"NULLIF", nil, nil},
	{"ABS", nil}, {"SQRT", nil}, {"ROUND", nil, 1}, {"UPPER", nil}, {"LENGTH", nil}, {"SUBSTRING", nil, nil, nil}, {"RIGHT", nil, 2},
	{"YEAR", nil}, {"MONTH", nil}, {"HOUR", nil}, {"DATEADD", "MONTH", nil, nil}, {"DATEADD", "NS", nil, nil},
	{"ROUND", nil}, {"FLOOR", nil}, {"CEIL", nil}, {"TRUNCATE", nil, nil}, {"POWER", nil, nil}, {"GREATEST", nil, nil}, {"LEAST", nil, nil},
	{"CONCAT", nil, nil, nil}, {"REPLACE", nil, "b", "xy"}, {"LOWER", nil}, {expr.OpCase, nil, "yes", "no"}, {schema.TypeOf(schema.Varchar), nil},
	{"DATE_TRUNC", "WEEK", nil}, {"DATE_TRUNC", "QUARTER", nil}, {"DATE_TRUNC", "MINUTE", nil}, {"DATEDIFF", "DAY", nil, nil},
	{"DATEDIFF", "MONTH", nil, nil}, {"DATEDIFF", "HOUR", nil, nil}, {schema.DecimalType(0, 1), nil},
	{expr.OpAttribute, nil, "ab"}, {expr.OpElementAt, nil, "ab"}, {expr.OpElementAt, nil, "b"}, {expr.OpElements, nil}, {expr.OpKey, nil},
	{schema.TypeOf(schema.TinyInt), nil}, {schema.DecimalType(4, 3), nil}, {schema.TypeOf(schema.Decimal), nil},
	{schema.TypeOf(schema.Double), nil}, {schema.TypeOf(schema.Date), nil}, {schema.Type{Kind: schema.Varchar, Size: 3}, nil},
}

type generator struct{ *rand.Rand }

func pick[T any](g generator, choices []T) T { return choices[g.IntN(len(choices))] }

func (g generator) value(d domain, nulls, extremes bool) schema.Value {
	switch {
	case nulls && g.IntN(4) == 0:
		return schema.Value{}
	case extremes && g.IntN(4) == 0:
		return must(schema.Cast(valueOf(pick(g, d.extreme)), d.typ))
	default:
		return must(schema.Cast(valueOf(pick(g, d.ordinary)), d.typ))
	}
}

func (g generator) leaf() expr.Expr {
	switch i := g.IntN(len(domains)); g.IntN(4) {
	case 0:
		return &expr.Literal{Value: g.value(domains[i], true, true), Typ: domains[i].typ}
	case 1:
		return &expr.Parameter{Index: i, Typ: domains[i].typ}
	default:
		return column(i, domains[i].typ)
	}
}

// expression tries a shape with arguments until they suit it.
func (g generator) expression(depth int) expr.Expr {
	shape, arguments := pick(g, shapes), []expr.Expr{g.leaf()}
	for range 3 * min(depth, 1) {
		arguments = append(arguments, g.expression(depth-1))
	}
	for {
		term := slices.Clone(shape)
		for i := range term {
			if term[i] == nil {
				term[i] = pick(g, append(arguments, g.leaf(), g.leaf()))
			}
		}
		if e, err := build(term); err == nil {
			return e
		}
	}
}

func (g generator) batch() *schema.Batch {
	batch := &schema.Batch{Len: 1 + g.IntN(12)}
	for _, d := range domains {
		v, nulls, extremes := schema.NewVector(d.typ), g.IntN(2) == 0, g.IntN(3) == 0
		for range batch.Len {
			v.Append(g.value(d, nulls, extremes))
		}
		if d.typ.Kind.IsBytes() && g.IntN(2) == 0 {
			v.Spans = v.Spans[:1+g.IntN(batch.Len)]
			for range batch.Len {
				v.Codes = append(v.Codes, uint8(g.IntN(len(v.Spans))))
			}
		}
		batch.Columns = append(batch.Columns, v)
	}
	return batch
}

// disagreement compares a program with the row-at-a-time evaluation of its expression.
func disagreement(e expr.Expr, program *expr.Program, env *expr.Env, batch *schema.Batch) string {
	got, err := program.Eval(batch)
	trues := []int32{}
	for i := range batch.Len {
		row := batch.Row(i, nil)
		want, rowErr := expr.EvaluateRow(e, env, row)
		switch {
		case rowErr != nil && err == nil:
			return fmt.Sprintf("no error for %v, but wanted %v", row, rowErr)
		case rowErr != nil:
			return ""
		case err == nil && (got.Len != batch.Len || got.Type != e.Type() || got.Value(i).String() != want.String()):
			return fmt.Sprintf("%v %v for %v, but wanted %v", got.Type, got.Value(i), row, want)
		case want.Bool():
			trues = append(trues, int32(i))
		}
	}
	if err == nil && e.Type().Kind == schema.Boolean {
		var selected []int32
		if selected, err = program.Select(batch); !slices.Equal(selected, trues) {
			return fmt.Sprintf("selected %v, but wanted %v", selected, trues)
		}
	}
	if err != nil {
		return "only the batch failed: " + err.Error()
	}
	return ""
}

var _ = Describe("A program", func() {
	It("agrees with evaluation a row at a time, on values and on errors", func() {
		for seed := range uint64(4000) {
			g := generator{rand.New(rand.NewPCG(seed, 1))}
			e := g.expression(g.IntN(3))
			program := must(expr.Compile(e))
			for range 2 {
				env := &expr.Env{}
				for _, d := range domains {
					env.Parameters = append(env.Parameters, g.value(d, true, true))
				}
				program.Bind(env)
				for range 2 {
					if problem := disagreement(e, program, env, g.batch()); problem != "" {
						Fail(fmt.Sprintf("seed %d: %s with %v: %s", seed, e, schema.Row(env.Parameters), problem))
					}
				}
			}
		}
	})

	It("rounds floats at and beside each boundary as their spellings round", func() {
		g, x := generator{rand.New(rand.NewPCG(1, 2))}, column(0, schema.TypeOf(schema.Double))
		for _, term := range []call{{"ROUND", x, 2}, {"TRUNCATE", x, 3}, {schema.DecimalType(0, 2), x}, {schema.TypeOf(schema.BigInt), x}} {
			e, batch := must(build(term)), schema.NewBatch([]schema.Type{x.Typ})
			for range 2000 {
				f := float64(5*(int64(g.Uint64())>>(24+g.IntN(40)))) / pick(g, []float64{10, 1000})
				batch.AppendRow(schema.Row{schema.FloatValue(math.Nextafter(f, f+float64(g.IntN(3)-1)))})
			}
			Expect(disagreement(e, must(expr.Compile(e)), nil, batch)).To(BeEmpty())
		}
	})

	It("allocates nothing for a batch", Label("norace"), func() {
		batch := scanBatch()
		for name, term := range scanExpressions {
			program := must(expr.Compile(must(build(term))))
			Expect(testing.AllocsPerRun(2, func() { must(program.Eval(batch)) })).To(BeZero(), name)
		}
	})
})

var (
	price   = column(0, schema.DecimalType(15, 2))
	rebate  = column(1, schema.DecimalType(15, 2))
	shipped = column(2, schema.TypeOf(schema.Date))
	comment = column(3, schema.TypeOf(schema.Varchar))

	scanExpressions = map[string]call{
		"compare":   {expr.OpAnd, call{expr.OpLess, price, 50}, call{expr.OpGreater, price, rebate}},
		"or":        {expr.OpOr, call{expr.OpLess, price, 50}, call{expr.OpEqual, comment, "x"}},
		"in":        {expr.OpIn, rebate, dec("0.01"), dec("0.05"), dec("0.07")},
		"like":      {expr.OpLike, comment, "%special%request%"},
		"revenue":   {expr.OpMultiply, price, call{expr.OpSubtract, 1, rebate}},
		"quotient":  {expr.OpDivide, price, 7},
		"case":      {expr.OpCase, call{expr.OpLess, price, 50}, price, 0},
		"substring": {"SUBSTRING", comment, 1, 2},
		"year":      {"YEAR", shipped},
	}
)

func scanBatch() *schema.Batch {
	g := generator{rand.New(rand.NewPCG(1, 1))}
	batch := schema.NewBatch([]schema.Type{price.Typ, rebate.Typ, shipped.Typ, comment.Typ})
	for range schema.BatchRows {
		batch.AppendRow(schema.Row{
			schema.ScaledValue(g.Int64N(10000), 2), schema.ScaledValue(g.Int64N(10), 2), schema.NumberValue(schema.Date, g.Int64N(20000)),
			schema.StringValue(pick(g, []string{"carefully special packages request", "slyly final deposits sleep among the"})),
		})
	}
	return batch
}

func BenchmarkProgram(b *testing.B) {
	batch := scanBatch()
	for name, term := range scanExpressions {
		b.Run(name, func(b *testing.B) {
			program := must(expr.Compile(must(build(term))))
			for b.Loop() {
				must(program.Eval(batch))
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*batch.Len), "ns/row")
		})
	}
}
