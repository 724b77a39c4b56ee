package specs_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// following is a fresh PostgreSQL database and a fresh cluster.
type following struct {
	ctx     context.Context
	url     string
	source  *pgx.Conn
	cluster *harness.Cluster
	grid    *client.Grid
}

func (f *following) onSource(statements string) {
	GinkgoHelper()
	Expect(f.source.Exec(f.ctx, statements)).Error().NotTo(HaveOccurred())
}

func (f *following) start(args ...string) *gexec.Session {
	GinkgoHelper()
	args = append([]string{"follow", f.url, "--addr", strings.Join(f.cluster.Addresses(), ",")}, args...)
	session, err := gexec.Start(exec.Command(harness.Binary(), args...), GinkgoWriter, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait(time.Minute) })
	return session
}

func (f *following) startAndAwaitCopy(args ...string) *gexec.Session {
	GinkgoHelper()
	follower := f.start(args...)
	Eventually(follower.Err).Should(gbytes.Say("following at"))
	return follower
}

func (f *following) expectStop(follower *gexec.Session, cause string) {
	GinkgoHelper()
	Eventually(follower).Should(gexec.Exit(1))
	Expect(string(follower.Err.Contents())).To(MatchRegexp(cause))
}

func (f *following) eventually(query string) AsyncAssertion {
	return Eventually(func() ([]string, error) { return answerOf(f.ctx, f.grid, query) })
}

// expectSame compares a query's rows on both sides, as text.
func (f *following) expectSame(query string) {
	GinkgoHelper()
	result := f.source.PgConn().ExecParams(f.ctx, query, nil, nil, nil, nil).Read()
	Expect(result.Err).NotTo(HaveOccurred())
	var want []string
	for _, row := range result.Rows {
		want = append(want, fmt.Sprintf("%q", row))
	}
	slices.Sort(want)
	Expect(want).NotTo(BeEmpty())
	Eventually(func(g Gomega) {
		rows, err := f.grid.Query(f.ctx, query)
		g.Expect(err).NotTo(HaveOccurred())
		var got []string
		for rows.Next() {
			texts := make([]string, len(rows.Row()))
			for i, value := range rows.Row() {
				if !value.IsNull() {
					texts[i] = value.String()
				}
			}
			got = append(got, fmt.Sprintf("%q", texts))
		}
		slices.Sort(got)
		g.Expect(slices.Equal(got, want), rows.Err()).To(BeTrue(), "%s: %d rows, want %d", query, len(got), len(want))
	}).Should(Succeed())
}

// auditBalances keeps checking that the four sums agree, and keeps count of the transactions seen.
func (f *following) auditBalances(transactions *atomic.Int64) *crew {
	pace := time.Tick(10 * time.Millisecond)
	return startCrew(func(int64) {
		<-pace
		var accounts, tellers, branches, history, count int64
		if f.grid.QueryRow(f.ctx, `SELECT (SELECT COALESCE(SUM(abalance), 0) FROM pgbench_accounts), (SELECT COALESCE(SUM(tbalance), 0) FROM pgbench_tellers),
			(SELECT COALESCE(SUM(bbalance), 0) FROM pgbench_branches), COALESCE(SUM(delta), 0), COUNT(*) FROM pgbench_history`,
		).Scan(&accounts, &tellers, &branches, &history, &count) == nil {
			Expect([]int64{tellers, branches, history}).To(HaveEach(accounts))
			Expect(count).To(BeNumerically(">=", transactions.Swap(count)))
		}
	})
}

// awaitFreeSlot waits until PostgreSQL has noticed that a follower is gone. Till then it would keep the next one out.
func (f *following) awaitFreeSlot() {
	GinkgoHelper()
	Eventually(f.count).WithArguments(`SELECT count(*) FROM pg_stat_activity
		WHERE datname = current_database() AND backend_type IN ('walsender', 'client backend')
			AND pid <> pg_backend_pid() AND application_name <> 'pgbench'`).Should(BeZero())
}

func (f *following) count(query string, args ...any) (n int, err error) {
	err = f.source.QueryRow(f.ctx, query, args...).Scan(&n)
	return n, err
}

// loadChinookTable makes a source table from a CSV file, typing its columns by their names.
func (f *following) loadChinookTable(file string) string {
	content, err := os.ReadFile(harness.Data("chinook", "csv", file))
	Expect(err).NotTo(HaveOccurred())
	table := strings.TrimSuffix(file, ".csv")
	header, _, _ := strings.Cut(string(content), "\n")
	columns := strings.Split(header, ",")
	key := columns[0]
	if table == "PlaylistTrack" {
		key = header
	}
	for i, name := range columns {
		switch {
		case strings.HasSuffix(name, "Id"):
			columns[i] += " int"
		case strings.HasSuffix(name, "Date"):
			columns[i] += " timestamp"
		case name == "Total" || name == "UnitPrice":
			columns[i] += " numeric(10,2)"
		default:
			columns[i] += " text"
		}
	}
	f.onSource(fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))", table, strings.Join(columns, ", "), key))
	Expect(f.source.PgConn().CopyFrom(f.ctx, strings.NewReader(string(content)), "COPY "+table+" FROM STDIN (FORMAT csv, HEADER)")).Error().NotTo(HaveOccurred())
	return table
}
