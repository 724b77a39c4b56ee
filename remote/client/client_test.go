package client_test

import (
	"os/exec"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/troupetest"
)

func TestClient(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "client")
}

var _ = Describe("The client", func() {
	It("brings neither the SQL parser nor Raft into a program", func() {
		dependencies, err := exec.Command("go", "list", "-deps", ".").Output()
		Expect(string(dependencies), err).To(And(
			ContainSubstring("protoactor-go/actor"), Not(ContainSubstring("pingcap")), Not(ContainSubstring("hashicorp/raft"))))
	})

	It("opens another connection only when calls crowd the first, and closes them all", func(ctx SpecContext) {
		grid := troupetest.New(GinkgoTB())
		for n := range 100 {
			Expect(client.Select[int](ctx, grid, "SELECT ?", n)).To(Equal([]int{n}))
		}
		Expect(grid.OpenLinks()).To(Equal(1))

		Eventually(func() int {
			_, err := grid.Query(ctx, "VALUES (1), (2), (3)", client.PageSize(1)) // left open
			Expect(err).NotTo(HaveOccurred())
			return grid.OpenLinks()
		}).WithTimeout(time.Minute).Should(BeNumerically(">", 1))
		Expect(client.Select[int](ctx, grid, "SELECT 7")).To(Equal([]int{7}))

		Expect(grid.Close()).To(Succeed())
		Eventually(grid.OpenLinks).WithTimeout(time.Minute).Should(BeZero())
	})

	It("scans a long result into plain targets as it does into any", func(ctx SpecContext) {
		rows, err := troupetest.New(GinkgoTB()).Query(ctx, `WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < 1500)
			SELECT n, 'v' || (n * n % 700), CAST(n / 8.0 - 90 AS DECIMAL(9,3)), DATEADD(DAY, n * 400, DATE '0001-01-01') FROM t`)
		Expect(err).NotTo(HaveOccurred())
		count := 0
		for ; rows.Next(); count++ {
			var (
				number int64
				text   string
				amount decimal.Decimal
				day    time.Time
			)
			Expect(rows.Scan(&number, &text, &amount, &day)).To(Succeed())
			Expect([]any{number, text, amount, day}).To(Equal(rows.Values()))
		}
		Expect(count, rows.Err()).To(Equal(1500))
	})

	It("reads a result to its end however far ahead it has asked", func(ctx SpecContext) {
		grid := troupetest.New(GinkgoTB())
		const upTo = "WITH RECURSIVE t(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM t WHERE n < ?) SELECT n FROM t"
		for length := 1; length < 60; length++ {
			Expect(client.Select[int](ctx, grid, upTo, length, client.PageSize(1))).To(HaveLen(length))
		}
	})

	It("leaves a row that the caller has taken alone, whatever is read later", func(ctx SpecContext) {
		grid := troupetest.New(GinkgoTB())
		rows, err := grid.Query(ctx, "SELECT 1")
		Expect(err).NotTo(HaveOccurred())
		taken := rows.NextBatch().Columns[0]
		Expect(rows.Close()).To(Succeed())
		var other int
		Expect(grid.QueryRow(ctx, "SELECT 2").Scan(&other)).To(Succeed())
		Expect([]int64{taken.Value(0).Int(), int64(other)}).To(Equal([]int64{1, 2}))
	})
})
