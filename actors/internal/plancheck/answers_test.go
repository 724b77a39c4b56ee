package plancheck_test

import (
	stdsql "database/sql"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	_ "modernc.org/sqlite"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/rules"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

var firstSeed = flag.Uint64("seed", 1, "the seed of the first database")

func TestPlanCheck(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Plan check")
}

var _ = Describe("Whatever the statistics, placement and rules, a plan answers as SQLite does", func() {
	generated := func(databases uint64) {
		const queries = 40
		for seed := range databases {
			w := newWorld(*firstSeed + seed)
			for range queries {
				query := (&writer{Rand: w.random}).query(nil, 1+w.random.IntN(len(columns)), w.random.IntN(3))
				w.check(query, query)
			}
		}
	}

	It("for a few generated queries", func() { generated(10) })
	It("for many", Label("norace"), func() { generated(100) })
	It("for very many", Label("long"), func() { generated(2500) })

	It("for what SQLite must be asked in other words", func() {
		cases, err := os.ReadFile("testdata/equivalents.sql")
		Expect(err).NotTo(HaveOccurred())
		for seed := range uint64(12) {
			w := newWorld(*firstSeed + seed)
			for pair := range strings.SplitSeq(string(cases), "\n\n") {
				ours, theirs, reworded := strings.Cut(pair, "\n----\n")
				if !reworded {
					theirs = ours
				}
				w.check(ours, theirs)
			}
		}
	})
})

// world is the same random tables in a grid and in SQLite.
type world struct {
	seed   uint64
	random *rand.Rand
	grid   *grid
	sqlite *stdsql.DB
}

func newWorld(seed uint64) *world {
	sqlite, err := stdsql.Open("sqlite", ":memory:")
	Expect(err).NotTo(HaveOccurred())
	sqlite.SetMaxOpenConns(1) // Each connection would have a database of its own.
	DeferCleanup(sqlite.Close)
	random := rand.New(rand.NewPCG(seed, 0))
	w := &world{seed: seed, random: random, grid: newGrid(oneOf(random, 1, 2, 3, 7)), sqlite: sqlite}
	for _, table := range tables {
		w.grid.define(fmt.Sprintf(`CREATE TABLE %s (k %s, j INT, a %s, b BIGINT, PRIMARY KEY (k, j)) WITH "%s"`,
			table, oneOf(random, "INT", "BIGINT"), oneOf(random, "INT", "DECIMAL(5,0)"),
			oneOf(random, "template=replicated", "template=partitioned", "affinity_key=k", "affinity_key=k", "affinity_key=j")))
		for i := range random.IntN(4) {
			w.grid.define(fmt.Sprintf("CREATE INDEX %s%d ON %[1]s (%[3]s)", table, i, oneOf(random, "k", "a", "b DESC", "j, a", "a DESC, b", "k, j")))
		}
		w.fill(table)
	}
	return w
}

func (w *world) fill(table string) {
	script := "CREATE TABLE " + table + " (k INT, j INT, a INT, b INT);"
	types := w.grid.catalog.TableNamed(schema.PublicSchema, table).Types()
	var rows []schema.Row
	for _, key := range w.random.Perm(values * values)[:oneOf(w.random, 0, 1, 6, 6, 10, 10, 10)] {
		row := make(schema.Row, len(columns))
		for i, number := range []int{key / values, key % values, w.random.IntN(values + 1), w.random.IntN(values + 1)} {
			if number < values {
				row[i], _ = schema.Convert(schema.IntValue(int64(number)), types[i]) // Every type holds it.
			}
		}
		rows, script = append(rows, row), script+"INSERT INTO "+table+" VALUES ("+format(row)+");"
	}
	w.grid.load(table, rows)
	Expect(w.sqlite.Exec(script)).Error().NotTo(HaveOccurred())
}

// check plans a query in several ways, and compares each answer with SQLite's to its equivalent.
func (w *world) check(query, equivalent string) {
	const plans = 3
	expected := w.ask(equivalent)
	for range plans {
		statement, err := sql.Bind(query, sql.Context{Catalog: w.grid.catalog})
		Expect(err).NotTo(HaveOccurred(), query)
		result, err := planner.Plan(statement.(*sql.Query).Plan, w.randomOptions())
		Expect(err).NotTo(HaveOccurred(), query)
		rows, err := w.grid.run(result.Plan, nil, ample)
		report := func() string {
			return fmt.Sprintf("-seed %d\n%s\n%s", w.seed, query, strings.Join(result.Explain(), "\n"))
		}
		Expect(err).NotTo(HaveOccurred(), report)
		Expect(sorted(rows)).To(Equal(expected), report)
	}
}

func (w *world) randomOptions() planner.Options {
	options := planner.Options{Partitions: w.grid.partitions, EnforceJoinOrder: w.random.IntN(8) == 0}
	for _, rule := range rules.Names() {
		if w.random.IntN(12) == 0 {
			options.DisabledRules = append(options.DisabledRules, rule)
		}
	}
	options.Statistics = func(table *schema.Table) planner.TableStatistics {
		made := planner.TableStatistics{Rows: oneOf(w.random, 1, 100, 1e4, 1e6, 1e8), Columns: map[schema.ColumnID]planner.ColumnStatistics{}}
		for _, column := range table.Columns {
			made.Columns[column.ID] = planner.ColumnStatistics{Distinct: oneOf(w.random, 3, made.Rows/10, made.Rows)}
		}
		return made
	}
	return options
}

func (w *world) ask(query string) []string {
	result, err := w.sqlite.Query(query)
	Expect(err).NotTo(HaveOccurred(), query)
	defer result.Close()
	names, err := result.Columns()
	Expect(err).NotTo(HaveOccurred())
	var rows []schema.Row
	for result.Next() {
		row, targets := make(schema.Row, len(names)), make([]any, len(names))
		for i := range targets {
			targets[i] = new(stdsql.Null[int64])
		}
		Expect(result.Scan(targets...)).To(Succeed())
		for i, target := range targets {
			if number := target.(*stdsql.Null[int64]); number.Valid {
				row[i] = schema.IntValue(number.V)
			}
		}
		rows = append(rows, row)
	}
	Expect(result.Err()).NotTo(HaveOccurred())
	return sorted(rows)
}

func sorted(rows []schema.Row) []string {
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = format(row)
	}
	slices.Sort(lines)
	return lines
}

func format(row schema.Row) string {
	texts := make([]string, len(row))
	for i, value := range row {
		texts[i] = value.Literal()
	}
	return strings.Join(texts, ", ")
}
