package schema_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("Values as text", func() {
	const rounds = 2000
	var random *rand.Rand
	BeforeEach(func() { random = rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0)) })
	textOf := func(most int, pieces ...string) string {
		var text strings.Builder
		for range random.IntN(most) {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}

	DescribeTable("write and read as package time does", func(kind schema.Kind, written, read string) {
		first, last := time.Date(1, 1, 3, 0, 0, 0, 0, time.UTC).Unix(), time.Date(9999, 12, 29, 0, 0, 0, 0, time.UTC).Unix()
		for range rounds {
			t := time.Unix(first+random.Int64N(last-first), random.Int64N(1e9)).UTC().Truncate(time.Duration(schema.PowersOfTen[random.IntN(10)]))
			value, err := schema.TimeValue(kind, t)
			Expect(value.String(), err).To(Equal(t.Format(written)))
			if kind == schema.TimestampTZ {
				t = t.In(time.FixedZone("", (random.IntN(100)-50)*15*60))
			}
			for _, layout := range []string{written, read} {
				Expect(schema.Convert(schema.StringValue(t.Format(layout)), schema.TypeOf(kind))).To(Equal(value))
			}
		}
	},
		Entry("DATE", schema.Date, time.DateOnly, "2006/1/2"),
		Entry("TIME", schema.Time, "15:04:05.999999999", "15:04:05.000000000"),
		Entry("TIMESTAMP", schema.Timestamp, "2006-01-02 15:04:05.999999999", "2006-1-2T15:04:05.999999999"),
		Entry("with a zone", schema.TimestampTZ, "2006-01-02 15:04:05.999999999-07:00", "2006-01-02T15:04:05.999999999 Z0700"),
	)

	It("refuse what is no moment", func() {
		for _, text := range []string{
			"", "2023-02-29", "2024-13-01", "2024-00-10", "2024-01-00", "0000-01-01", "24-01-02", "2024-01-021", "2024-01-02Z", "2024-01-02 1",
			"24:00", "1:60", "1:2", "1:02:60", "1:02:03.", "1:02:03.0123456789", "1:02Z", "2024-01-02 1:02+1", "2024-01-02 1:02+01:0", "2024-01-02 1:02 CET",
		} {
			_, ok := schema.ParseMoment(text)
			Expect(ok).To(BeFalse(), text)
		}
	})

	It("read numbers as package decimal does", func() {
		for range rounds {
			text := textOf(2, "-") + textOf(22, "0", "0", "1", "5", "9") + textOf(2, ".") + textOf(22, "0", "0", "1", "5", "9")
			want, refusal := decimal.NewFromString(text)
			got, err := schema.ParseExact(text)
			if Expect(err == nil).To(Equal(refusal == nil), text); err == nil {
				Expect(got.String()).To(Equal(want.StringFixed(-want.Exponent())))
				Expect(got.Float()).To(Equal(want.InexactFloat64()), text)
			}
		}
	})

	It("read JSON as package json does", func() {
		var generate func(depth int) any
		generate = func(depth int) any {
			text := textOf(4, "a", ",", ":", "]", " ", "é", `"`, `\`, "\n", "<")
			list, object := []any{}, map[string]any{}
			for i := random.IntN(depth + 1); i > 0; i-- {
				list, object[text+textOf(3, "b", "}")] = append(list, generate(depth-1)), generate(depth-1)
			}
			return []any{nil, true, false, text, random.NormFloat64() * 1e-7, float64(random.Int32()), list, object}[random.IntN(8)]
		}
		for range rounds {
			want := generate(3)
			text, _ := json.MarshalIndent(want, textOf(2, "\r"), textOf(3, " ", "\t"))
			document, err := schema.ParseJSON(string(text))
			var got any
			Expect(json.Unmarshal(document.AppendJSON(nil), &got), err).To(Succeed())
			Expect([]any{got}).To(Equal([]any{want}))
		}
	})

	It("quote strings as package json does", func() {
		for range rounds {
			text := textOf(5, "a", " ", "é", "🎭", `"`, `\`, "\n", "\x00", "\x7f", "\xff", "\u2028", "\u2029")
			Expect(json.Marshal(text)).To(Equal(schema.StringValue(text).AppendJSON(nil)))
		}
	})
})
