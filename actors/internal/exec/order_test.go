package exec_test

import (
	"fmt"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

type sortKeys = []*messages.Operator_SortKey

func typesOf(op *messages.Operator) (types []schema.Type) {
	for _, t := range op.GetTypes() {
		types = append(types, t.Type())
	}
	return types
}

func (w *world) sort(input *messages.Operator, keys sortKeys, top *messages.Operator_Limit) *messages.Operator {
	sort := &messages.Operator_Sort{Keys: keys, Top: top}
	return w.operator(sort, typesOf(input), input)
}

func (w *world) limit(input *messages.Operator, count, offset expr.Expr) *messages.Operator {
	limit := &messages.Operator_Limit{Count: wire(count), Offset: wire(offset)}
	return w.operator(limit, typesOf(input), input)
}

func sorted(rows []schema.Row, keys sortKeys) []schema.Row {
	return slices.SortedStableFunc(slices.Values(rows), func(a, b schema.Row) int {
		for _, key := range keys {
			x, y := a[key.GetColumn()], b[key.GetColumn()]
			if hasNull := x.IsNull() || y.IsNull(); hasNull && key.GetNullsLast() || !hasNull && key.GetDescending() {
				x, y = y, x
			}
			if order := schema.Compare(x, y); order != 0 {
				return order
			}
		}
		return 0
	})
}

var _ = Describe("a sort", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	for _, t := range keyTypes {
		for variant := range 4 {
			keys := sortKeys{{Column: 1, Descending: variant&1 != 0, NullsLast: variant&2 != 0}, {Column: 2, Descending: true}}
			Context(fmt.Sprintf("by %s, descending: %t, NULLs last: %t", t, keys[0].Descending, keys[0].NullsLast), func() {
				It("keeps ties in order, in memory and on disk", func() {
					rows := w.rows(1500, 100, t, varchar)
					sort, expected := w.sort(w.receive(rows, bigint, t, varchar), keys, nil), sorted(rows, keys)
					expectRows(w.run(sort, ample), expected)
					Expect(w.spilled).To(BeZero())
					expectRows(w.run(sort, scarce), expected)
					Expect(w.spilled).To(BeNumerically(">", 0))
				})

				It("finds the first rows while its cutoff narrows an index scan", func() {
					rows := w.rows(500, 100, varchar, t)
					keys := sortKeys{{Column: 2, Descending: keys[0].Descending, NullsLast: keys[0].NullsLast}, {Column: 0}}
					scan := w.scan(w.table(rows, bigint, varchar, t), &messages.Operator_Scan{
						Access: messages.Operator_Scan_ACCESS_INDEX, Index: ascendingIndex, Ranges: []*messages.Operator_Range{{}},
					})
					top := &messages.Operator_Limit{Count: wire(number(7)), Offset: wire(number(3))}
					expectRows(w.run(w.sort(scan, keys, top), ample), sorted(rows, keys)[:10])
				})
			})
		}
	}

	It("merges more runs than it can open at once", func() {
		rows, keys := w.rows(12_000, 5000, bigint), sortKeys{{Column: 1}}
		expectRows(w.run(w.sort(w.receive(rows, bigint, bigint), keys, nil), scarce), sorted(rows, keys))
	})

	It("lets one partition's top-N spare the next its rows", func() {
		rows, keys := w.rows(9000, 9000, bigint), sortKeys{{Column: 1, Descending: true, NullsLast: true}, {Column: 0}}
		scan := w.scan(w.table(rows, bigint, bigint), &messages.Operator_Scan{})
		program := w.compile(w.sort(scan, keys, &messages.Operator_Limit{Count: wire(number(5))}), messages.Stage_SITE_ALL_PARTITIONS)
		var scanRows uint64
		task := &exec.Task{Host: w, Query: exec.NewMemory(ample, "").NewQuery(ample), Profile: func(p *messages.OperatorProfile) {
			if p.GetOperator() == scan.GetId() {
				scanRows = p.GetRows()
			}
		}}
		for range 2 {
			w.output = nil
			Expect(program.Run(task)).To(Succeed())
			expectRows(w.output, sorted(rows, keys)[:5])
		}
		Expect(scanRows).To(BeNumerically("<", 20))
	})

	It("fails by name when it cannot spill", func() {
		sort := w.sort(w.receive(w.rows(9000, 9000, bigint), bigint, bigint), sortKeys{{Column: 1}}, nil)
		program := w.compile(sort, messages.Stage_SITE_REDUCER)
		query := exec.NewMemory(scarce, GinkgoT().TempDir()+"/missing").NewQuery(scarce)
		Expect(program.Run(&exec.Task{Host: w, Query: query})).To(MatchError(schema.CodeDisk))
	})
})

var _ = DescribeTable("a limit over a limit of 1,500 rows",
	func(count, offset expr.Expr, first, end int) {
		w := newWorld()
		rows := w.rows(2000, 1)
		expectRows(w.run(w.limit(w.limit(w.receive(rows, bigint), number(1500), nil), count, offset), ample), rows[first:end])
	},
	Entry("keeps the rows after the offset", number(900), number(300), 300, 1200),
	Entry("may keep none", number(0), number(5), 0, 0),
	Entry("may start past the end", number(5), number(1500), 0, 0),
	Entry("is none if NULL or negative", expr.Null(bigint), number(-1), 0, 1500),
	Entry("does not overflow", number(1<<63-1), number(10), 10, 1500),
)
