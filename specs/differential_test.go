package specs_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/differential"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("Generated schemas and queries", func() {
	const queriesPerSeed = 100

	agree := func(nodes, partitions int, firstSeed, seeds uint64) func(SpecContext) {
		return func(ctx SpecContext) {
			session, err := harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: partitions}}).Client().Session(ctx)
			Expect(err).NotTo(HaveOccurred())
			defer session.Close()
			var cached bool
			engine := func(statement string, arguments []schema.Value) (result []schema.Row, err error) {
				var args []any
				for _, argument := range arguments {
					args = append(args, argument.Int())
				}
				if cached && (strings.HasPrefix(statement, "SELECT") || strings.HasPrefix(statement, "WITH")) {
					_, _ = session.Exec(ctx, statement, args...) // Only a cached plan runs as a point or a tour.
				}
				rows, err := session.Query(ctx, statement, args...)
				if err != nil {
					return nil, err
				}
				for rows.Next() {
					result = append(result, rows.Row().Clone())
				}
				return result, rows.Close()
			}
			for seed := range seeds {
				cached = seed%2 == 0
				Expect(differential.Check(ctx, engine, firstSeed+seed, queriesPerSeed)).To(Succeed())
			}
		}
	}

	for i, topology := range []struct{ nodes, partitions int }{{1, 1}, {1, 32}, {3, 7}, {3, 32}} {
		Context(fmt.Sprintf("on %d nodes with %d partitions", topology.nodes, topology.partitions), func() {
			first := uint64(10_000 * (i + 1))
			It("agree with SQLite 300 times", Label("norace"), agree(topology.nodes, topology.partitions, first, 3))
			It("agree with SQLite 25,000 times more", Label("long"), agree(topology.nodes, topology.partitions, first+3, 250))
		})
	}

	It("agree with SQLite under the race detector", agree(2, 5, 0, 1))
})
