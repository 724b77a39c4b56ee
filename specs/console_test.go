package specs_test

import (
	"context"
	"net/url"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("The console, in Chromium", Ordered, ContinueOnFailure, Label("norace"), func() {
	const markup = `<img src=x onerror="document.title='run'"><b>bold</b>`
	var (
		cluster *harness.Cluster
		grid    *client.Grid
		browser *harness.Browser
	)
	shown := func(selector string) AsyncAssertion {
		return Eventually(browser.Texts).WithPolling(50 * time.Millisecond).WithArguments(selector)
	}
	submit := func(button, text string) {
		browser.Click(`a[href="#query"]`)
		browser.Fill("#text", text)
		browser.Click(button)
	}

	BeforeAll(func(ctx context.Context) {
		browser = harness.StartBrowser()
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{FailureTimeout: harness.SteadyFailure}})
		grid = cluster.Client()
		mustExec(ctx, grid, "CREATE TABLE note (id INT PRIMARY KEY, topic INT, body VARCHAR)", "CREATE INDEX by_topic ON note (topic)",
			"INSERT INTO note WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 620) SELECT i, i % 7, NULL FROM n",
			"CREATE TABLE `<b>odd</b>` (id INT PRIMARY KEY)")
		Expect(grid.Exec(ctx, "UPDATE note SET body = ? WHERE id = 1", markup)).Error().NotTo(HaveOccurred())
	})
	BeforeEach(func() { browser.Open(cluster.Node(0).Embedded().ConsoleURL()) })

	It("shows the nodes, the load and the tables", func() {
		shown("#verdict").Should(ConsistOf("Healthy · 3 nodes · 32 partitions"))
		shown("#nodes .primary").Should(HaveLen(32))
		shown("#nodes .backup").Should(HaveLen(32))
		shown("#table-list tbody tr").Should(ConsistOf(HavePrefix("PUBLIC.<b>odd</b>0"), MatchRegexp(`^PUBLIC.note620.*KiB.*\d×key id.* topic$`)))
		shown(".chart b").Should(ContainElements(HaveSuffix("iB"), HaveSuffix("s"), MatchRegexp(`^[1-9]\d*$`)))
		Expect(browser.Texts(".problem")).To(HaveEach(BeEmpty()))
	})

	It("pages a result, and shows stored text as text", func() {
		submit("#run", "SELECT id, body, 9007199254740993 AS big FROM note ORDER BY id;")
		shown("#outcome").Should(ConsistOf(HavePrefix("Rows 1 to 50 ·")))
		Expect(browser.Texts("#result tbody tr:first-child td")).To(HaveExactElements("1", markup, "9007199254740993"))
		Expect(browser.Texts("#result img, #result td b")).To(BeEmpty())
		browser.Photograph("result")
		for range 12 {
			shown("#next:enabled").Should(HaveLen(1))
			browser.Click("#next")
		}
		shown("#outcome").Should(ConsistOf(HavePrefix("Rows 601 to 620 of 620")))
		browser.Click("#previous")
		shown("#result tbody td:first-child").Should(And(HaveLen(50), ContainElements("551", "600")))
	})

	It("runs writes and OQL, and names a mistake", func() {
		submit("#run", "UPDATE note SET topic = 9 WHERE id <= 2")
		shown("#outcome").Should(ConsistOf(HavePrefix("2 rows affected")))
		submit("#run", "SELECT * FROM nowhere")
		shown("#outcome.failed").Should(ConsistOf(ContainSubstring("nowhere")))
		browser.Fill("#language", "OQL")
		submit("#run", "SELECT n.id FROM /note n WHERE n.topic = 9")
		shown("#result td").Should(ConsistOf("1", "2"))
	})

	It("draws a plan as its stages", func() {
		submit("#explain", "SELECT a.topic, COUNT(*) FROM note a JOIN note b ON a.topic = b.id GROUP BY a.topic ORDER BY 2 DESC")
		shown(".stage h3").Should(ContainElements("Stage 1", "Stage 2"))
		Expect(browser.Texts(".stage li li .operator")).To(ContainElements(HavePrefix("Hash join"), HavePrefix("Receive from stage 1")))
		Expect(browser.Texts(".flow")).To(ContainElement(HavePrefix("↓ to stage")))
		browser.Photograph("plan")
	})

	It("kills a running query", func(ctx context.Context) {
		ended := make(chan error, 1)
		go func() {
			_, err := grid.Exec(ctx, "SELECT COUNT(*) FROM note a, note b, note c, note d WHERE a.id * b.id + c.id * d.id = a.topic - d.topic")
			ended <- err
		}()
		shown("#running-list code").Should(ConsistOf(ContainSubstring("note d")))
		browser.Click("#running-list button")
		Eventually(ended).Should(Receive(MatchError(schema.CodeCanceled)))
		shown("#running-list").Should(ConsistOf("No query is running."))
	})

	It("shows a failover without being reloaded", func() {
		shown(".node.up").Should(HaveLen(3))
		cluster.Node(2).Kill()
		shown(".node.up").Should(HaveLen(2))
		shown(".node.up .primary").Should(HaveLen(32))
		shown(".node.up .backup").Should(HaveLen(32))
		browser.Photograph("failover")
	})

	It("shows a user of a secured cluster only what that user may read", func(ctx context.Context) {
		secured := harness.Start(harness.Options{Secured: true, Config: node.Config{Partitions: 4}})
		mustExec(ctx, secured.Client(), "CREATE TABLE shop.item (id INT PRIMARY KEY)", "CREATE TABLE hr.pay (id INT PRIMARY KEY)",
			"CREATE USER clerk WITH PASSWORD 'long-enough'", "GRANT READ ON SCHEMA shop TO clerk")
		address, err := url.Parse(secured.Node(0).Embedded().ConsoleURL())
		Expect(err).NotTo(HaveOccurred())
		address.User = url.UserPassword("clerk", "long-enough")
		browser.TrustAnyCertificate()
		browser.Open(address.String())
		shown("#nodes .primary").Should(HaveLen(4))
		shown("#running .problem").Should(ConsistOf(ContainSubstring("lacks the right")))
		submit("#run", "SELECT table_name FROM SYS.TABLES")
		shown("#result td").Should(ConsistOf("item"))
	})
})
