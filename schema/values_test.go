package schema_test

import (
	"bytes"
	"errors"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("Values", func() {
	for _, kind := range []schema.Kind{schema.Int, schema.BigInt, schema.Decimal, schema.Double, schema.Varchar, schema.Date, schema.Timestamp} {
		It("of kind "+kind.String()+" have keys that order as they do, in both directions", func() {
			r := seeded()
			for range 2000 {
				a, b, descending := randomValue(r, kind), randomValue(r, kind), r.IntN(2) == 0
				want := schema.Compare(a, b)
				if descending {
					want = -want
				}
				x, y := schema.AppendOrderedKey(nil, a, descending), schema.AppendOrderedKey(nil, b, descending)
				Expect(bytes.Compare(x, y)).To(Equal(want), "%s and %s", a, b)
				Expect(bytes.HasPrefix(x, y)).To(Equal(want == 0), "%s and %s", a, b)
			}
		})

		It("of kind "+kind.String()+" survive encoding, vectors and packing, and hash alike in each", func() {
			r := seeded()
			for range 100 {
				values := make([]schema.Value, r.IntN(20))
				batch := schema.NewBatch([]schema.Type{schema.TypeOf(kind)})
				for i := range values {
					values[i] = randomValue(r, kind)
					batch.AppendRow(values[i : i+1])
				}
				Expect(schema.ReadValues([]schema.Value{}, schema.AppendValues(nil, values))).To(Equal(values))
				var unpacked schema.Batch
				Expect(unpacked.Unpack(batch.Clone().Pack(nil))).To(BeEmpty())
				hashes := make([]uint64, len(values))
				unpacked.Columns[0].Hash(hashes)
				for i, value := range values {
					Expect(unpacked.Columns[0].Value(i)).To(Equal(value))
					Expect(hashes[i]).To(Equal(value.Hash()))
				}
			}
		})
	}

	It("hash alike across integer widths and decimal scales, to numbers that never change", func() {
		for _, v := range []schema.Value{schema.NumberValue(schema.TinyInt, 17), schema.IntValue(17), schema.ScaledValue(1700, 2)} {
			Expect(v.Hash()).To(Equal(uint64(0x302b8631721c51be)))
		}
		Expect(schema.StringValue("Brazil").Hash()).To(Equal(uint64(0x86b5dc56096d68f1)))
	})

	It("are refused, without a panic, when their bytes are damaged", func() {
		r, batch := seeded(), schema.NewBatch([]schema.Type{schema.TypeOf(schema.Varchar), schema.TypeOf(schema.Decimal), schema.TypeOf(schema.JSON)})
		for range 5 {
			batch.AppendRow(schema.Row{randomValue(r, schema.Varchar), randomValue(r, schema.Decimal), must(schema.ParseJSON(`{"a":[1,2.5]}`))})
		}
		packed := batch.Pack(nil)
		for size := range packed {
			_, err := new(schema.Batch).Unpack(packed[:size])
			Expect(err).To(MatchError(schema.CodeProtocol))
		}
		for range 5000 {
			damaged, read := bytes.Clone(packed), new(schema.Batch)
			damaged[r.IntN(len(damaged))] = byte(r.Uint32())
			_, _ = read.Unpack(damaged)
			for i := 0; i < read.Len && len(read.Columns) > 0; i++ {
				Expect(read.Row(i, nil).String()).To(HavePrefix("("))
			}
		}
	})

	DescribeTable("convert exactly or not at all, and round only in a cast",
		func(text, from, to, converted, cast string) {
			value := must(schema.Convert(schema.StringValue(text), typeNamed(from)))
			show := func(v schema.Value, err error) string {
				if err != nil {
					return schema.CodeOf(err).Name()
				}
				return v.String()
			}
			Expect(show(schema.Convert(value, typeNamed(to)))).To(Equal(converted))
			Expect(show(schema.Cast(value, typeNamed(to)))).To(Equal(cast))
		},
		func(text, from, to, _, _ string) string { return from + " " + text + " to " + to },
		Entry(nil, "1.5", "DECIMAL", "DECIMAL(10,2)", "1.50", "1.50"),
		Entry(nil, "-1.005", "DECIMAL", "DECIMAL(10, 2)", "out_of_range", "-1.01"),
		Entry(nil, "99.995", "DECIMAL", "DECIMAL(4,2)", "out_of_range", "out_of_range"),
		Entry(nil, "0.1", "DOUBLE", "DECIMAL(3,2)", "0.10", "0.10"),
		Entry(nil, "2.5", "DOUBLE", "INT", "out_of_range", "3"),
		Entry(nil, "128", "INT", "TINYINT", "out_of_range", "out_of_range"),
		Entry(nil, "-9223372036854775808", "DECIMAL", "BIGINT", "-9223372036854775808", "-9223372036854775808"),
		Entry(nil, "9223372036854775808", "DECIMAL", "BIGINT", "out_of_range", "out_of_range"),
		Entry(nil, "1e300", "DOUBLE", "REAL", "out_of_range", "out_of_range"),
		Entry(nil, "1e2000", "VARCHAR", "DECIMAL", "out_of_range", "out_of_range"),
		Entry(nil, "éé", "VARCHAR", "VARCHAR(2)", "éé", "éé"),
		Entry(nil, "abc", "VARCHAR", "CHAR(2)", "value_too_long", "value_too_long"),
		Entry(nil, "2009/3/4", "VARCHAR", "DATE", "2009-03-04", "2009-03-04"),
		Entry(nil, "2023-02-29", "VARCHAR", "DATE", "bad_value", "bad_value"),
		Entry(nil, "04/03/2009", "VARCHAR", "DATE", "bad_value", "bad_value"),
		Entry(nil, "0001-01-01 23:59:59.999999999", "TIMESTAMP", "DATE", "out_of_range", "0001-01-01"),
		Entry(nil, "2024-03-10T02:30:00-06:00", "VARCHAR", "TIMESTAMP WITH TIME ZONE", "2024-03-10 08:30:00+00:00", "2024-03-10 08:30:00+00:00"),
		Entry(nil, "2024-03-10", "DATE", "INT", "type_mismatch", "type_mismatch"),
		Entry(nil, `{"b": [1.50, null, []], "a": "<"}`, "JSON", "VARCHAR", `{"a":"<","b":[1.50,null,[]]}`, `{"a":"<","b":[1.50,null,[]]}`),
	)

	It("refuse a document past the nesting limit", func() {
		_, err := schema.ParseJSON(strings.Repeat("[", 1001) + strings.Repeat("]", 1001))
		Expect(errors.Is(err, schema.CodeLimit)).To(BeTrue())
	})
})
