package specs_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = DescribeTableSubtree("Small queries over all partitions", Ordered, func(nodes int) {
	var grid *client.Grid
	BeforeAll(func(ctx context.Context) {
		grid = harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: 8}}).Client()
		mustExec(ctx, grid, "CREATE TABLE bead (id INT PRIMARY KEY, string VARCHAR, weight INT)", "CREATE INDEX strung ON bead (string)",
			`INSERT INTO bead WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < 3999)
			 SELECT n, 'a long string ' || MOD(n, 1500), MOD(n, 7) FROM r`)
	})

	It("answer as they do in a transaction, while the index changes", func(ctx context.Context) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		someString := func() string { return fmt.Sprint("a long string ", random.IntN(1600)) }
		queries := []string{
			"SELECT id, weight FROM bead WHERE string IN (?, ?) ORDER BY id",
			"SELECT COUNT(*), MAX(weight) FROM bead WHERE string = ? OR string = ?",
			"SELECT weight, COUNT(*) FROM bead WHERE string IN (?, ?) GROUP BY weight ORDER BY weight",
			"SELECT string FROM bead WHERE string >= ? AND string <> ? ORDER BY string LIMIT 3 OFFSET 1",
		}
		for round := range 240 {
			query, first, second := queries[round%len(queries)], someString(), someString()
			Expect(grid.Exec(ctx, "UPDATE bead SET string = ? WHERE id = ?", second, random.IntN(4000))).To(BeEquivalentTo(1))
			want, err := answerOf(ctx, grid, query+" FOR UPDATE", first, second)
			Expect(err).NotTo(HaveOccurred())
			Expect(answerOf(ctx, grid, query, first, second)).To(Equal(want), "%s with %s, %s", query, first, second)
		}
	})

	It("read one snapshot, which holds every acknowledged write", func(ctx context.Context) {
		mustExec(ctx, grid, "CREATE TABLE rung (id INT PRIMARY KEY, height BIGINT)", "CREATE TABLE pan (id INT PRIMARY KEY, grams BIGINT)",
			"INSERT INTO rung VALUES (0, 0), (1, 0), (2, 0), (3, 0), (4, 0), (5, 0), (6, 0), (7, 0)", "INSERT INTO pan SELECT * FROM rung")
		crew := startCrew(func(round int64) {
			Expect(grid.Exec(ctx, "UPDATE rung SET height = ? WHERE id = ?", round+1, round%8)).To(BeEquivalentTo(1))
			Expect(answerOf(ctx, grid, "SELECT MAX(height) FROM rung")).To(Equal([]string{fmt.Sprintf("(%d)", round+1)}))
		}, func(round int64) {
			Expect(grid.Exec(ctx, "UPDATE pan SET grams = grams + CASE WHEN id = 0 THEN -1 ELSE 1 END WHERE id IN (0, ?)", 1+round%7)).To(BeEquivalentTo(2))
		})
		for range 80 {
			// The rungs rise in turn, so in any snapshot they are at eight consecutive heights.
			Expect(answerOf(ctx, grid, "SELECT MAX(height) - MIN(height) <= 7 FROM rung")).To(Equal([]string{"(true)"}))
			Expect(answerOf(ctx, grid, "SELECT SUM(grams) FROM pan")).To(Equal([]string{"(0)"}))
		}
		crew.awaitProgress()
		crew.stop()
	})
}, Entry("on one node", 1), Entry("on three nodes", 3))
