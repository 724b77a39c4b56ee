package group

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// Aggregate is the operator for GROUP BY, DISTINCT and aggregates without groups.
//
// When memory runs out, the groups already there go on taking their rows. Rows
// of other groups are split into parts on disk, and each part is aggregated
// afterwards in the same way. So no state is ever written out. Groups that grow
// with every row cannot stay either: they are dropped, and all rows are split.
type Aggregate struct {
	*flow.Step
	input   flow.Operator
	keys    []uint32
	calls   []*Accumulator
	partial bool
	lingers bool
	// collects says that some call keeps every row of a group.
	collects bool
	out      flow.Consumer

	table  keys.Table
	cursor *keys.Cursor
	coded  keys.Coded
	// groups holds the keys of each group. Without calls they are yielded at once instead.
	groups *schema.Batch
	// overflow takes the rows of new groups once memory is full, which it was at fullBytes.
	overflow  *flow.Parts
	fullBytes int
	depth     int
	// copies has the rows so far, if their groups may have to be dropped.
	copies *spill.Spool

	picker          flow.Picker
	slicer          flow.Slicer
	results         *schema.Batch
	output          flow.Picker
	present, absent []int32
}

// NewAggregate returns the operator for an Aggregate of a plan.
func NewAggregate(step *flow.Step, input flow.Operator) (*Aggregate, error) {
	plan := step.Plan.GetAggregate()
	width := len(plan.GetKeys())
	a := &Aggregate{
		Step: step, input: flow.Portioned(input), keys: plan.GetKeys(), partial: plan.GetPartial(),
		cursor: keys.NewCursor(plan.GetKeys()), groups: schema.NewBatch(step.Types[:width]), results: schema.NewBatch(step.Types[width:]),
	}
	for i, call := range plan.GetCalls() {
		if call.GetDistinct() {
			return nil, schema.Errorf(schema.CodeInternal, "the planner left DISTINCT in a call of %s", call.GetFunction())
		}
		accumulator, err := NewAccumulator(call, step.Types[width+i])
		if err != nil {
			return nil, err
		}
		_, collects := accumulator.state.(*concatenation)
		a.calls, a.collects = append(a.calls, accumulator), a.collects || collects
	}
	return a, nil
}

// Sift implements flow.Sifter. A sieve on a key drops whole groups, as long as it does not change meanwhile.
func (a *Aggregate) Sift(column uint32, sieve *flow.Sieve) bool {
	if int(column) >= len(a.keys) || sieve.Moves {
		return false
	}
	sieve.Steady = true
	return flow.Sift(a.input, a.keys[column], sieve)
}

// Produce implements flow.Operator.
func (a *Aggregate) Produce(out flow.Consumer) error {
	a.out = out
	for _, call := range a.calls {
		call.Bind(a.Env)
	}
	if !a.lingers {
		return a.aggregate(a.input, 0)
	}
	if err := a.input.Produce(a); err != nil {
		a.clear()
		return err
	}
	if !a.CanSpare(a.bytes()) {
		return a.Flush()
	}
	return nil
}

// Linger makes a partial aggregate keep its groups from run to run until Flush, if memory allows.
func (a *Aggregate) Linger() { a.lingers = true }

// Flush yields the groups that linger.
func (a *Aggregate) Flush() error {
	defer a.clear()
	return a.yield()
}

func (a *Aggregate) aggregate(input flow.Operator, depth int) error {
	if a.depth = depth; a.collects && len(a.keys) > 0 && !a.partial {
		a.copies = a.NewSpool()
	}
	err := input.Produce(a)
	parts := a.overflow
	defer parts.Close()
	if a.overflow = nil; err == nil {
		err = a.yield()
	}
	a.clear()
	if parts == nil || err != nil {
		return err
	}
	if err := parts.Flush(); err != nil {
		return err
	}
	for _, part := range parts.Spools {
		if err := a.aggregate(a.Replay(part), depth+1); err != nil {
			return err
		}
		part.Close()
	}
	return nil
}

// Consume implements flow.Consumer.
func (a *Aggregate) Consume(batch *schema.Batch) error {
	if a.overflow != nil {
		return a.consumeWhenFull(batch)
	}
	if err := a.add(batch); err != nil {
		return err
	}
	if a.copies != nil {
		if err := a.copies.Append(batch); err != nil {
			return err
		}
	}
	return a.makeRoom(a.bytes())
}

func (a *Aggregate) add(batch *schema.Batch) error {
	fresh, isCoded := a.cursor.AddCoded(&a.table, batch, &a.coded)
	if !isCoded {
		ids, fresh := a.cursor.Add(&a.table, batch)
		if err := a.addGroups(batch, fresh); err != nil {
			return err
		}
		return a.accumulate(batch, ids)
	}
	err := a.addGroups(batch, fresh)
	for i := 0; i < len(a.calls) && err == nil; i++ {
		err = a.calls[i].AddCoded(batch, &a.coded, a.table.Len())
	}
	return err
}

// makeRoom charges for the groups, or else sees to it that they take no more.
func (a *Aggregate) makeRoom(bytes int) error {
	switch {
	case a.table.Len() == 1:
		return a.Require(bytes, "the result for one group")
	case a.Hold(bytes):
		return nil
	case a.partial:
		return a.Flush()
	}
	a.overflow, a.fullBytes = a.NewParts(a.keys, a.depth), bytes
	if a.copies == nil {
		return nil
	}
	defer a.clear()
	return a.Drain(a.copies.Reader(), a.overflow)
}

func (a *Aggregate) addGroups(batch *schema.Batch, fresh []int32) error {
	switch {
	case len(fresh) == 0:
	case a.streams():
		return a.out.Consume(a.picker.Gather(a.cursor.Keys(batch), fresh))
	default:
		a.groups.AppendRows(a.cursor.Keys(batch), fresh)
	}
	return nil
}

func (a *Aggregate) streams() bool { return len(a.calls) == 0 && len(a.keys) > 0 }

func (a *Aggregate) accumulate(batch *schema.Batch, ids []int32) error {
	for _, call := range a.calls {
		if err := call.Add(batch, ids, a.table.Len()); err != nil {
			return err
		}
	}
	return nil
}

func (a *Aggregate) consumeWhenFull(batch *schema.Batch) error {
	ids := a.cursor.Find(&a.table, batch)
	a.present, a.absent = a.present[:0], a.absent[:0]
	for row, id := range ids {
		if id == keys.Absent {
			a.absent = append(a.absent, int32(row))
		} else {
			ids[len(a.present)] = id
			a.present = append(a.present, int32(row))
		}
	}
	if len(a.absent) > 0 {
		if err := a.overflow.Consume(a.picker.Select(batch, a.absent)); err != nil {
			return err
		}
	}
	if len(a.present) == 0 {
		return nil
	}
	if err := a.accumulate(a.picker.Select(batch, a.present), ids[:len(a.present)]); err != nil {
		return err
	}
	if bytes := a.bytes(); bytes > a.fullBytes+a.fullBytes/2 { // A MAX may meet ever longer strings.
		return a.Require(bytes, "the result of a GROUP BY")
	}
	return nil
}

func (a *Aggregate) yield() error {
	if len(a.keys) == 0 {
		a.groups.Len = 1
	}
	for first := 0; first < a.groups.Len; first += schema.BatchRows {
		end := min(first+schema.BatchRows, a.groups.Len)
		for i, call := range a.calls {
			if err := call.Results(a.results.Columns[i], first, end); err != nil {
				return err
			}
		}
		if err := a.Push(a.output.Beside(a.slicer.Range(a.groups, first, end), a.results), a.out); err != nil {
			return err
		}
	}
	return nil
}

func (a *Aggregate) bytes() int {
	bytes := a.table.Bytes() + flow.Size(a.groups)
	for _, call := range a.calls {
		bytes += call.Bytes()
	}
	return bytes
}

func (a *Aggregate) clear() {
	if a.copies != nil {
		a.copies.Close()
		a.copies = nil
	}
	a.table.Reset()
	a.groups = flow.Recycled(a.groups)
	for _, call := range a.calls {
		call.Reset()
	}
	a.Release()
}
