package fragment

import (
	"errors"
	"time"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

const (
	// dashBytes bounds the rows that a dash collects.
	dashBytes = 1 << 20
	// untimedCheckpoints spares the smallest dashes the cost of reading the clock.
	untimedCheckpoints = 8
)

// errDeclined ends a short cut that turns out not to be short.
var errDeclined = errors.New("the statement needs a coordinator")

// dash is the host of runs that never pause: it declines once they have taken a morsel together.
type dash struct {
	view  store.View
	input exec.Source
	out   consumer

	checkpoints int
	deadline    time.Time
}

// consumer takes a batch that is not empty, and must not keep it.
type consumer interface {
	consume(*schema.Batch) error
}

type consumerFunc func(*schema.Batch) error

func (f consumerFunc) consume(batch *schema.Batch) error { return f(batch) }

// run runs a stage as a task, whose host it is.
func (d *dash) run(stage *Stage, task exec.Task) error {
	program, err := stage.program()
	if err != nil {
		return err
	}
	task.Host = d
	return program.Run(&task)
}

func (d *dash) View(*schema.Table) store.View { return d.view }

func (d *dash) Input(int) exec.Source { return d.input }

func (d *dash) Emit(batch *schema.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	return d.out.consume(batch)
}

func (d *dash) Checkpoint() error {
	switch d.checkpoints++; {
	case d.checkpoints == untimedCheckpoints:
		d.deadline = time.Now().Add(morsel)
	case d.checkpoints > untimedCheckpoints && time.Until(d.deadline) <= 0:
		return errDeclined
	}
	return nil
}

// Await has nothing to wait for: a dash's runs come one after another.
func (*dash) Await(<-chan struct{}) error { return nil }

func (*dash) SystemView(string) (*schema.Table, []schema.Row, error) { return nil, nil, errDeclined }

// collection gathers the few rows that a stage yields in a dash.
type collection struct {
	stage    *Stage
	mostRows int
	rows     int
	batch    *schema.Batch
}

func (c *collection) consume(batch *schema.Batch) error {
	if c.rows += batch.Len; c.rows > c.mostRows || exec.StringBytes(batch) > dashBytes {
		return errDeclined
	}
	if c.batch == nil {
		if c.batch, _ = c.stage.batches.Get().(*schema.Batch); c.batch == nil {
			c.batch = schema.NewBatch(batch.Types())
		}
	}
	if c.batch.AppendRows(batch, nil); c.batch.MemorySize() > dashBytes {
		c.batch = nil // It is too large to keep.
		return errDeclined
	}
	return nil
}

// pack ends the collection and returns its packed batch, or nil if it has no rows.
func (c *collection) pack() []byte {
	if c.batch == nil {
		return nil
	}
	packed := Pack(c.batch)
	c.batch.Reset()
	c.stage.batches.Put(c.batch)
	c.batch = nil
	return packed
}
