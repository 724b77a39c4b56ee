package specs_test

import (
	"context"
	"encoding/csv"
	"fmt"
	"os"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type (
	musicCustomer struct {
		FirstName string `troupe:"firstName"`
		LastName  string `troupe:"lastName"`
		Country   string `troupe:"country"`
	}
	musicInvoiceKey struct {
		InvoiceID  int32 `troupe:"invoiceId"`
		CustomerID int32 `troupe:"customerId,affinity,index"`
	}
	musicInvoice struct {
		Date    time.Time       `troupe:"invoiceDate,type=DATE"`
		Country string          `troupe:"billingCountry"`
		Total   decimal.Decimal `troupe:"total"`
	}
)

func defineMusicStoreInGo(ctx context.Context, grid *client.Grid) {
	GinkgoHelper()
	Expect(client.OpenCache[int32, musicCustomer](ctx, grid, "Customer", client.Table("Customer"))).NotTo(BeNil())
	Expect(client.OpenCache[musicInvoiceKey, musicInvoice](ctx, grid, "Invoice", client.Table("Invoice"))).NotTo(BeNil())
}

func defineMusicStoreInSQL(ctx context.Context, grid *client.Grid) {
	GinkgoHelper()
	mustExec(ctx, grid,
		`CREATE TABLE "Customer".Customer (id INT PRIMARY KEY, firstName VARCHAR, lastName VARCHAR, country VARCHAR) WITH "cache_name=Customer"`,
		`CREATE TABLE "Invoice".Invoice (invoiceId INT, customerId INT, invoiceDate DATE, billingCountry VARCHAR, total DECIMAL(10,2),
		 PRIMARY KEY (invoiceId, customerId)) WITH "affinity_key=customerId, cache_name=Invoice"`,
		`CREATE INDEX Invoice_customerId_IDX ON Invoice (customerId) INLINE_SIZE 4`)
}

func chinookRecords(table string) [][]string {
	GinkgoHelper()
	file, err := os.Open(harness.Data("chinook", "csv", table+".csv"))
	Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	records, err := csv.NewReader(file).ReadAll()
	Expect(err).NotTo(HaveOccurred())
	return records[1:]
}

func fillMusicStore(ctx context.Context, grid *client.Grid) {
	GinkgoHelper()
	quote := func(text string) string { return schema.StringValue(text).Literal() }
	for _, c := range chinookRecords("Customer") {
		Expect(grid.Exec(ctx, fmt.Sprintf("INSERT INTO Customer (_key, firstName, lastName, country) VALUES (%s, %s, %s, %s)",
			c[0], quote(c[1]), quote(c[2]), quote(c[7])))).To(BeEquivalentTo(1))
	}
	for _, i := range chinookRecords("Invoice") {
		Expect(grid.Exec(ctx, fmt.Sprintf(`INSERT INTO Invoice (invoiceId, customerId, invoiceDate, billingCountry, total)
			VALUES (%s, %s, parsedatetime(?, 'yyyy-MM-dd HH:mm:ss'), ?, %s)`, i[0], i[1], i[8]), i[2], i[6])).To(BeEquivalentTo(1))
	}
}

func expectMusicStoreAnswers(ctx context.Context, grid *client.Grid) {
	const (
		invoicesOfOne = "SELECT invoiceId FROM Invoice WHERE customerId = ? ORDER BY invoiceDate"
		spendOfEach   = `SELECT c.firstName, c.lastName, SUM(i.total) AS spend FROM "Customer".Customer c JOIN "Invoice".Invoice i
			ON c._key = i.customerId WHERE c.country = ? GROUP BY c._key, c.firstName, c.lastName ORDER BY spend DESC`
	)
	Expect(answerOf(ctx, grid, "SELECT (SELECT COUNT(*) FROM Customer), (SELECT COUNT(*) FROM Invoice)")).To(ConsistOf("(59, 412)"))
	customers := openCache[int32, musicCustomer](ctx, grid, "Customer", client.MustExist())
	first, _, err := customers.Get(ctx, 1)
	Expect(first, err).To(Equal(musicCustomer{"Luís", "Gonçalves", "Brazil"}))

	for range 2 { // The second time, each plan is cached.
		Expect(client.Select[int](ctx, grid, invoicesOfOne, 17)).To(Equal([]int{14, 37, 59, 111, 232, 243, 298}))
		Expect(answerOf(ctx, grid, "SELECT COUNT(*), SUM(total), MAX(total) FROM Invoice WHERE customerId = 17")).To(ConsistOf("(7, 39.62, 13.86)"))
		Expect(answerOf(ctx, grid, "SELECT * FROM Invoice WHERE billingCountry = 'Brazil' AND total > 3.00")).To(HaveLen(21))
		spend, err := answerOf(ctx, grid, spendOfEach, "Brazil")
		Expect(spend, err).To(ConsistOf("('Luís', 'Gonçalves', 39.62)", "('Eduardo', 'Martins', 37.62)",
			"('Alexandre', 'Rocha', 37.62)", "('Roberto', 'Almeida', 37.62)", "('Fernanda', 'Ramos', 37.62)"))
		Expect(spend[0]).To(ContainSubstring("Luís"))
	}
	Expect(explanationOf(ctx, grid.Query, invoicesOfOne, 17)).To(And(MatchRegexp(`\b(1|one) partition`), ContainSubstring("Invoice_customerId_IDX")))
	Expect(explanationOf(ctx, grid.Query, spendOfEach, "Brazil")).To(MatchRegexp("(?i)no rows move"))
}

var _ = DescribeTable("The Chinook music store answers alike through any of three nodes",
	func(ctx SpecContext, define func(context.Context, *client.Grid), partitions int, zone string) {
		harness.Data("chinook")
		if zone != "" {
			GinkgoT().Setenv("TZ", zone)
		}
		cluster := harness.Start(harness.Options{Nodes: 3, Processes: zone != "", Config: node.Config{Partitions: partitions}})
		grid := cluster.Client()
		define(ctx, grid)
		fillMusicStore(ctx, grid)
		expectMusicStoreAnswers(ctx, grid)
		for _, address := range cluster.Addresses() {
			w := dialWire(address)
			for range 2 {
				Expect(w.rows("SELECT MIN(invoiceDate), SUM(total) FROM Invoice WHERE customerId = ?", 2)).To(ConsistOf("('2009-01-01', 37.62)"))
				Expect(w.rows("SELECT COUNT(*), SUM(total) FROM Invoice JOIN Customer c ON billingCountry = country AND c._key = 2")).To(ConsistOf("(28, 156.48)"))
			}
		}
	},
	Entry("as caches, in processes far to the west", Label("norace"), defineMusicStoreInGo, 32, "Pacific/Pago_Pago"),
	Entry("as tables, in processes far to the east", Label("norace"), defineMusicStoreInSQL, 32, "Pacific/Kiritimati"),
	Entry("as caches in 7 partitions", defineMusicStoreInGo, 7, ""),
	Entry("as tables in 1 partition", defineMusicStoreInSQL, 1, ""),
)
