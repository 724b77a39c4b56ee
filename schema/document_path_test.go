package schema_test

import (
	"math"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

var _ = It("orders the values of documents across their kinds", func() {
	exact := func(digits string) schema.Value { return schema.DecimalValue(decimal.RequireFromString(digits)) }
	list := func(elements ...schema.Value) schema.Value { return schema.ListValue(elements) }
	whole, float := schema.IntValue, schema.FloatValue
	ascending := [][]schema.Value{
		{{}, schema.Document(schema.Value{})}, {schema.Undefined()}, {schema.BoolValue(false)}, {schema.BoolValue(true)},
		{float(math.Inf(-1))}, {exact("-1e400")}, {whole(math.MinInt64), float(math.MinInt64)}, {whole(math.MinInt64 + 1)},
		{whole(0), float(math.Copysign(0, -1)), exact("0.00")}, {exact("1e-400")},
		{exact("0.09999999999999999999")}, {float(0.1), exact("0.1")}, {exact("0.10000000000000000001")}, {schema.RealValue(0.1)},
		{whole(1), float(1), schema.RealValue(1), exact("1.0"), schema.Document(whole(1))},
		{whole(1 << 53), float(1 << 53)}, {whole(1<<53 + 1)}, {whole(math.MaxInt64)}, {float(1 << 63), exact("9223372036854775808")},
		{exact("1e400")}, {float(math.Inf(1))}, {float(math.NaN())},
		{schema.StringValue("")}, {schema.StringValue("1")},
		{schema.NumberValue(schema.Date, 0), schema.NumberValue(schema.Time, 0)},
		{schema.TimestampValue(schema.Timestamp, 0, 1), schema.NumberValue(schema.Time, 1)},
		{list()}, {list(whole(1)), list(float(1))}, {list(whole(1), schema.Value{})}, {list(whole(2))}, {schema.ObjectValue(nil)},
	}
	for i, lower := range ascending {
		for j, higher := range ascending {
			for _, a := range lower {
				for _, b := range higher {
					Expect(schema.CompareDocuments(a, b)).To(Equal(max(min(i-j, 1), -1)), "%s and %s", a, b)
				}
			}
		}
	}
})
