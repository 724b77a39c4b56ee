package exec_test

import (
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

func (w *world) project(input *messages.Operator, items ...expr.Expr) *messages.Operator {
	project, types := &messages.Operator_Project{}, []schema.Type(nil)
	for _, e := range items {
		project.Expressions, types = append(project.Expressions, wire(e)), append(types, e.Type())
	}
	return w.operator(project, types, input)
}

// emitter is a host that hands its output to a function.
type emitter struct {
	*world
	emit func(*schema.Batch) error
}

func (e emitter) Emit(batch *schema.Batch) error { return e.emit(batch) }

var _ = Describe("a program", func() {
	var w *world
	BeforeEach(func() { w = newWorld() })

	runInto := func(root *messages.Operator, emit func(*schema.Batch) error) error {
		task := &exec.Task{Host: emitter{w, emit}, Query: exec.NewMemory(ample, "").NewQuery(ample)}
		return w.compile(root, messages.Stage_SITE_REDUCER).Run(task)
	}

	// cycle counts from 0 to 2, again and again.
	cycle := func(distinct bool) *messages.Operator {
		types := []schema.Type{bigint}
		recursion := w.operator(&messages.Operator_Recursion{Distinct: distinct}, types)
		last := w.operator(&messages.Operator_WorkTable{Recursion: recursion.GetId()}, types)
		recursion.Inputs = []*messages.Operator{
			w.receive([]schema.Row{ints(0)}, bigint),
			w.project(last, call(expr.OpModulo, call(expr.OpAdd, column(0, bigint), number(1)), number(3))),
		}
		return recursion
	}

	It("ends a recursive UNION when a round finds nothing new", func() {
		expectRows(w.run(cycle(true), ample), []schema.Row{ints(0), ints(1), ints(2)})
	})

	It("ends an endless recursion at a limit", func() {
		expectRows(w.run(w.limit(cycle(false), number(2), number(2)), ample), []schema.Row{ints(2), ints(0)})
	})

	It("unnests lists side by side", func() {
		list := func(values ...int) *messages.Expr { return wire(expr.Constant(schema.ListValue(ints(values...)))) }
		unnest := &messages.Operator_Unnest{Lists: []*messages.Expr{list(4, 5), list(6)}}
		root := w.operator(unnest, []schema.Type{bigint, bigint, varchar}, w.receive([]schema.Row{ints(1)}, bigint))
		expectRows(w.run(root, ample), []schema.Row{append(ints(1, 4), schema.StringValue("6")), append(ints(1, 5), schema.Value{})})
	})

	It("stops without failure when the host has enough", func() {
		Expect(runInto(cycle(false), func(*schema.Batch) error { return exec.ErrEnough })).To(Succeed())
	})

	It("turns a panic into an error", func() {
		Expect(runInto(cycle(false), func(*schema.Batch) error { panic("a bug") })).To(MatchError(schema.CodeInternal))
	})

	DescribeTable("cuts short a batch that would be too large to copy or to send", func(value schema.Value, columns, rows, most int) {
		items, largest := slices.Repeat([]expr.Expr{expr.Constant(value)}, columns), 0
		Expect(runInto(w.project(w.receive(w.rows(rows, 1), bigint), items...), func(batch *schema.Batch) error {
			largest = max(largest, batch.Len)
			return nil
		})).To(Succeed())
		Expect(largest).To(BeNumerically("<=", most))
	},
		Entry("when its rows share one long string", schema.StringValue(strings.Repeat("x", 400_000)), 1, 100, 2),
		Entry("when it has huge decimals", schema.DecimalValue(decimal.New(1, 990)), 100, 100, 10),
		Entry("when it has thousands of columns", schema.IntValue(7), 4096, 2000, 256),
	)

	It("reports each operator's figures", func() {
		input := w.receive(w.rows(5000, 5000, bigint), bigint, bigint)
		sort := w.sort(input, sortKeys{{Column: 1}}, nil)
		root, figures := w.limit(sort, number(3), nil), map[uint32]*messages.OperatorProfile{}
		query := exec.NewMemory(scarce, GinkgoT().TempDir()).NewQuery(scarce)
		defer query.Close()
		Expect(w.compile(root, messages.Stage_SITE_REDUCER).Run(&exec.Task{
			Host: w, Query: query, Profile: func(p *messages.OperatorProfile) { figures[p.GetOperator()] = p },
		})).To(Succeed())
		Expect(figures[root.GetId()].GetRows()).To(BeEquivalentTo(3))
		Expect(figures[input.GetId()].GetRows()).To(BeEquivalentTo(5000))
		Expect(figures[input.GetId()].GetMovedBytes()).To(BeNumerically(">", 5000))
		Expect(figures[sort.GetId()].GetSpilledBytes()).To(BeEquivalentTo(query.SpilledBytes()))
		Expect(figures[sort.GetId()].GetNanoseconds()).NotTo(BeZero())
	})
})

// spooler is a router that keeps each partition's rows in a spool.
type spooler []*exec.Spool

func (s spooler) Partitions() int { return len(s) }

func (s spooler) Route(partition int, batch *schema.Batch) error { return s[partition].Append(batch) }

var _ = Describe("the runs of a relay", func() {
	const runs = 5
	var (
		w     *world
		relay *exec.Relay
	)
	BeforeEach(func() {
		w, relay = newWorld(), &exec.Relay{}
		relay.Expect(runs)
	})

	It("send each row, through spools, to the partition that would own it", func() {
		rows, query := w.rows(1500, 900, varchar), exec.NewMemory(scarce, GinkgoT().TempDir()).NewQuery(scarce)
		defer query.Close()
		spools := make(spooler, 7)
		for i := range spools {
			spools[i] = query.NewSpool()
		}
		stage := &messages.Stage{Root: w.receive(rows, bigint, varchar), Delivery: messages.Stage_DELIVERY_REPARTITION, PartitionBy: []uint32{1}}
		program := must(exec.Compile(&messages.Plan{Stages: []*messages.Stage{stage}}, 0, w.catalog))
		expected := make([][]schema.Row, len(spools))
		for range runs {
			Expect(program.RunIn(relay, &exec.Task{Host: w, Router: spools, Query: query})).To(Succeed())
			for _, row := range rows {
				owner := schema.PartitionOfHash(schema.HashValues(row[1:]), len(spools))
				expected[owner] = append(expected[owner], row)
			}
		}
		Expect(query.SpilledBytes()).To(BeNumerically(">", 0))
		for partition, spool := range spools {
			w.output = nil
			reader := spool.Reader()
			for batch := must(reader.Next()); batch != nil; batch = must(reader.Next()) {
				Expect(w.Emit(batch)).To(Succeed())
			}
			expectRows(w.output, expected[partition])
		}
	})

	DescribeTable("count every row in their partial groups", func(budget int64, copies int) {
		count := expr.AggregateToProto(must(expr.NewAggregate(expr.Count)), position)
		plan := &messages.Operator_Aggregate{Keys: []uint32{0}, Partial: true}
		plan.Calls = append(plan.Calls, count)
		root := w.operator(plan, []schema.Type{bigint, bigint}, w.receive(w.rows(100, 1), bigint))
		program, memory := w.compile(root, messages.Stage_SITE_ALL_PARTITIONS), exec.NewMemory(budget, "")
		query := memory.NewQuery(budget)
		for range runs {
			Expect(program.RunIn(relay, &exec.Task{Host: w, Query: query, Env: &w.env})).To(Succeed())
		}
		var expected []schema.Row
		for i := range 100 * copies {
			expected = append(expected, ints(i%100, runs/copies))
		}
		expectSameRows(w.output, expected)
		Expect(memory.Used()).To(BeZero())
	},
		Entry("which they send once", int64(ample), 1),
		Entry("which each sends by itself when memory is short", int64(scarce), runs),
	)
})
