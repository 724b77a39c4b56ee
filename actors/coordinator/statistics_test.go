package coordinator

import (
	"context"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("Statistics", func() {
	table := &schema.Table{ID: 1, Version: 1}
	column := table.AddColumn(schema.Column{Name: "n", Type: schema.TypeOf(schema.BigInt)})

	DescribeTable("estimate the distinct values of a million rows from a sample, within a factor of two",
		func(distinct int64) {
			random := rand.New(rand.NewPCG(1, 2))
			sample := make([]schema.Row, sampleRows)
			for i := range sample {
				sample[i] = schema.Row{schema.IntValue(random.Int64N(distinct))}
			}
			ratio := summarize(table, 1e6, sample)[column].Distinct / float64(distinct)
			Expect(ratio).To(And(BeNumerically(">", 0.5), BeNumerically("<", 2)))
		},
		Entry("a flag", int64(2)), Entry("a country", int64(24)), Entry("a day", int64(3000)), Entry("a foreign key", int64(150_000)),
	)

	It("count NULLs, and keep them out of the range", func() {
		summary := summarize(table, 4, []schema.Row{{schema.IntValue(7)}, {{}}, {schema.IntValue(-2)}, {schema.IntValue(7)}})[column]
		Expect([]float64{summary.Nulls, summary.Distinct}).To(Equal([]float64{1, 2}))
		Expect([]int64{summary.Min.Int(), summary.Max.Int()}).To(Equal([]int64{-2, 7}))
	})

	Describe("of a table that changes", func() {
		const stale = -time.Second
		var (
			rows, writes uint64
			failure      error
			samplings    int
			known        *statistics
		)
		BeforeEach(func(ctx SpecContext) {
			rows, writes, failure, samplings = 1000, 1000, nil, 0
			known = newStatistics(func(_ context.Context, _ *schema.Table, sample int) (*messages.TableMeasured, error) {
				samplings += min(sample, 1)
				return &messages.TableMeasured{Rows: rows, Writes: writes, Sample: fragment.EncodeRows([]schema.Row{{schema.IntValue(1)}})}, failure
			})
			Expect(known.get(ctx, table, time.Hour).Rows).To(BeEquivalentTo(1000))
		})

		It("are counted again only when old, and sampled again only after many writes", func(ctx SpecContext) {
			rows, writes = 1010, 1010
			Expect(known.get(ctx, table, time.Hour).Rows).To(BeEquivalentTo(1000))
			Expect(known.get(ctx, table, stale).Rows).To(BeEquivalentTo(1010))
			Expect(samplings).To(Equal(1))
			writes = 2000
			known.get(ctx, table, stale)
			Expect(samplings).To(Equal(2))
		})

		It("stay as they were while a node does not answer", func(ctx SpecContext) {
			rows, failure = 0, schema.CodeUnavailable
			Expect(known.get(ctx, table, stale).Rows).To(BeEquivalentTo(1000))
		})
	})
})
