package specs_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
	"github.com/troupe-db/troupe/specs/internal/logictest"
)

// logicExcuses is how many records of a file may be refused for relying on each habit of SQLite's.
var logicExcuses = map[string]map[string]int{
	"evidence/in1.test":                 {logictest.MixedComparison: 2},
	"random/aggregates/slt_good_0.test": {logictest.NullOnDivisionByZero: 1},
	"random/groupby/slt_good_0.test":    {logictest.UngroupedColumn: 2},
}

// logicTopology is a way to lay the corpus's tables out.
type logicTopology struct {
	nodes, partitions int
	// replicated makes every other table a replicated one.
	replicated bool
}

var _ = Describe("The sqllogictest corpus", Label("sqllogictest"), func() {
	DescribeTable("is answered in a sample", Label("norace"),
		func(ctx SpecContext, topology logicTopology, every int) {
			runLogicTests(ctx, topology, func(records []logictest.Record) []logictest.Record {
				return logictest.Sample(records, every)
			})
		},
		Entry("on one partition", logicTopology{nodes: 1, partitions: 1}, 47),
		Entry("on seven, with replicated tables", logicTopology{nodes: 1, partitions: 7, replicated: true}, 53),
		Entry("on three nodes", logicTopology{nodes: 3, partitions: 7}, 59),
	)

	DescribeTable("is answered in full", Label("long"),
		func(ctx SpecContext, topology logicTopology) {
			runLogicTests(ctx, topology, func(records []logictest.Record) []logictest.Record { return records })
		},
		Entry("on three nodes", logicTopology{nodes: 3, partitions: 32}),
		Entry("on three nodes, with replicated tables", logicTopology{nodes: 3, partitions: 7, replicated: true}),
	)
})

// logicFiles lists the corpus, with any files that have been added to its folder.
func logicFiles(folder string) (files []string) {
	Expect(fs.WalkDir(os.DirFS(folder), ".", func(file string, _ fs.DirEntry, err error) error {
		if filepath.Ext(file) == ".test" {
			files = append(files, file)
		}
		return err
	})).To(Succeed())
	Expect(files).NotTo(BeEmpty())
	return files
}

// runLogicTests runs the chosen records of every file, and reports all that fail together.
func runLogicTests(ctx SpecContext, topology logicTopology, choose func([]logictest.Record) []logictest.Record) {
	folder := harness.Data("sqllogictest", "test")
	var failures []string
	for _, file := range logicFiles(folder) {
		text, err := os.ReadFile(filepath.Join(folder, file))
		Expect(err).NotTo(HaveOccurred())
		records, err := logictest.Parse(string(text))
		Expect(err).NotTo(HaveOccurred(), file)

		report := topology.run(ctx, choose(records))
		GinkgoWriter.Printf("%s: %v\n", file, report)
		for _, failure := range append(report.Failures, report.Beyond(logicExcuses[file])...) {
			failures = append(failures, file+": "+failure)
		}
	}
	const shown = 10
	Expect(failures[:min(len(failures), shown)]).To(BeEmpty(), "%d failures in all", len(failures))
}

// run checks records on a cluster of their own.
func (t logicTopology) run(ctx SpecContext, records []logictest.Record) logictest.Report {
	cluster := harness.Start(harness.Options{Nodes: t.nodes, Config: node.Config{Partitions: t.partitions}})
	defer cluster.KillAll()
	grid, tables := cluster.Client(), 0
	return logictest.Run(records, func(sql string) (all [][]any, err error) {
		if t.replicated && strings.HasPrefix(sql, "CREATE TABLE") {
			if tables++; tables%2 == 0 {
				sql += ` WITH "template=replicated"`
			}
		}
		rows, err := grid.Query(ctx, sql)
		if err != nil {
			return nil, err
		}
		defer rows.Close()
		for rows.Next() {
			all = append(all, rows.Values())
		}
		return all, rows.Err()
	})
}
