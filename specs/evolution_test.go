package specs_test

import (
	"fmt"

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
		grid := cluster.Client()
		Expect(grid.Exec(ctx, "CREATE TABLE urn (id INT PRIMARY KEY, coins INT, shelf INT)")).To(BeZero())
		Expect(grid.Exec(ctx, fmt.Sprintf(`INSERT INTO urn WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r WHERE n < %d)
			SELECT n, 10, MOD(n, 5) FROM r`, urns-1))).To(BeEquivalentTo(urns))
		cache := openCache[int32, urn](ctx, grid, "urn", client.MustExist())

		// Urns below 400 hold 4,000 coins between them at every moment; the rest are written by key.
		workers := startCrew(
			func(round int64) {
				Expect(grid.Exec(ctx, "UPDATE urn SET coins = coins + CASE WHEN id = ? THEN 1 ELSE -1 END WHERE id IN (?, ?)",
					round%200, round%200, 200+round%199)).To(BeEquivalentTo(2))
			},
			func(round int64) {
				Expect(grid.Exec(ctx, "UPDATE urn SET shelf = MOD(shelf + 1, 5) WHERE id = ?", round%400)).To(BeEquivalentTo(1))
			},
			func(round int64) {
				Expect(cache.Put(ctx, int32(400+round%100), urn{Coins: int32(round)})).To(Succeed())
				Expect(client.Select[int64](ctx, grid, "SELECT coins FROM urn WHERE id = ?", 400+round%100)).To(ConsistOf(round))
			},
			func(int64) {
				Expect(answerOf(ctx, grid, "SELECT COUNT(*), SUM(coins) FROM urn WHERE id < 400 AND shelf IN (0, 1, 2, 3, 4)")).To(ConsistOf("(400, 4000)"))
			},
		)
		defer workers.stop()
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
			workers.awaitProgress()
		}
		Expect(answerOf(ctx, grid, "SELECT motif, COUNT(*) FROM urn GROUP BY motif")).To(ConsistOf("('plain', 500)"))
	})
})
