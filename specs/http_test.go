package specs_test

import (
	"context"
	"net/http"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/follow"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// visit gets a path from a cluster's first node, or posts a body to it.
func visit(cluster *harness.Cluster, path, body string, adjust ...func(*http.Request)) *http.Response {
	GinkgoHelper()
	request, err := http.NewRequest(http.MethodGet, cluster.Node(0).Embedded().ConsoleURL()+path, strings.NewReader(body))
	Expect(err).NotTo(HaveOccurred())
	if body != "" {
		request.Method = http.MethodPost
		request.Header.Set("Content-Type", "application/json")
	}
	for _, change := range adjust {
		change(request)
	}
	response, err := (&http.Transport{TLSClientConfig: cluster.Admin.TLS, DisableKeepAlives: true}).RoundTrip(request)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(response.Body.Close)
	return response
}

var _ = Describe("The HTTP port", func() {
	small := node.Config{Partitions: 4}
	const selectOne = `{"text": "SELECT 1"}`

	It("exports rates, latencies, sizes, spills and the followers' lag", func(ctx context.Context) {
		cluster := harness.Start(harness.Options{Config: node.Config{Partitions: 4, QueryMemory: 1 << 20}})
		grid := cluster.Client()
		words := openCache[int64, string](ctx, grid, "words")
		for key := range int64(40) {
			Expect(words.Put(ctx, key, "word")).To(Succeed())
		}
		positions := openCache[string, follow.Position](ctx, grid, "follow", client.Table("positions"))
		Expect(positions.Put(ctx, "7/shop", follow.Position{Slot: "shop", LagSeconds: 1.5, UpdatedAt: time.Now()})).To(Succeed())
		mustExec(ctx, grid, `SELECT REPEAT('x', 2000) || a._key || '.' || b._key AS long_text FROM words.words a, words.words b ORDER BY 1`)

		Expect(visit(cluster, "/metrics", "")).To(HaveHTTPBody(And(
			ContainSubstring(`troupe_key_requests_total{operation="write"} 41`),
			ContainSubstring(`troupe_request_seconds_count{operation="write"} 2`),
			ContainSubstring(`troupe_table_rows{schema="words",table="words"} 40`),
			MatchRegexp(`troupe_table_bytes{schema="words",table="words"} [1-9]`),
			MatchRegexp(`troupe_spilled_bytes_total [1-9]`),
			ContainSubstring(`troupe_replication_lag_entries 0`),
			ContainSubstring(`troupe_follower_lag_seconds{slot="shop",source="7/shop"} 1.5`),
		)))
	})

	It("is alive but not ready while the node lacks a majority", func() {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 4, FailureTimeout: harness.QuickFailure}})
		Eventually(visit).WithArguments(cluster, "/readyz", "").Should(HaveHTTPStatus(http.StatusOK))
		cluster.Node(1).Kill()
		cluster.Node(2).Kill()
		Eventually(visit).WithPolling(100*time.Millisecond).WithArguments(cluster, "/readyz", "").Should(HaveHTTPStatus(http.StatusServiceUnavailable))
		Expect(visit(cluster, "/livez", "")).To(HaveHTTPStatus(http.StatusOK))
		Expect(visit(cluster, "/metrics", "")).To(HaveHTTPStatus(http.StatusOK))
	})

	DescribeTable("refuses", func(path, body, header, value string, status int) {
		Expect(visit(harness.Start(harness.Options{Config: small}), path, body, func(r *http.Request) {
			if r.Header.Set(header, value); header == "Host" {
				r.Host = value
			}
		})).To(HaveHTTPStatus(status))
	},
		Entry("another site's script", "/api/query", selectOne, "Origin", "http://example.test", http.StatusForbidden),
		Entry("a page on another port", "/api/query", selectOne, "Origin", "http://127.0.0.1:1", http.StatusForbidden),
		Entry("another site's image", "/debug/pprof/heap", "", "Sec-Fetch-Site", "cross-site", http.StatusForbidden),
		Entry("another site's name for this machine", "/api/query", selectOne, "Host", "example.test", http.StatusForbidden),
		Entry("a form", "/api/query", selectOne, "Content-Type", "text/plain", http.StatusUnsupportedMediaType),
		Entry("a broken body", "/api/query", "{", "Accept", "*/*", http.StatusBadRequest),
	)

	It("frees a statement whose reader leaves", func(ctx context.Context) {
		cluster := harness.Start(harness.Options{Config: small})
		mustExec(ctx, cluster.Client(), "CREATE TABLE n (i INT PRIMARY KEY)",
			"INSERT INTO n WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < 500) SELECT i FROM r")
		response := visit(cluster, "/api/query", `{"text": "SELECT * FROM n a, n b, n c"}`)
		Eventually(cluster.Node(0).Embedded().OpenQueries).ShouldNot(BeZero())
		Expect(response.Body.Close()).To(Succeed())
		Eventually(cluster.Node(0).Embedded().OpenQueries).Should(BeZero())
	})

	It("asks for a login and the rights, except for health", func(ctx context.Context) {
		cluster := harness.Start(harness.Options{Secured: true, Config: small})
		mustExec(ctx, cluster.Client(), "CREATE TABLE hr.pay (id INT PRIMARY KEY)", "CREATE USER guest WITH PASSWORD 'long-enough'",
			"CREATE USER monitor WITH PASSWORD 'long-enough'", "GRANT READ ON SCHEMA SYS TO monitor")
		as := func(user, password string) func(*http.Request) {
			return func(r *http.Request) { r.SetBasicAuth(user, password) }
		}
		nobody, admin := func(*http.Request) {}, as(cluster.Admin.User, cluster.Admin.Password)
		logins := []func(*http.Request){nobody, as("guest", "wrong"), as("guest", "long-enough"), as("monitor", "long-enough"), admin}
		for path, statuses := range map[string][]int{
			"/readyz":           {200, 200, 200, 200, 200},
			"/":                 {401, 401, 200, 200, 200},
			"/metrics":          {401, 401, 403, 200, 200},
			"/debug/pprof/heap": {401, 401, 403, 403, 200},
		} {
			for i, login := range logins {
				Expect(visit(cluster, path, "", login)).To(HaveHTTPStatus(statuses[i]), "%s with login %d", path, i)
			}
		}
		const count = `{"text": "SELECT COUNT(*) FROM hr.pay"}`
		Expect(visit(cluster, "/api/query", count, nobody)).To(HaveHTTPStatus(http.StatusUnauthorized))
		Expect(visit(cluster, "/api/query", count, logins[2])).To(HaveHTTPBody(ContainSubstring(`"error"`)))
		Expect(visit(cluster, "/api/query", count, admin)).To(HaveHTTPBody(ContainSubstring(`"rows":[["0"]]`)))
	})
})
