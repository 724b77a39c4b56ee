package fragment

import (
	"errors"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Point is the first stage of a plan, tried in one turn of one partition's actor. Nothing
// else happens there meanwhile, so it needs no snapshot, and its writes no transaction.
type Point struct {
	Plan      *Plan
	Partition int
	Env       expr.Env
	// MostRows bounds the result.
	MostRows int
	// Done is called once, on any goroutine, and must not block.
	Done func(*messages.PointDone)

	node *Node
	// route, if it is set, takes the place of Partition: the point is then one node's leg of a tour.
	route []uint32
	// computed holds the rows of a write whose plan reads no table.
	computed []schema.Row

	dash      dash
	collected collection
	// turnIsOver makes a point that its partition calls again, when a lock has cleared, do nothing.
	turnIsOver bool
	outcome    error
	result     messages.PointDone
}

// RunPoint runs a point on the node at an address.
func (n *Node) RunPoint(address string, point *Point) {
	point.node, point.collected = n, collection{stage: point.Plan.Stages[0], mostRows: point.MostRows}
	switch {
	case address != n.address:
		n.sendPoint(address, point)
	case len(point.route) > 0:
		startLeg(point)
	default:
		n.KeyRequestArrived()
		n.config.Partitions.Submit(point.Partition, point)
	}
}

// ComputeRows runs the plan of a write that reads no table, and sets the point's partition from
// its rows. It reports false if there is no such one partition, or the plan fails or takes long.
func (n *Node) ComputeRows(point *Point) bool {
	point.node = n
	err := point.compute(&entries.Reader{}, consumerFunc(func(batch *schema.Batch) error {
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
	}))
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
		err = p.compute(reader, &p.collected)
		p.result.Rows, p.result.Batch = uint64(p.collected.rows), p.collected.pack()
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
		p.Done(&p.result)
	}
}

func (p *Point) compute(reader *entries.Reader, out consumer) error {
	p.dash = dash{view: reader.View, out: out}
	budget := p.node.newBudget()
	defer budget.Close()
	err := p.dash.run(p.Plan.Stages[0], exec.Task{Query: budget, Env: &p.Env, Observe: observer(reader, p.Partition == p.Plan.Partitions)})
	p.result.ScannedRows = uint64(budget.ScannedRows())
	return err
}

func (p *Point) write(reader *entries.Reader, changes *entries.Changes) (err error) {
	if p.turnIsOver {
		return errDeclined
	}
	writer := NewWriter(p.Plan, changes)
	if p.computed == nil {
		err = p.compute(reader, consumerFunc(func(batch *schema.Batch) error { return writer.writeBatch(batch, p.keeps) }))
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
