package specs_test

import (
	"compress/gzip"
	"context"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("The queries derived from TPC-H", Label("norace"), func() {
	placements := []struct {
		name   string
		tables map[string]string
	}{
		{"spread by their whole keys", nil},
		{"colocated", map[string]string{
			"lineitem": "affinity_key=l_orderkey", "partsupp": "affinity_key=ps_partkey",
			"nation": "template=replicated", "region": "template=replicated",
		}},
	}
	for _, nodes := range []int{1, 3} {
		for _, placement := range placements {
			Context(fmt.Sprintf("on %d nodes, with tables %s", nodes, placement.name), Ordered, ContinueOnFailure, func() {
				var grid *client.Grid
				BeforeAll(func(ctx SpecContext) {
					grid = harness.Start(harness.Options{Nodes: nodes}).Client()
					loadTPCH(ctx, grid, placement.tables)
				})
				for number := 1; number <= 22; number++ {
					It(fmt.Sprint("answer query ", number), func(ctx SpecContext) { expectTPCHAnswer(ctx, grid, number) })
				}
			})
		}
	}

	It("answer alike when there is next to no memory", func(ctx SpecContext) {
		grid := harness.Start(harness.Options{Nodes: 2, Config: node.Config{Partitions: 3, QueryMemory: 64 << 10}}).Client()
		loadTPCH(ctx, grid, nil)
		for number := 1; number <= 22; number++ {
			expectTPCHAnswer(ctx, grid, number)
		}
	})
})

// loadTPCH creates and fills the tables, some of them with options.
func loadTPCH(ctx context.Context, grid *client.Grid, options map[string]string) {
	GinkgoHelper()
	definitions, err := os.ReadFile(harness.Data("tpch", "schema.sql"))
	Expect(err).NotTo(HaveOccurred())
	for _, match := range regexp.MustCompile(`CREATE TABLE (\w+)[^;]*`).FindAllStringSubmatch(string(definitions), -1) {
		definition, table := match[0], match[1]
		if options[table] != "" {
			definition += ` WITH "` + options[table] + `"`
		}
		Expect(grid.Exec(ctx, definition)).Error().NotTo(HaveOccurred())

		records := readTPCHFile("data", table)
		insert := fmt.Sprintf("INSERT INTO %s SELECT * FROM TABLE(%s VARCHAR = ?)", table, strings.Join(records[0], " VARCHAR = ?, "))
		for chunk := range slices.Chunk(records[1:], 10_000) {
			columns := make([]any, len(records[0]))
			for i := range columns {
				var column []string
				for _, record := range chunk {
					column = append(column, record[i])
				}
				columns[i] = column
			}
			Expect(grid.Exec(ctx, insert, columns...)).To(BeEquivalentTo(len(chunk)))
		}
	}
}

// readTPCHFile reads a CSV file, which may be compressed.
func readTPCHFile(folder, name string) [][]string {
	GinkgoHelper()
	paths, _ := filepath.Glob(filepath.Join(harness.Data("tpch", folder), name+".csv*"))
	Expect(paths).To(HaveLen(1))
	file, err := os.Open(paths[0])
	Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	var content io.Reader = file
	if filepath.Ext(paths[0]) == ".gz" {
		content, err = gzip.NewReader(file)
		Expect(err).NotTo(HaveOccurred())
	}
	records, err := csv.NewReader(content).ReadAll()
	Expect(err).NotTo(HaveOccurred())
	return records
}

func expectTPCHAnswer(ctx context.Context, grid *client.Grid, number int) {
	GinkgoHelper()
	name := fmt.Sprintf("q%02d", number)
	text, err := os.ReadFile(harness.Data("tpch", "queries", name+".sql"))
	Expect(err).NotTo(HaveOccurred())
	records := readTPCHFile("answers-sf0.01", name)
	header, expected := records[0], records[1:]
	if len(expected) == 0 { // The one row is a lone NULL: an empty line, which the reader skips.
		expected = [][]string{{""}}
	}
	rows, err := grid.Query(ctx, string(text))
	Expect(err).NotTo(HaveOccurred(), name)
	defer rows.Close()
	for i, record := range expected {
		Expect(rows.Next()).To(BeTrue(), "%s ends at row %d: %v", name, i, rows.Err())
		Expect(rows.Row()).To(HaveLen(len(record)))
		for column, value := range rows.Row() {
			Expect(matchesTPCHCell(value, header[column], record[column])).To(BeTrue(), "%s has %s in place of %q", name, rows.Row(), record)
		}
	}
	Expect(rows.Next()).To(BeFalse(), "%s has rows too many", name)
	Expect(rows.Err()).NotTo(HaveOccurred())
}

// matchesTPCHCell is exact, but for the quotients, which the answers give as floats.
func matchesTPCHCell(value schema.Value, column, cell string) bool {
	switch {
	case value.IsNull():
		return cell == ""
	case !value.Kind().IsNumeric():
		return value.String() == cell
	case strings.HasPrefix(column, "avg_") || column == "mkt_share" || column == "promo_revenue":
		quotient, err := strconv.ParseFloat(cell, 64)
		return err == nil && math.Abs(value.Float()-quotient) < 1e-9
	default:
		exact, err := schema.ParseExact(cell)
		return err == nil && schema.Equal(value, exact)
	}
}
