package specs_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// bulkColumns has, for each type, what a row may hold: a string is SQL, and anything in a list an argument.
var bulkColumns = map[string][]any{
	"BOOLEAN":       {"TRUE", "FALSE", "1", []any{true}},
	"TINYINT":       {"-128", "'7'", "2.0", []any{127}},
	"BIGINT":        {"-9223372036854775808", "1e3", []any{"12"}},
	"DECIMAL(10,2)": {"1", "-0.5", "DECIMAL '2.25'", []any{decimal.New(125, -1)}},
	"DECIMAL":       {"1.50", "123456789012345678901234567890.123", []any{3}},
	"REAL":          {"0.1", "-1e-3", []any{float32(2.5)}},
	"DOUBLE":        {"1", "1e300", []any{math.NaN()}, []any{math.Inf(-1)}},
	"VARCHAR(12)":   {"''", "'it''s, é'", "7.50", "$$a$$", []any{"null"}, []any{[]int{1, 2}}},
	"VARBINARY":     {"X''", "X'00ff'", []any{[]byte{1}}},
	"DATE":          {"'0001-01-01'", "DATE '2024-02-29'"},
	"TIME":          {"'23:59:59.999999999'", "TIME '01:02:03'"},
	"TIMESTAMP":     {"DATE '2024-02-29'", "'9999-12-31 23:59:59.999999999'"},
	"TIMESTAMPTZ":   {"'2024-03-10 02:30:00-06:00'", []any{time.Unix(1, 2)}},
	"UUID":          {"'123e4567-e89b-12d3-a456-426614174000'"},
	"JSON":          {`'{"a":[1]}'`, "'null'", []any{[]int{1}}},
}

var _ = Describe("A long INSERT", Ordered, ContinueOnFailure, func() {
	var grid *client.Grid
	BeforeAll(func() { grid = harness.Start(harness.Options{Nodes: 2, Config: node.Config{Partitions: 3}}).Client() })
	BeforeEach(func(ctx SpecContext) { mustExec(ctx, grid, "DROP TABLE IF EXISTS bulk, plain") })

	// One value in parentheses sends a statement the way that short ones go.
	It("stores what the same rows store when each value is an expression", func(ctx SpecContext) {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for typ, cells := range bulkColumns {
			var rows []string
			var args []any
			for id := range 130 + random.IntN(2)*400 { // The literals of the shorter are lifted first.
				cell := append(slices.Clip(cells), "NULL", []any{nil})[random.IntN(len(cells)+2)]
				if argument, is := cell.([]any); is {
					cell, args = "?", append(args, argument...)
				}
				rows = append(rows, fmt.Sprintf("(%d, %s)", id, cell))
			}
			values := strings.Join(rows, ", ")
			for table, values := range map[string]string{"bulk": values, "plain": strings.Replace(values, "(0,", "((0),", 1)} {
				mustExec(ctx, grid, fmt.Sprintf("CREATE TABLE %s (v %s, n INT DEFAULT 7, id INT PRIMARY KEY)", table, typ))
				Expect(grid.Exec(ctx, "INSERT INTO "+table+" (id, v) VALUES "+values, args...)).To(BeEquivalentTo(len(rows)), typ)
			}
			want, err := answerOf(ctx, grid, "SELECT *, v IS NULL FROM plain ORDER BY id")
			Expect(err).NotTo(HaveOccurred())
			Expect(answerOf(ctx, grid, "SELECT *, v IS NULL FROM bulk ORDER BY id")).To(Equal(want), typ)
			mustExec(ctx, grid, "DROP TABLE bulk, plain")
		}
	})

	It("does not lend its values to the next of its shape", func(ctx SpecContext) {
		mustExec(ctx, grid, "CREATE TABLE bulk (a INT, b INT)")
		for n := range 6 {
			Expect(grid.Exec(ctx, "INSERT INTO bulk VALUES (0, NULL)"+strings.Repeat(fmt.Sprintf(", (%d, ?1)", n), 200), -n)).To(BeEquivalentTo(201))
		}
		Expect(answerOf(ctx, grid, "SELECT SUM(a), SUM(b) FROM bulk")).To(ConsistOf("(3000, -3000)"))
	})

	Describe("of 600 numbers", func() {
		var rows string
		for id := range 600 {
			rows += fmt.Sprintf("(%d, 1),\n", id+1)
		}
		BeforeEach(func(ctx SpecContext) {
			mustExec(ctx, grid, "CREATE TABLE bulk (id INT PRIMARY KEY, n TINYINT)", "INSERT INTO bulk VALUES (0, 5)")
		})

		DescribeTable("works with", func(ctx SpecContext, head, tail string, sum int, args ...any) {
			Expect(grid.Exec(ctx, head+rows+tail, args...)).Error().To(Succeed())
			Expect(numberOf(ctx, grid, "SELECT SUM(n) FROM bulk")).To(BeEquivalentTo(sum))
		},
			Entry("MERGE", "MERGE INTO bulk VALUES ", "(0, 2)", 602),
			Entry("ON DUPLICATE KEY UPDATE", "INSERT INTO bulk VALUES ", "(0, ?) ON DUPLICATE KEY UPDATE n = n + VALUES(n) + ?", 617, 2, 10),
			Entry("a limit", "INSERT INTO bulk VALUES ", "(-1, 1) LIMIT 2", 7),
			Entry("a union", "INSERT INTO bulk VALUES ROW (-2, 9) UNION VALUES ", "(-1, 1)", 615),
		)

		DescribeTable("stores nothing, and names", func(ctx SpecContext, last, complaint string) {
			Expect(grid.Exec(ctx, "INSERT INTO bulk VALUES "+rows+last)).Error().To(MatchError(MatchRegexp(complaint)))
			Expect(numberOf(ctx, grid, "SELECT COUNT(*) FROM bulk")).To(BeEquivalentTo(1))
		},
			Entry("the line of a bad value", "(-1, 999)", "line 601.*column n"),
			Entry("the types of a mismatch", "(-1, X'00')", "line 601.*column n: VARBINARY cannot become"),
			Entry("the line of a short row", "(-1)", "line 601.*number of values"),
			Entry("the line of a long row", "(-1, 1, 1)", "line 601.*number of values"),
			Entry("a duplicate key", "(0, 1)", "duplicate key"),
		)
	})
})
