package specs_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A table under load", func() {
	type urn struct {
		Coins int32 `troupe:"coins"`
		Shelf int32 `troupe:"shelf"`
	}
	const urns = 500

	It("changes its columns and indexes without failing a read or a write", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 7}})
		cluster.AwaitHealthy()
		grid := cluster.Client()
		Expect(grid.Exec(ctx, "CREATE TABLE urn (id INT PRIMARY KEY, coins INT, shelf INT)")).To(BeZero())
		Expect(grid.Exec(ctx, fmt.Sprintf(`INSERT INTO urn WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < %d)
			SELECT n, 10, MOD(n, 5) FROM r`, urns-1))).To(BeEquivalentTo(urns))
		cache, err := client.OpenCache[int32, urn](ctx, grid, "urn", client.MustExist())
		Expect(err).NotTo(HaveOccurred())

		// Urns below 400 hold 4,000 coins between them at every moment; the rest are written by key.
		work := []func(round int32){
			func(round int32) {
				Expect(grid.Exec(ctx, "UPDATE urn SET coins = coins + CASE WHEN id = ? THEN 1 ELSE -1 END WHERE id IN (?, ?)",
					round%200, round%200, 200+round%199)).To(BeEquivalentTo(2))
			},
			func(round int32) {
				Expect(grid.Exec(ctx, "UPDATE urn SET shelf = MOD(shelf + 1, 5) WHERE id = ?", round%400)).To(BeEquivalentTo(1))
			},
			func(round int32) {
				Expect(cache.Put(ctx, 400+round%100, urn{Coins: round})).To(Succeed())
				Expect(client.Select[int32](ctx, grid, "SELECT coins FROM urn WHERE id = ?", 400+round%100)).To(ConsistOf(round))
			},
			func(int32) {
				Expect(answerOf(ctx, grid, "SELECT COUNT(*), SUM(coins) FROM urn WHERE id < 400 AND shelf IN (0, 1, 2, 3, 4)")).To(ConsistOf("(400, 4000)"))
			},
		}
		rounds := make([]atomic.Int32, len(work))
		loading, stop := context.WithCancel(ctx)
		var workers sync.WaitGroup
		defer workers.Wait()
		defer stop()
		for i, step := range work {
			workers.Go(func() {
				defer GinkgoRecover()
				for ; loading.Err() == nil; rounds[i].Add(1) {
					step(rounds[i].Load())
				}
			})
		}

		for _, text := range []string{
			"ALTER TABLE urn ADD COLUMN label VARCHAR DEFAULT 'plain'",
			"CREATE INDEX urn_shelf ON urn (shelf)",
			"ALTER TABLE urn RENAME COLUMN label TO motif",
			"ALTER TABLE urn ALTER COLUMN coins SET DATA TYPE BIGINT",
			"CREATE UNIQUE INDEX urn_motif ON urn (motif, id)",
			"ALTER TABLE urn ADD COLUMN spare INT",
			"DROP INDEX urn_shelf",
			"ALTER TABLE urn DROP COLUMN spare",
		} {
			Expect(grid.Exec(ctx, text)).To(BeZero(), text)
			for i := range rounds {
				Eventually(rounds[i].Load).Should(BeNumerically(">", rounds[i].Load()+2), "worker %d after %s", i, text)
			}
		}
		Expect(answerOf(ctx, grid, "SELECT motif, COUNT(*) FROM urn GROUP BY motif")).To(ConsistOf("('plain', 500)"))
	})
})
