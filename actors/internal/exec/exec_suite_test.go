package exec_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/shopspring/decimal"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

func TestExec(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "exec")
}

const (
	ample = 1 << 30
	// scarce makes a few thousand rows spill.
	scarce = 16 << 10
)

var (
	bigint    = schema.TypeOf(schema.BigInt)
	varchar   = schema.TypeOf(schema.Varchar)
	double    = schema.TypeOf(schema.Double)
	numeric   = schema.TypeOf(schema.Decimal)
	money     = schema.DecimalType(0, 2)
	timestamp = schema.TypeOf(schema.Timestamp)
	boolean   = schema.TypeOf(schema.Boolean)
	keyTypes  = []schema.Type{bigint, varchar, double, numeric, money, timestamp}
)

// world is a host for one stage. It serves given rows as the stage's inputs, and collects its output.
type world struct {
	random  *rand.Rand
	catalog *schema.Catalog
	store   *store.Store
	inputs  [][]*schema.Batch
	env     expr.Env
	observe func(exec.Read)
	// checkpoint, if set, answers the run's checkpoints.
	checkpoint func() error

	output    []schema.Row
	operators uint32
	// spilled and scanned are the figures of the last query.
	spilled, scanned int64
}

func newWorld() *world {
	return &world{random: rand.New(rand.NewPCG(1, 2)), catalog: &schema.Catalog{}, store: store.New(func() bool { return false }, nil)}
}

func (w *world) View(*schema.Table) store.View { return store.View{Store: w.store, At: schema.Latest} }

func (w *world) SystemView(name string) (*schema.Table, []schema.Row, error) {
	return nil, nil, schema.Errorf(schema.CodeUnknownTable, "there is no view %s", name)
}

func (w *world) Input(stage int) exec.Source { return &batches{w.inputs[stage]} }

func (w *world) Emit(batch *schema.Batch) error {
	for i := range batch.Len {
		w.output = append(w.output, batch.Row(i, nil).Clone())
	}
	return nil
}

func (w *world) Checkpoint() error {
	if w.checkpoint == nil {
		return nil
	}
	return w.checkpoint()
}

func (w *world) Await(done <-chan struct{}) error {
	<-done
	return nil
}

type batches struct{ rest []*schema.Batch }

func (b *batches) Next() (next *schema.Batch, err error) {
	if len(b.rest) > 0 {
		next, b.rest = b.rest[0], b.rest[1:]
	}
	return next, nil
}

func (w *world) compile(root *messages.Operator, site messages.Stage_Site) *exec.Program {
	GinkgoHelper()
	program, err := exec.Compile(&messages.Plan{Stages: []*messages.Stage{{Root: root, Site: site}}}, 0, w.catalog)
	Expect(err).NotTo(HaveOccurred())
	return program
}

// attempt runs a program as a query of its own, which must give back all its memory by itself.
func (w *world) attempt(program *exec.Program, budget int64) ([]schema.Row, error) {
	GinkgoHelper()
	memory := exec.NewMemory(budget, GinkgoT().TempDir())
	query := memory.NewQuery(budget)
	defer query.Close()
	w.output = nil
	err := program.Run(&exec.Task{Host: w, Query: query, Env: &w.env, Observe: w.observe})
	w.spilled, w.scanned = query.SpilledBytes(), query.ScannedRows()
	Expect(memory.Used()).To(BeZero())
	return w.output, err
}

// run executes an operator twice, since the second run reuses the buffers of the first.
func (w *world) run(root *messages.Operator, budget int64) []schema.Row {
	GinkgoHelper()
	program := w.compile(root, messages.Stage_SITE_REDUCER)
	first, err := w.attempt(program, budget)
	Expect(err).NotTo(HaveOccurred())
	second, err := w.attempt(program, budget)
	Expect(err).NotTo(HaveOccurred())
	expectSameRows(second, first)
	return second
}

func (w *world) failure(root *messages.Operator, budget int64) error {
	GinkgoHelper()
	_, err := w.attempt(w.compile(root, messages.Stage_SITE_REDUCER), budget)
	return err
}

// operator makes an operator of a kind, such as *messages.Operator_Join.
func (w *world) operator(kind proto.Message, types []schema.Type, inputs ...*messages.Operator) *messages.Operator {
	w.operators++
	op := &messages.Operator{Id: w.operators, Inputs: inputs}
	for fields, i := op.ProtoReflect().Descriptor().Fields(), 0; i < fields.Len(); i++ {
		if fields.Get(i).Message() == kind.ProtoReflect().Descriptor() {
			op.ProtoReflect().Set(fields.Get(i), protoreflect.ValueOfMessage(kind.ProtoReflect()))
		}
	}
	for _, t := range types {
		op.Types = append(op.Types, messages.FromType(t))
	}
	return op
}

// receive returns an operator that yields the rows in batches of uneven length.
func (w *world) receive(rows []schema.Row, types ...schema.Type) *messages.Operator {
	var input []*schema.Batch
	for len(rows) > 0 {
		batch := schema.NewBatch(types)
		for _, row := range rows[:min(1+w.random.IntN(700), len(rows))] {
			batch.AppendRow(row)
		}
		input, rows = append(input, batch), rows[batch.Len:]
	}
	w.inputs = append(w.inputs, input)
	receive := &messages.Operator_Receive{Stage: uint32(len(w.inputs) - 1)}
	return w.operator(receive, types)
}

// rows returns rows whose first column counts up from 0. The others have NULLs and about that many values each.
func (w *world) rows(count, values int, types ...schema.Type) []schema.Row {
	rows := make([]schema.Row, count)
	for i := range rows {
		rows[i] = schema.Row{schema.IntValue(int64(i))}
		for _, t := range types {
			rows[i] = append(rows[i], sample(t, w.random.IntN(values)))
		}
	}
	return rows
}

// sample is value number n of a type. The first few are NULL and those that no fast path can take.
func sample(t schema.Type, n int) schema.Value {
	spread := int64(n/2) * int64(1-n%2*2)
	switch {
	case n == 0:
		return schema.Value{}
	case t == varchar:
		return schema.StringValue(strings.Repeat("\x00long", n%40) + strings.Repeat(string(rune('a'+n/40)), n%3))
	case t == double:
		return schema.FloatValue([]float64{math.NaN(), math.Inf(-1), math.Copysign(0, -1), 0, float64(spread) / 4}[min(n-1, 4)])
	case t == timestamp:
		return schema.TimestampValue(schema.Timestamp, spread/2, int32(n%97/96))
	case t == bigint:
		return schema.IntValue([]int64{math.MinInt64, math.MaxInt64, spread}[min(n-1, 2)])
	case n == 150 && t.Size == 0:
		return must(schema.Convert(schema.DecimalValue(decimal.New(-1, 45)), t))
	case n%97 == 96:
		return must(schema.Convert(schema.DecimalValue(decimal.New(1, 25).Add(decimal.New(spread, -2))), t))
	default:
		return must(schema.Convert(schema.ScaledValue(spread, int32(n%3)), t))
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		Fail(err.Error(), 1)
	}
	return value
}

func ints(values ...int) schema.Row {
	row := make(schema.Row, len(values))
	for i, n := range values {
		row[i] = schema.IntValue(int64(n))
	}
	return row
}

func column(position int, t schema.Type) expr.Expr {
	return &expr.Column{ID: expr.ColumnID(position), Typ: t}
}

func number(n int) expr.Expr { return expr.Constant(schema.IntValue(int64(n))) }

func call(op expr.Op, args ...expr.Expr) expr.Expr { return must(expr.NewCall(op, args...)) }

func position(id expr.ColumnID) int { return int(id) }

func wire(e expr.Expr) *messages.Expr { return expr.ToProto(e, position) }

func compareRows(a, b schema.Row) int { return slices.CompareFunc(a, b, schema.Compare) }

func expectRows(actual, expected []schema.Row) {
	GinkgoHelper()
	for i := range min(len(actual), len(expected)) {
		if compareRows(actual[i], expected[i]) != 0 {
			Fail("found " + actual[i].String() + " in place of " + expected[i].String())
		}
	}
	Expect(len(actual)-len(expected)).To(BeZero(), "rows too many")
}

func expectSameRows(actual, expected []schema.Row) {
	GinkgoHelper()
	expectRows(slices.SortedFunc(slices.Values(actual), compareRows), slices.SortedFunc(slices.Values(expected), compareRows))
}
