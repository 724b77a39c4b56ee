package fragment

import (
	"errors"
	"time"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

const (
	// pointBytes bounds the result of a point.
	pointBytes = 1 << 20
	// untimedCheckpoints spares the smallest points the cost of reading the clock.
	untimedCheckpoints = 8
)

// errDeclined ends a point that turns out to need more than one turn or one partition.
var errDeclined = errors.New("the statement needs a coordinator")

// Point is a plan of one stage that is tried in one turn of one partition's
// actor. Nothing else happens there meanwhile, so it needs no snapshot, and its
// writes no transaction.
type Point struct {
	Plan      *Plan
	Partition int
	Env       expr.Env
	// MostRows bounds the result.
	MostRows int
	// Done is called once, on any goroutine, and must not block.
	Done func(*messages.PointDone)

	node *Node
	// computed holds the rows of a write whose plan reads no table.
	computed []schema.Row

	view        store.View
	emit        func(*schema.Batch) error
	checkpoints int
	deadline    time.Time

	// turnIsOver makes a point that its partition calls again, when a lock has cleared, do nothing.
	turnIsOver bool
	outcome    error
	result     messages.PointDone
	// merged holds the result once it has come in more than one batch.
	merged *schema.Batch
}

// RunPoint runs a point on the node at an address.
func (n *Node) RunPoint(address string, point *Point) {
	point.node = n
	if address != n.address {
		n.sendPoint(address, point)
		return
	}
	n.KeyRequestArrived()
	n.config.Partitions.Submit(point.Partition, point)
}

// ComputeRows runs the plan of a write that reads no table, and sets the point's partition from
// its rows. It reports false if there is no such one partition, or the plan fails or takes long.
func (n *Node) ComputeRows(point *Point) bool {
	point.node = n
	err := point.compute(&entries.Reader{}, func(batch *schema.Batch) error {
		for i := range batch.Len {
			row := batch.Row(i, make(schema.Row, 0, len(batch.Columns)))
			for column, value := range row {
				row[column] = value.Clone()
			}
			if len(point.computed) == 0 {
				point.Partition = point.Plan.Target.Partition(row, point.Plan.Partitions)
			}
			if !point.owns(row) || len(point.computed) >= point.MostRows {
				return errDeclined
			}
			point.computed = append(point.computed, row)
		}
		return nil
	})
	return err == nil && len(point.computed) > 0
}

// owns reports whether a new row belongs in the point's partition, and has no generated value still to get.
func (p *Point) owns(row schema.Row) bool {
	table := p.Plan.Target
	for position := range table.Columns {
		if table.Columns[position].Generated && row[position].IsNull() {
			return false
		}
	}
	return table.Partition(row, p.Plan.Partitions) == p.Partition
}

// Brief implements Task.
func (p *Point) Brief() bool { return true }

// Fail implements Task.
func (p *Point) Fail(err error) { p.finish(err) }

// Run implements Task. A point that meets a lock declines: only a coordinator can time out or be canceled.
func (p *Point) Run(partition Partition) {
	machine, err := partition.Entries()
	if err != nil {
		p.finish(err)
		return
	}
	p.outcome = errDeclined
	if p.Plan.Write != nil {
		machine.Atomically(p.Plan.Target, p.write, p.conclude)
	} else {
		machine.Read(nil, p.Plan.Tables, p.read)
	}
	p.turnIsOver = true
	p.settle(partition, p.outcome)
}

func (p *Point) conclude(err error) { p.outcome = err }

func (p *Point) read(reader *entries.Reader, err error) {
	if err == nil {
		defer reader.Close()
	}
	if err == nil && !p.turnIsOver {
		err = p.compute(reader, p.collect)
	}
	p.conclude(err)
}

// settle holds back even an error until what it rests on is safe: a duplicate key tells of a write.
func (p *Point) settle(partition Partition, err error) {
	partition.Settle(func(unsafe error) {
		switch {
		case unsafe != nil && p.Plan.Write != nil && err == nil:
			p.finish(schema.Errorf(schema.CodeOutcomeUnknown, "the write may or may not have been applied: %s", schema.AsError(unsafe).Message))
		case unsafe != nil:
			p.finish(errDeclined)
		default:
			p.finish(err)
		}
	})
}

func (p *Point) finish(err error) {
	switch {
	case errors.Is(err, errDeclined):
		p.Done(&messages.PointDone{Declined: true})
	case err != nil:
		p.Done(&messages.PointDone{Error: messages.FromError(err)})
	default:
		if p.merged != nil {
			p.result.Batch = Pack(p.merged)
		}
		p.Done(&p.result)
	}
}

func (p *Point) compute(reader *entries.Reader, emit func(*schema.Batch) error) error {
	program, err := p.Plan.Stages[0].program()
	if err != nil {
		return err
	}
	p.view, p.emit, p.checkpoints = reader.View, emit, 0
	budget := p.node.newBudget()
	defer budget.Close()
	err = program.Run(&exec.Task{Host: (*pointHost)(p), Query: budget, Env: &p.Env, Observe: observer(reader, p.Partition == p.Plan.Partitions)})
	p.result.ScannedRows = uint64(budget.ScannedRows())
	return err
}

func (p *Point) collect(batch *schema.Batch) error {
	p.result.Rows += uint64(batch.Len)
	switch {
	case p.result.Rows > uint64(p.MostRows) || stringBytes(batch) > pointBytes:
		return errDeclined
	case p.result.Batch == nil:
		p.result.Batch = Pack(batch)
		return nil
	case p.merged == nil:
		var first schema.Batch
		if _, err := first.Unpack(p.result.Batch); err != nil {
			return err
		}
		p.merged = first.Clone()
	}
	if p.merged.AppendRows(batch, nil); p.merged.MemorySize() > pointBytes {
		return errDeclined
	}
	return nil
}

func (p *Point) write(reader *entries.Reader, changes *entries.Changes) (err error) {
	if p.turnIsOver {
		return errDeclined
	}
	writer := NewWriter(p.Plan, changes)
	if p.computed == nil {
		err = p.compute(reader, func(batch *schema.Batch) error { return writer.writeBatch(batch, p.keeps) })
	}
	for i := 0; i < len(p.computed) && err == nil; i++ {
		err = writer.write(p.computed[i])
	}
	if err == nil && changes.HighestID() > 0 {
		return errDeclined // The table's counter, which lies elsewhere, must pass that id.
	}
	p.result.Rows = writer.Rows()
	return err
}

// keeps fails a row of the plan whose change would not stay in the point's partition.
func (p *Point) keeps(row schema.Row) error {
	if p.Plan.Write.Kind != messages.Write_DELETE && !p.owns(row) {
		return errDeclined
	}
	return nil
}

// pointHost is a Point as its operators see it.
type pointHost Point

func (h *pointHost) View(*schema.Table) store.View { return h.view }

func (h *pointHost) Emit(batch *schema.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	return h.emit(batch)
}

func (h *pointHost) Checkpoint() error {
	switch h.checkpoints++; {
	case h.checkpoints == untimedCheckpoints:
		h.deadline = time.Now().Add(morsel)
	case h.checkpoints > untimedCheckpoints && time.Until(h.deadline) <= 0:
		return errDeclined
	}
	return nil
}

// A point is one run of one stage in a partition, so it has no use for these.

func (*pointHost) Await(<-chan struct{}) error { return nil }

func (*pointHost) Input(int) exec.Source { return nil }

func (*pointHost) SystemView(string) (*schema.Table, []schema.Row, error) {
	return nil, nil, errDeclined
}
