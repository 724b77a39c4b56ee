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
	first, end int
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
	// groups has the first row of each group of peers, and then the number of rows.
	groups  []int32
	slicer  flow.Slicer
	results *schema.Batch
	output  flow.Picker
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
	bytes := flow.Size(w.rows) + 4*w.rows.Len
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
	if err := w.findGroups(); err != nil {
		return err
	}
	for _, f := range w.functions {
		if err := f.prepare(); err != nil {
			return err
		}
	}
	for at := (position{row: -1}); at.row+1 < w.rows.Len; {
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

func (w *Window) findGroups() error {
	w.groups = append(w.groups[:0], 0)
	for row := 1; row < w.rows.Len; row++ {
		if w.order.Compare(w.rows, row-1, w.rows, row) != 0 || w.partitionBy.Compare(w.rows, row-1, w.rows, row) != 0 {
			w.groups = append(w.groups, int32(row))
		}
		if err := w.pace(row); err != nil {
			return err
		}
	}
	w.groups = append(w.groups, int32(w.rows.Len))
	return nil
}

// pace passes a checkpoint once in a batch's worth of counts.
func (w *Window) pace(count int) error {
	if count%schema.BatchRows != 0 {
		return nil
	}
	return w.Host.Checkpoint()
}

func (w *Window) advance(at *position) {
	if at.row++; at.row == int(w.groups[at.group+1]) {
		at.group++
	}
	if at.row < at.end {
		return
	}
	later := w.groups[at.group+1 : len(w.groups)-1]
	at.first, at.firstGroup = at.row, at.group
	at.endGroup = at.group + 1 + sort.Search(len(later), func(i int) bool {
		return w.partitionBy.Compare(w.rows, at.row, w.rows, int(later[i])) != 0
	})
	at.end = int(w.groups[at.endGroup])
}

func (w *Window) clear() {
	w.rows = flow.Recycled(w.rows)
	for _, f := range w.functions {
		f.reset()
	}
	w.Release()
}
