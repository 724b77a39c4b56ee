package specs_test

import (
	"context"
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("Queries that outgrow their memory", func() {
	Context("of 256 KiB, on three nodes", Ordered, ContinueOnFailure, func() { describeSpilling(3, 4, 30, 256<<10) })
	Context("of 64 MiB, over 7 million rows", Ordered, ContinueOnFailure, Label("long"), func() { describeSpilling(1, 32, 7000, 64<<20) })
})

// describeSpilling works on thousands of invoices. Their serial numbers are a shuffle of their
// ids, so that answers are known by arithmetic and yet every operator meets rows in no order.
func describeSpilling(nodes, partitions int, thousands, queryMemory int64) {
	const stride = 7919 // A prime, so that multiplying by it shuffles.
	invoices := 1000 * thousands
	sumOfIDs := invoices * (invoices - 1) / 2
	var grid *client.Grid
	var getter *crew

	BeforeAll(func(ctx SpecContext) {
		grid = harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: partitions, QueryMemory: queryMemory}}).Client()
		type invoice struct {
			Serial int64  `troupe:"serial"`
			Memo   string `troupe:"memo"`
		}
		cache := openCache[int64, invoice](ctx, grid, "Invoice")
		loader := cache.Load(ctx)
		var err error
		for id := int64(0); id < invoices && err == nil; id++ {
			err = loader.Add(id, invoice{Serial: id * stride % invoices, Memo: fmt.Sprint("invoice ", id)})
		}
		Expect(err).NotTo(HaveOccurred())
		Expect(loader.Close()).To(Succeed())
		getter = startCrew(func(round int64) {
			Expect(valueAt(context.Background(), cache, round%invoices).Serial).To(Equal(round % invoices * stride % invoices))
		})

	})

	AfterEach(func(ctx SpecContext) {
		getter.awaitProgress()
		Eventually(client.Select[int64]).WithArguments(ctx, grid, "SELECT QUERY_MEMORY FROM SYS.NODE_METRICS").Should(HaveEach(BeZero()))
	})

	expectSpill := func(ctx context.Context, query string) {
		GinkgoHelper()
		Expect(explanationOf(ctx, grid.Query, "ANALYZE "+query)).To(ContainSubstring("spilled="))
	}

	It("sorts", func(ctx SpecContext) {
		const query = "SELECT serial, _key, memo FROM Invoice ORDER BY serial DESC"
		rows, err := grid.Query(ctx, query)
		Expect(err).NotTo(HaveOccurred())
		next := invoices - 1
		for ; rows.Next(); next-- {
			if row := rows.Row(); row[0].Int() != next || row[1].Int()*stride%invoices != next || row[2].Text() != "invoice "+row[1].String() {
				Fail(fmt.Sprintf("%s is in the place of serial number %d", row, next))
			}
		}
		Expect(rows.Close()).To(Succeed())
		Expect(next).To(BeEquivalentTo(-1))
		expectSpill(ctx, query)
	})

	DescribeTable("finds every row once",
		func(ctx SpecContext, rows string) {
			query := "SELECT COUNT(*), SUM(n), MAX(memo) FROM (" + rows + ") AS found (n, memo)"
			var count, sum int64
			Expect(grid.QueryRow(ctx, query).Scan(&count, &sum, nil)).To(Succeed())
			Expect([]int64{count, sum}).To(Equal([]int64{invoices, sumOfIDs}))
			expectSpill(ctx, query)
		},
		Entry("in as many groups as rows", "SELECT SUM(_key), MAX(memo) FROM Invoice GROUP BY serial"),
		Entry("in the averages of those groups", "SELECT AVG(_key), memo FROM Invoice GROUP BY memo"),
		Entry("in groups that collect their rows", "SELECT SUM(_key), GROUP_CONCAT(memo) FROM Invoice GROUP BY serial"),
		Entry("among duplicates", "SELECT serial, memo FROM Invoice UNION SELECT serial, memo FROM Invoice"),
		Entry("in a join", "SELECT b._key, a.memo || b.memo FROM Invoice a JOIN Invoice b ON a.serial = b.serial"),
		Entry("in a full join", "SELECT a._key, b.memo FROM Invoice a FULL JOIN Invoice b ON a.memo = b.memo"),
		Entry("in the sort below a window", "SELECT MIN(_key) OVER (PARTITION BY serial), memo FROM Invoice"),
	)

	It("fails by name where one value cannot fit", func(ctx SpecContext) {
		Expect(grid.QueryRow(ctx, "SELECT GROUP_CONCAT(REPEAT(memo, 20)) FROM Invoice").Scan(nil)).To(MatchError(schema.CodeOutOfMemory))
	})
}
