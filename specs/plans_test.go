package specs_test

import (
	"regexp"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A plan on a live cluster", Ordered, ContinueOnFailure, func() {
	const owners, petsEach = 4000, 7
	var grid *client.Grid

	BeforeAll(func(ctx SpecContext) {
		grid = harness.Start(harness.Options{Nodes: 2, Config: node.Config{Partitions: 7}}).Client()
		numbers := make([]int, owners*petsEach)
		for i := range numbers {
			numbers[i] = i
		}
		mustExec(ctx, grid,
			"CREATE TABLE owner (id INT PRIMARY KEY, name VARCHAR)",
			"CREATE INDEX owner_name ON owner (name)",
			`CREATE TABLE pet (id INT, owner INT, friend INT, PRIMARY KEY (id, owner)) WITH "affinity_key=owner"`)
		Expect(grid.Exec(ctx, "INSERT INTO owner SELECT n, 'o' || n FROM TABLE(n INT = ?)", numbers[:owners])).To(BeEquivalentTo(owners))
		Expect(grid.Exec(ctx, "INSERT INTO pet SELECT n, n / 7, n % 4000 FROM TABLE(n INT = ?)", numbers)).To(BeEquivalentTo(len(numbers)))
	})

	It("knows without a command how often a value repeats, even in runs", func(ctx SpecContext) {
		estimate := regexp.MustCompile(`Distinct owner  \[~([\d,]+) rows`)
		Eventually(func() (int, error) {
			found := estimate.FindStringSubmatch(explanationOf(ctx, grid.Query, "SELECT DISTINCT owner FROM pet"))
			return strconv.Atoi(strings.ReplaceAll(found[1], ",", ""))
		}).Should(BeNumerically("~", owners, owners/2))
	})

	It("looks a few rows up, and shows what that took", func(ctx SpecContext) {
		plan := explanationOf(ctx, grid.Query, "ANALYZE SELECT o.name FROM pet p JOIN owner o ON o.id = p.friend WHERE p.owner = ?", 3)
		Expect(plan).To(MatchRegexp(`Lookup join .* by key  \[rows=7 .* scanned=7\]\n +Receive from stage 1  \[rows=7 .* moved=[1-9]`))
	})

	It("filters a scan by the keys of a join's small side", func(ctx SpecContext) {
		plan := explanationOf(ctx, grid.Query, "ANALYZE SELECT p.id FROM pet p JOIN owner o ON o.id = p.friend WHERE o.name = 'o5'")
		Expect(plan).To(MatchRegexp(`Scan PUBLIC.pet p  \[rows=7 `))
	})

	It("finds a sum that is in range, although no partition's share of it is", func(ctx SpecContext) {
		const query = "SELECT SUM(CASE WHEN owner % 2 = 0 THEN 9000000000000000000 ELSE -9000000000000000000 END) FROM pet"
		Expect(client.Select[int](ctx, grid, query)).To(HaveExactElements(0))
		Expect(client.Select[int](ctx, grid, query+" WHERE id > 1")).Error().To(MatchError(schema.CodeOutOfRange))
	})

	It("joins as written when told to", func(ctx SpecContext) {
		const query = "SELECT p.id FROM owner o JOIN pet p ON o.id = p.owner"
		Expect(explanationOf(ctx, grid.Query, query)).To(MatchRegexp(`Scan PUBLIC.pet.*\n +Scan PUBLIC.owner`))
		Expect(explanationOf(ctx, grid.Query, query, client.EnforceJoinOrder())).To(MatchRegexp(`Scan PUBLIC.owner.*\n +Scan PUBLIC.pet`))
	})

	DescribeTable("finds the same rows for a list with an index as without",
		func(ctx SpecContext, column string, list any, expected int) {
			for _, subject := range []string{column, "COALESCE(" + column + ", NULL)"} {
				Expect(client.Select[int](ctx, grid, "SELECT COUNT(*) FROM owner WHERE "+subject+" IN (?)", list)).To(HaveExactElements(expected))
			}
		},
		Entry("with repeats", "id", []int{1, 2, 2, -1}, 2),
		Entry("that is empty", "id", []int{}, 0),
		Entry("with fractions", "id", []float64{1, 2.5, 1e30}, 1),
		Entry("with numbers too wide", "id", []int64{1, 1<<32 + 2}, 1),
		Entry("with NULL", "id", []any{nil, 1}, 1),
		Entry("with numbers as text", "id", []string{"1", "2"}, 2),
		Entry("of names", "name", []string{"o1", "o1", "nobody"}, 1),
	)

	It("objects to a subquery's second row only where its value is needed", func(ctx SpecContext) {
		const query = "SELECT (SELECT p.id FROM pet p WHERE p.owner = o.id AND p.id < 8) FROM owner o WHERE o.name = ?"
		Expect(client.Select[int](ctx, grid, query, "o1")).To(HaveExactElements(7))
		Expect(client.Select[int](ctx, grid, query, "o0")).Error().To(MatchError(schema.CodeCardinality))
	})

	It("takes a negative limit or offset for none in a subquery too", func(ctx SpecContext) {
		const query = `SELECT (SELECT COUNT(*) FROM (SELECT id FROM pet p WHERE p.owner = o.id ORDER BY id LIMIT ? OFFSET ?) few)
			FROM owner o WHERE o.id = 1`
		Expect(client.Select[int](ctx, grid, query, -1, 2)).To(HaveExactElements(petsEach - 2))
		Expect(client.Select[int](ctx, grid, query, 3, -2)).To(HaveExactElements(3))
	})

	It("draws a random number once, however often it is read", func(ctx SpecContext) {
		Expect(client.Select[int](ctx, grid, `
			WITH dice AS (SELECT id, RAND() AS roll FROM owner WHERE id < 50)
			SELECT COUNT(*) FROM dice a WHERE roll = roll AND 1 = (SELECT COUNT(*) FROM dice b WHERE b.roll BETWEEN a.roll AND a.roll)`,
		)).To(HaveExactElements(50))
	})

	It("finds a pattern's prefix in an index", func(ctx SpecContext) {
		const query = "SELECT name FROM owner WHERE name LIKE 'o399_' AND id % 9 = 0"
		Expect(explanationOf(ctx, grid.Query, query)).To(ContainSubstring("by index owner_name"))
		Expect(client.Select[string](ctx, grid, query)).To(ConsistOf("o3996"))
	})
})
