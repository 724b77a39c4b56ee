package window

import (
	"sort"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/order"
	"github.com/troupe-db/troupe/schema"
)

// function computes one call.
type function interface {
	// prepare starts on the operator's buffered rows.
	prepare() error
	// value is called for each of them in order. Its result is valid until the next call.
	value(at *position) (schema.Value, error)
	bytes() int
	// reset drops what prepare made.
	reset()
}

// position is a row of the buffer and its surroundings. Ends are exclusive.
type position struct {
	row int
	// first and end bound its partition.
	partition, first, end int
	// group numbers its peers, the rows with the same order keys; the partition has those from firstGroup up to endGroup.
	group, firstGroup, endGroup int
}

// Window is the operator for window functions.
type Window struct {
	*flow.Step
	input              flow.Operator
	partitionBy, order order.Keys
	functions          []function
	out                flow.Consumer

	// rows holds whole partitions and, between batches, the beginning of one.
	rows *schema.Batch
	// partitions and groups have the first row of each partition and of each group of peers, and then the number of rows.
	partitions, groups []int32
	changes            []bool
	slicer             flow.Slicer
	results            *schema.Batch
	output             flow.Picker
}

// New returns the operator for a Window of a plan.
func New(step *flow.Step, input flow.Operator) (*Window, error) {
	plan, types := step.Plan.GetWindow(), step.InputTypes(0)
	w := &Window{
		Step: step, input: flow.Portioned(input), order: order.KeysOf(plan.GetOrderBy()),
		rows: schema.NewBatch(types), results: schema.NewBatch(step.Types[len(types):]),
	}
	for _, column := range plan.GetPartitionBy() {
		w.partitionBy = append(w.partitionBy, order.Key{Column: column})
	}
	for i, call := range plan.GetCalls() {
		f, err := w.newFunction(call, step.Types[len(types)+i])
		if err != nil {
			return nil, err
		}
		w.functions = append(w.functions, f)
	}
	return w, nil
}

// Produce implements flow.Operator.
func (w *Window) Produce(out flow.Consumer) error {
	w.out = out
	defer w.clear()
	if err := w.input.Produce(w); err != nil {
		return err
	}
	return w.flush()
}

// Consume implements flow.Consumer.
func (w *Window) Consume(batch *schema.Batch) error {
	last := batch.Len - 1
	open := sort.Search(last, func(row int) bool { return w.partitionBy.Compare(batch, row, batch, last) == 0 })
	if open > 0 || w.rows.Len > 0 && w.partitionBy.Compare(w.rows, w.rows.Len-1, batch, 0) != 0 {
		w.rows.AppendRows(w.slicer.Range(batch, 0, open), nil)
		if err := w.flush(); err != nil {
			return err
		}
	}
	w.rows.AppendRows(w.slicer.Range(batch, open, batch.Len), nil)
	return w.account()
}

// account charges for all that the operator holds.
func (w *Window) account() error {
	bytes := flow.Size(w.rows) + 8*w.rows.Len
	for _, f := range w.functions {
		bytes += f.bytes()
	}
	return w.Require(bytes, "one partition of a window")
}

// eachBatch shows the buffered rows to a function a batch at a time, and charges for what it makes of them.
func (w *Window) eachBatch(f flow.ConsumerFunc) error {
	return w.slicer.All(w.Step, w.rows, flow.ConsumerFunc(func(batch *schema.Batch) error {
		if err := f(batch); err != nil {
			return err
		}
		return w.account()
	}))
}

// flush yields the buffered rows, which are whole partitions.
func (w *Window) flush() error {
	if w.rows.Len == 0 {
		return nil
	}
	defer w.clear()
	if err := w.findBounds(); err != nil {
		return err
	}
	for _, f := range w.functions {
		if err := f.prepare(); err != nil {
			return err
		}
	}
	for at := (position{row: -1, partition: -1}); at.row+1 < w.rows.Len; {
		if err := w.yieldBatch(&at); err != nil {
			return err
		}
	}
	return nil
}

// yieldBatch computes the rows after a position, and stops early if their results are long.
func (w *Window) yieldBatch(at *position) error {
	w.results.Reset()
	first := at.row + 1
	end := min(first+schema.BatchRows, w.rows.Len)
	for bytes := 0; at.row+1 < end && bytes < flow.PortionBytes; {
		w.advance(at)
		for i, f := range w.functions {
			value, err := f.value(at)
			if err != nil {
				return err
			}
			w.results.Columns[i].Append(value)
			bytes += len(value.Text())
		}
	}
	if err := w.account(); err != nil {
		return err
	}
	return w.Push(w.output.Beside(w.slicer.Range(w.rows, first, at.row+1), w.results), w.out)
}

// findBounds looks at batches that overlap by a row, so that it sees each pair of neighbours.
func (w *Window) findBounds() error {
	w.partitions, w.groups = append(w.partitions[:0], 0), append(w.groups[:0], 0)
	for first := 0; first+1 < w.rows.Len; first += schema.BatchRows {
		batch := w.slicer.Range(w.rows, first, min(first+schema.BatchRows+1, w.rows.Len))
		w.changes = flow.Extended(w.changes[:0], batch.Len)
		w.partitionBy.MarkChanges(batch, w.changes)
		w.partitions = appendMarked(w.partitions, w.changes, first)
		w.order.MarkChanges(batch, w.changes)
		w.groups = appendMarked(w.groups, w.changes, first)
		if err := w.Host.Checkpoint(); err != nil {
			return err
		}
	}
	w.partitions, w.groups = append(w.partitions, int32(w.rows.Len)), append(w.groups, int32(w.rows.Len))
	return nil
}

func appendMarked(rows []int32, marks []bool, first int) []int32 {
	for i, marked := range marks {
		if marked {
			rows = append(rows, int32(first+i))
		}
	}
	return rows
}

func (w *Window) advance(at *position) {
	if at.row++; at.row == int(w.groups[at.group+1]) {
		at.group++
	}
	if at.row < at.end {
		return
	}
	at.partition++
	at.first, at.end, at.firstGroup = at.row, int(w.partitions[at.partition+1]), at.group
	for int(w.groups[at.endGroup]) < at.end {
		at.endGroup++
	}
}

func (w *Window) clear() {
	w.rows = flow.Recycled(w.rows)
	for _, f := range w.functions {
		f.reset()
	}
	w.Release()
}
