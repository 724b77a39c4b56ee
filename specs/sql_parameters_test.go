package specs_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("SQL parameters", Ordered, ContinueOnFailure, func() {
	var grid *client.Grid
	BeforeAll(func(ctx SpecContext) {
		grid = harness.Start(harness.Options{Nodes: 3}).Client()
		mustExec(ctx, grid,
			`CREATE TABLE pipe (id TINYINT PRIMARY KEY, bore INT, maker VARCHAR)`,
			`CREATE INDEX ON pipe (bore)`,
			`INSERT INTO pipe VALUES (1, 10, 'nx'), (2, 20, 'nx'), (3, 30, 'sq'), (4, NULL, NULL)`,
			`CREATE TABLE works (num INT, maker VARCHAR, PRIMARY KEY (num, maker)) WITH "affinity_key=maker"`,
			`INSERT INTO works VALUES (7, 'nx'), (8, 'sq')`)
	})

	DescribeTable("answer as literals would",
		func(ctx SpecContext, rest string, args []any, ids ...int) {
			Expect(client.Select[int](ctx, grid, "SELECT id FROM pipe "+rest, args...)).To(HaveExactElements(ids))
		},
		Entry("for a key of a narrower type", "WHERE id = ?", []any{int64(2)}, 2),
		Entry("for a key that the type cannot hold", "WHERE id = ?", []any{int64(258)}),
		Entry("for NULL", "WHERE bore = ? OR maker = ?", []any{nil, nil}),
		Entry("for repeats and NULL in an index", "WHERE bore IN (?, ?, ?)", []any{20, 20, nil}, 2),
		Entry("for ranges that overlap", "WHERE bore > ? OR bore >= ? ORDER BY bore DESC", []any{15, 10}, 3, 2, 1),
		Entry("for part of a key in a join", "JOIN works USING (maker) WHERE works.maker = ? ORDER BY id", []any{"nx"}, 1, 2),
		Entry("by number, beside literals", "WHERE bore > 10 AND id <> ?2 AND id <= ?1 + ?2", []any{1, 2}, 3),
		Entry("as a list", "WHERE id IN (?) ORDER BY id", []any{[]int{3, 1, 3, 999}}, 1, 3),
		Entry("as an empty list", "WHERE id = ANY (?)", []any{[]int{}}),
		Entry("as a table", "JOIN TABLE(name VARCHAR = ?) ON name = maker", []any{[]string{"sq", "zz"}}, 3),
		Entry("in paging", "ORDER BY id LIMIT ? OFFSET ?", []any{2, 1}, 2, 3),
		Entry("as no limit", "ORDER BY id LIMIT ? OFFSET ?", []any{-1, nil}, 1, 2, 3, 4),
	)

	DescribeTable("are refused",
		func(ctx SpecContext, condition string, args []any, code schema.Code) {
			Expect(client.Select[int](ctx, grid, "SELECT id FROM pipe WHERE "+condition, args...)).Error().To(MatchError(code))
		},
		Entry("when too few", "id = ? AND bore = 10", nil, schema.CodeParameterCount),
		Entry("when too many", "id = ? AND bore = 10", []any{1, 2}, schema.CodeParameterCount),
		Entry("when of the wrong type", "bore = ?", []any{[]byte{1}}, schema.CodeTypeMismatch),
		Entry("when text is no number", "bore = ?", []any{"wide"}, schema.CodeBadValue),
		Entry("when text is no key", "id = ?", []any{"wide"}, schema.CodeBadValue),
	)
})
