package planner_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/schema"
)

// joinOf joins tables t0, t1 ... listed out of order, each to the one that a function names.
func joinOf(tables int, partner func(int) int) string {
	var from, where []string
	for i := range tables {
		from = append(from, fmt.Sprintf("promotion t%d", i*37%tables))
		if i > 0 {
			where = append(where, fmt.Sprintf("t%d.id = t%d.rebate", i, partner(i)))
		}
	}
	return "SELECT COUNT(*) FROM " + strings.Join(from, ", ") + " WHERE " + strings.Join(where, " AND ")
}

// nest wraps a query in itself, at the place that "@" marks, with "#" as the depth and "^" the one outside.
func nest(query, innermost string, depth int) string {
	for level := depth; level > 0; level-- {
		innermost = strings.NewReplacer("@", innermost, "#", fmt.Sprint(level), "^", fmt.Sprint(level-1)).Replace(query)
	}
	return "SELECT id FROM promotion t0 WHERE " + innermost
}

func operatorsOf(result *planner.Result) (count int) {
	for _, stage := range result.Plan.Stages {
		eachOperator(stage.Root, func(*messages.Operator) { count++ })
	}
	return count
}

var _ = Describe("A large query", func() {
	DescribeTable("of 64 tables is joined without a cross product",
		func(partner func(int) int) {
			plan := newStore().explain(joinOf(64, partner), planner.Options{})
			Expect(strings.Count(plan, "join on")).To(Equal(63))
			Expect(plan).NotTo(ContainSubstring("Loop"))
		},
		Entry("in a chain", func(i int) int { return i - 1 }),
		Entry("in a star", func(int) int { return 0 }),
		Entry("in a tree", func(i int) int { return i / 2 }),
	)

	It("of 200 tables is too", func() {
		plan := newStore().explain(joinOf(200, func(i int) int { return i - 1 }), planner.Options{})
		Expect(strings.Count(plan, "join on")).To(Equal(199))
		Expect(plan).NotTo(ContainSubstring("Loop"))
	})

	DescribeTable("grows in step with its nesting",
		func(query string) {
			const depth, perLevel = 30, 80
			result, err := newStore().plan(nest(query, "TRUE", depth), planner.Options{})
			Expect(err).NotTo(HaveOccurred())
			Expect(operatorsOf(result)).To(BeNumerically("<", depth*perLevel))
		},
		Entry("NOT IN", "rebate NOT IN (SELECT rebate FROM promotion t# WHERE @)"),
		Entry("EXISTS", "EXISTS (SELECT 1 FROM promotion t# WHERE t#.id < t^.id AND @)"),
		Entry("an aggregate", "0 < (SELECT COUNT(*) FROM promotion t# WHERE t#.id < t^.id AND @)"),
	)

	It("is refused if its subqueries would multiply without end", func() {
		query := nest("(SELECT COUNT(*) FROM promotion t# WHERE t#.id < t0.id + t^.id AND @) > 0", "TRUE", 200)
		_, err := newStore().plan(query, planner.Options{})
		Expect(err).To(MatchError(schema.CodeLimit))
	})
})

var _ = Describe("EXPLAIN ANALYZE", func() {
	It("adds up the runs of each operator", func() {
		result, err := newStore().plan("SELECT id FROM promotion", planner.Options{})
		Expect(err).NotTo(HaveOccurred())
		scan, receive := result.Plan.Stages[0].Root.Id, result.Plan.Stages[1].Root.Id
		Expect(result.ExplainAnalyze([]*messages.OperatorProfile{
			{Operator: scan, Rows: 3, ScannedRows: 5, Nanoseconds: 1500, MemoryBytes: 1024},
			{Operator: scan, Rows: 4, ScannedRows: 5, Nanoseconds: 1500, MemoryBytes: 1024},
			{Operator: receive, Rows: 7, MovedBytes: 56},
		})).To(HaveExactElements(
			"Stage 1: map on all 32 partitions, then gather",
			"  Scan PUBLIC.promotion  [rows=7 estimated=100 time=3µs memory=1.0 KiB scanned=10]",
			"Stage 2: reduce",
			"  Receive from stage 1  [rows=7 estimated=100 time=0s memory=0 B moved=56 B]",
			"No rows move between partitions",
		))
	})
})
