package specs_test

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A short cut that only a large table is worth", Ordered, ContinueOnFailure, func() {
	const sales = 24_000
	var grid *client.Grid

	BeforeAll(func(ctx SpecContext) {
		grid = harness.Start(harness.Options{Nodes: 2, Config: node.Config{Partitions: 7}}).Client()
		random := rand.New(rand.NewPCG(1, 2))
		mustExec(ctx, grid, "CREATE TABLE sale (id INT PRIMARY KEY, shop INT, town VARCHAR, rate DOUBLE, price DECIMAL(9, 2), buyer INT, seller INT)")
		Expect(grid.Exec(ctx, `
			INSERT INTO sale SELECT a, NULLIF(a % 9, 0), 't' || NULLIF(b % 5, 0), NULLIF(c % 4, 3) * (b % 3 - 1.0e0),
				CASE WHEN a % 9 <> 1 AND c % 7 > 0 THEN b * 0.01 END, CASE WHEN a % 3 > 0 THEN b END, CASE WHEN b % 3 > 0 THEN c END
			FROM TABLE(a INT = ?, b INT = ?, c INT = ?)`, random.Perm(sales), random.Perm(sales), random.Perm(sales))).To(BeEquivalentTo(sales))
	})

	answer := func(ctx context.Context, query string) (lines []string) {
		GinkgoHelper()
		rows, err := grid.Query(ctx, query)
		Expect(err).NotTo(HaveOccurred())
		for rows.Next() {
			lines = append(lines, rows.Row().String())
		}
		Expect(rows.Close()).To(Succeed())
		slices.Sort(lines)
		return lines
	}
	expectSameAnswer := func(ctx context.Context, query, plain string) {
		GinkgoHelper()
		actual := answer(ctx, query)
		Expect(actual).NotTo(BeEmpty())
		Expect(slices.Equal(actual, answer(ctx, plain))).To(BeTrue(), "%s differs from %s", query, plain)
	}

	DescribeTable("joins the totals that a window would compute",
		func(ctx SpecContext, over string) {
			query := `SELECT id, COUNT(*) OVER w, COUNT(price) OVER w, SUM(price) OVER w, AVG(price) OVER w, MIN(town) OVER w,
				MAX(id) FILTER (WHERE shop = 2) OVER w FROM sale WHERE id <> 5 WINDOW w AS (` + over + ")"
			plain := strings.Replace(query, "FROM sale", "FROM (SELECT * FROM sale LIMIT 100000) s", 1)
			Eventually(func() string { return explanationOf(ctx, grid.Query, query) }).ShouldNot(ContainSubstring("Window"))
			Expect(explanationOf(ctx, grid.Query, plain)).To(ContainSubstring("Window"))
			expectSameAnswer(ctx, query, plain)
		},
		EntryDescription("over (%s)"),
		Entry(nil, ""),
		Entry(nil, "PARTITION BY shop"),
		Entry(nil, "PARTITION BY rate"),
		Entry(nil, "PARTITION BY town, shop % 2, town"),
		Entry(nil, "PARTITION BY town ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING"),
	)

	DescribeTable("moves no NULL key that cannot count",
		func(ctx SpecContext, query string, filters int) {
			Eventually(func() int { return strings.Count(explanationOf(ctx, grid.Query, query), "Filter ") }).Should(Equal(filters))
			// Nothing is known of the NULLs of a computed key.
			plain := strings.Replace(query, "a.buyer = b.seller", "a.buyer + 0 = b.seller + 0", 1)
			Expect(explanationOf(ctx, grid.Query, plain)).NotTo(ContainSubstring("Filter "))
			expectSameAnswer(ctx, query, plain)
		},
		Entry("in an inner join", "SELECT a.id, b.id FROM sale a JOIN sale b ON a.buyer = b.seller", 2),
		Entry("in a left join", "SELECT a.id, b.id FROM sale a LEFT JOIN sale b ON a.buyer = b.seller", 1),
		Entry("in a full join", "SELECT a.id, b.id FROM sale a FULL JOIN sale b ON a.buyer = b.seller", 0),
		Entry("in a semi join", "SELECT id FROM sale a WHERE EXISTS (SELECT 1 FROM sale b WHERE a.buyer = b.seller AND a.id < b.id)", 2),
		Entry("in an anti join", "SELECT id FROM sale a WHERE NOT EXISTS (SELECT 1 FROM sale b WHERE a.buyer = b.seller AND a.id < b.id)", 1),
	)
})
