package specs_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// logFiles lists a node's files that match a pattern, oldest first.
func logFiles(n *harness.Node, pattern string) []string {
	GinkgoHelper()
	paths, err := filepath.Glob(filepath.Join(n.Dir, "log", pattern))
	Expect(err).NotTo(HaveOccurred())
	return paths
}

func logBytes(n *harness.Node) (total int64) {
	for _, path := range logFiles(n, "*") {
		if info, err := os.Stat(path); err == nil {
			total += info.Size()
		}
	}
	return total
}

func alterFile(path string, change func([]byte) []byte) {
	GinkgoHelper()
	content, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(path, change(content), 0o600)).To(Succeed())
}

var _ = Describe("A durable cluster", func() {
	It("has all its tables, indexes and acknowledged rows after every process is killed in mid-write", Label("norace"), func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Durable: true, Processes: true, Config: node.Config{FailureTimeout: harness.SteadyFailure}})
		grid := cluster.Client()
		mustExec(ctx, grid,
			`CREATE TABLE pairs (id BIGINT PRIMARY KEY, tag VARCHAR UNIQUE, round BIGINT)`,
			`CREATE INDEX pairs_by_round ON pairs (round)`,
			`CREATE TABLE units (name VARCHAR PRIMARY KEY) WITH "template=replicated"`,
			`INSERT INTO units VALUES ('metre'), ('second')`)
		var acknowledged atomic.Int64
		var writer sync.WaitGroup
		writer.Go(func() {
			for round := int64(1); ; round++ {
				_, err := grid.Exec(ctx, `INSERT INTO pairs VALUES (?, ?, ?), (?, ?, ?)`, round, fmt.Sprint(round), round, -round, fmt.Sprint(-round), round)
				if err != nil {
					return
				}
				acknowledged.Store(round)
			}
		})
		Eventually(acknowledged.Load).Should(BeNumerically(">", 50))
		cluster.KillAll()
		Expect(grid.Close()).To(Succeed())
		writer.Wait()
		cluster.StartAll()
		cluster.AwaitHealthy()

		grid, rounds := cluster.Client(), acknowledged.Load()
		Expect(client.Select[int64](ctx, grid, `SELECT COUNT(*) FROM pairs`)).To(ConsistOf(BeElementOf(2*rounds, 2*rounds+2)))
		Expect(client.Select[int64](ctx, grid, `SELECT id FROM pairs WHERE round = ?`, rounds)).To(ConsistOf(rounds, -rounds))
		Expect(client.Select[string](ctx, grid, `EXPLAIN SELECT id FROM pairs WHERE round = 1`)).To(ContainElement(ContainSubstring("pairs_by_round")))
		Expect(client.Select[string](ctx, grid, `SELECT name FROM units`)).To(ConsistOf("metre", "second"))
		Expect(grid.Exec(ctx, `INSERT INTO pairs VALUES (0, '1', 0)`)).Error().To(MatchError(schema.CodeDuplicateKey))
	}, SpecTimeout(3*time.Minute))

	It("keeps its folder bounded under steady overwriting, and recovers from checkpoints", Label("norace"), func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Durable: true, Config: node.Config{Partitions: 4}})
		only := cluster.Node(0)
		fillSquares(ctx, cluster.Client())
		pages := openCache[int, string](ctx, cluster.Client(), "pages")
		page := func(round int) string { return fmt.Sprint(round, strings.Repeat(".", 1<<20)) }
		const rounds = 100
		for round := range rounds {
			Expect(pages.Put(ctx, round%2, page(round))).To(Succeed())
		}
		Eventually(logBytes).WithArguments(only).Should(BeNumerically("<", 70<<20))
		Expect(logFiles(only, "*.checkpoint")).NotTo(BeEmpty())

		only.Kill()
		only.Start()
		openSquares(ctx, cluster.Client()).expectWhole(ctx)
		last, _, err := pages.Get(ctx, 1)
		Expect(last, err).To(Equal(page(rounds - 1)))
	}, SpecTimeout(3*time.Minute))

	It("drops a torn tail", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Durable: true, Config: node.Config{Partitions: 4}})
		fillSquares(ctx, cluster.Client())
		only := cluster.Node(0)
		only.Kill()
		alterFile(logFiles(only, "*.log")[0], func(log []byte) []byte { return append(log, "the start of a frame"...) })
		only.Start()
		openSquares(ctx, cluster.Client()).expectWhole(ctx)
	}, SpecTimeout(time.Minute))

	It("refuses a damaged log by name, and rebuilds the node from the other copies", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Durable: true, Config: node.Config{Partitions: 4, FailureTimeout: harness.SteadyFailure}})
		fillSquares(ctx, cluster.Client())
		cluster.AwaitHealthy()
		victim := cluster.Node(1)
		victim.Kill()
		damaged := logFiles(victim, "*.log")[0]
		alterFile(damaged, func(log []byte) []byte { log[len(log)/2] ^= 1; return log })
		victim.Launch()
		Expect(victim.AwaitReady()).To(MatchError(ContainSubstring(damaged)))

		Expect(os.RemoveAll(victim.Dir)).To(Succeed())
		victim.Start()
		cluster.AwaitHealthy()
		openSquares(ctx, cluster.Client()).expectWhole(ctx)
	}, SpecTimeout(2*time.Minute))
})
