package specs_test

import (
	"context"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

func runOQLFile(ctx context.Context, run language, name string) {
	GinkgoHelper()
	script, err := os.ReadFile(filepath.Join("testdata/oql", name))
	Expect(err).NotTo(HaveOccurred())
	Expect(wrongAnswers(ctx, run, string(script))).To(BeEmpty())
}

// The files in testdata/oql are written as those in testdata/sql are.
var _ = DescribeTableSubtree("OQL's corpus", Ordered, ContinueOnFailure,
	func(nodes, partitions int, indexed bool) {
		var grid *client.Grid
		BeforeAll(func(ctx context.Context) {
			grid = harness.Start(harness.Options{Nodes: nodes, Config: node.Config{Partitions: partitions}}).Client()
			if runOQLFile(ctx, grid.Query, "fixture.sql"); indexed {
				runOQLFile(ctx, grid.Query, "indexes.sql")
			}
		})

		files, _ := filepath.Glob("testdata/oql/*.oql")
		for _, file := range files {
			It("gives the answers in "+filepath.Base(file), func(ctx context.Context) { runOQLFile(ctx, grid.OQL, filepath.Base(file)) })
		}
	},
	Entry("on one partition", 1, 1, false),
	Entry("on one partition with indexes", 1, 1, true),
	Entry("on three nodes", 3, 7, false),
	Entry("on three nodes with indexes", 3, 7, true),
)
