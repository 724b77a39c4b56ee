package exec_test

import (
	"fmt"
	"slices"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// The indexes that table puts on the second column.
const ascendingIndex, descendingIndex = 1, 2

// table stores rows under their first column.
func (w *world) table(rows []schema.Row, types ...schema.Type) *schema.Table {
	GinkgoHelper()
	def := &schema.Table{ID: w.catalog.LastID + 1, Schema: schema.PublicSchema, Key: []schema.ColumnID{1}}
	def.Name = fmt.Sprint("t", def.ID)
	for i, t := range types {
		def.AddColumn(schema.Column{Name: fmt.Sprint("c", i), Type: t, NotNull: i == 0})
	}
	def.AddIndex(schema.Index{Name: def.Name + "_up", Columns: []schema.IndexColumn{{Column: 2}}})
	def.AddIndex(schema.Index{Name: def.Name + "_down", Columns: []schema.IndexColumn{{Column: 2, Descending: true}}})
	w.catalog = must(w.catalog.Apply(&schema.Edit{Base: w.catalog.Version, Tables: []*schema.Table{def}}))
	stored := w.store.Define(w.catalog.Table(def.ID))
	for _, row := range rows {
		stored.Put(row, 1)
	}
	return stored.Definition()
}

// scan completes a Scan that yields all of a table's columns.
func (w *world) scan(table *schema.Table, scan *messages.Operator_Scan) *messages.Operator {
	scan.Table = uint32(table.ID)
	for i, column := range table.Columns {
		scan.Columns, scan.Emit = append(scan.Columns, uint32(column.ID)), append(scan.Emit, uint32(i))
	}
	return w.operator(scan, table.Types())
}

func byIndex(index uint32) *messages.Operator_Scan {
	return &messages.Operator_Scan{Access: messages.Operator_Scan_ACCESS_INDEX, Index: index}
}

func where(rows []schema.Row, condition expr.Expr) []schema.Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row schema.Row) bool { return !must(expr.EvaluateRow(condition, nil, row)).Bool() })
}

var _ = Describe("a scan", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	for _, t := range keyTypes {
		It(fmt.Sprintf("finds the same %s values by filter and by overlapping ranges of either index", t), func() {
			rows := w.rows(400, 200, t)
			table := w.table(rows, bigint, t)
			// between returns a range, of which either end may be open or NULL, and the same as a condition.
			between := func() (*messages.Operator_Range, expr.Expr) {
				r := &messages.Operator_Range{LowInclusive: w.random.IntN(2) == 0, HighInclusive: w.random.IntN(2) == 0}
				var conditions []expr.Expr
				end := func(op expr.Op, inclusive bool) *messages.Expr {
					if w.random.IntN(4) == 0 {
						return nil
					}
					if inclusive {
						op = op.Mirrored().Negated()
					}
					value := &expr.Literal{Value: sample(t, w.random.IntN(200)), Typ: t}
					conditions = append(conditions, call(op, column(1, t), value))
					return wire(value)
				}
				r.Low, r.High = end(expr.OpGreater, r.LowInclusive), end(expr.OpLess, r.HighInclusive)
				return r, expr.And(conditions...)
			}
			for round := range 12 {
				first, inFirst := between()
				second, inSecond := between()
				filtered := &messages.Operator_Scan{}
				for _, condition := range expr.Conjuncts(inFirst) {
					filtered.Filters = append(filtered.Filters, wire(condition))
				}
				expectSameRows(w.run(w.scan(table, filtered), ample), where(rows, inFirst))

				descending, reverse := round%2 == 1, round%4 >= 2
				found := w.run(w.scan(table, &messages.Operator_Scan{
					Access: messages.Operator_Scan_ACCESS_INDEX, Index: uint32(ascendingIndex + round%2), Reverse: reverse,
					Ranges: []*messages.Operator_Range{first, second},
				}), ample)
				expectSameRows(found, where(rows, expr.Or(inFirst, inSecond)))
				if descending != reverse {
					slices.Reverse(found)
				}
				Expect(slices.IsSortedFunc(found, func(a, b schema.Row) int { return schema.Compare(a[1], b[1]) })).To(BeTrue())
			}
		})
	}

	Context("by key", func() {
		var rows []schema.Row
		byKey := func(keys ...expr.Expr) *messages.Operator {
			rows = w.rows(50, 9, varchar)
			scan := &messages.Operator_Scan{Access: messages.Operator_Scan_ACCESS_KEY}
			for _, key := range keys {
				scan.Ranges = append(scan.Ranges, &messages.Operator_Range{Prefix: []*messages.Expr{wire(key)}})
			}
			return w.scan(w.table(rows, bigint, varchar), scan)
		}

		It("reads a key once, and skips values that no key can equal", func() {
			tenths := func(n int64) expr.Expr { return expr.Constant(schema.ScaledValue(n, 1)) }
			scan := byKey(number(7), expr.Null(bigint), tenths(85), tenths(70), number(3))
			expectSameRows(w.run(scan, ample), []schema.Row{rows[3], rows[7]})
			Expect(w.scanned).To(BeEquivalentTo(2))
		})

		It("reports a key that it found no row for", func() {
			var read exec.Read
			w.observe = func(r exec.Read) { read = r }
			Expect(w.run(byKey(number(99)), ample)).To(BeEmpty())
			Expect(read.Keys).To(Equal([]schema.Row{ints(99)}))
		})

		It("allocates nothing once it is warm", Label("norace"), func() {
			w.env.Parameters = ints(7)
			scan := byKey(&expr.Parameter{Typ: bigint})
			scan.GetScan().Filters = []*messages.Expr{wire(call(expr.OpEqual, column(0, bigint), &expr.Parameter{Typ: bigint}))}
			program, host := w.compile(scan, messages.Stage_SITE_PICKED_PARTITIONS), &counter{world: w}
			task := &exec.Task{Host: host, Query: exec.NewMemory(ample, "").NewQuery(ample), Env: &w.env}
			Expect(testing.AllocsPerRun(99, func() { _ = program.Run(task) })).To(BeZero())
			Expect(host.rows).To(Equal(100))
		})
	})

	It("describes the rows that its result depends on", func() {
		var read exec.Read
		w.observe = func(r exec.Read) { read = r }
		w.run(w.scan(w.table(nil, bigint, bigint), &messages.Operator_Scan{
			Filters: []*messages.Expr{wire(call(expr.OpGreater, column(1, bigint), number(5)))},
		}), ample)
		Expect(read.Keys).To(BeNil())
		Expect(read.Matches(ints(1, 6))).To(BeTrue())
		Expect(read.Matches(ints(6, 5))).To(BeFalse())
	})

	It("describes the rows that a lookup join depends on", func() {
		var read exec.Read
		w.observe = func(r exec.Read) { read = r }
		scan := w.scan(w.table(nil, bigint, bigint), byIndex(descendingIndex))
		join := &messages.Operator_LookupJoin{Scan: scan.GetScan(), Keys: []uint32{0}}
		w.run(w.operator(join, nil, w.receive([]schema.Row{ints(4), ints(8)}, bigint)), ample)
		Expect(read.Matches(ints(1, 8))).To(BeTrue())
		Expect(read.Matches(ints(8, 1))).To(BeFalse())
	})

	It("fails by name when its table is gone", func() {
		table := w.table(nil, bigint, bigint)
		w.store.Drop(table.ID)
		Expect(w.failure(w.scan(table, &messages.Operator_Scan{}), ample)).To(MatchError(schema.CodeSchemaChanged))
	})
})

// counter is a host that only counts its output.
type counter struct {
	*world
	rows int
}

func (c *counter) Emit(batch *schema.Batch) error {
	c.rows += batch.Len
	return nil
}
