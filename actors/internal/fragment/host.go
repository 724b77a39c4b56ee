package fragment

import (
	"errors"
	"io"
	"time"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A run is the exec.Host of its operators. These methods run in its coroutine.

func (r *run) View(table *schema.Table) store.View { return r.snapshot.view(table) }

func (r *run) SystemView(name string) (*schema.Table, []schema.Row, error) {
	if r.stage.reducer == nil {
		return nil, nil, schema.Errorf(schema.CodeProtocol, "a partition cannot read system view %s", name)
	}
	return r.stage.reducer.SystemView(name)
}

func (r *run) Input(stage int) exec.Source {
	q := r.stage.query
	switch q.plan.Stages[stage].Delivery {
	case messages.Stage_DELIVERY_BROADCAST:
		return q.spool(stage, 0).Reader()
	case messages.Stage_DELIVERY_REPARTITION:
		return q.spool(stage, r.partition).Reader()
	default:
		return &gathered{run: r, stage: stage}
	}
}

func (r *run) Checkpoint() error {
	if r.interruption() == nil && time.Until(r.morselEnd) <= 0 {
		r.coroutine.pause()
	}
	return r.interruption()
}

func (r *run) Await(done <-chan struct{}) error {
	if isClosed(done) {
		return nil
	}
	go func() {
		select {
		case <-done:
			r.wake()
		case <-r.stage.query.ended:
		}
	}()
	for !isClosed(done) {
		if err := r.wait(); err != nil {
			return err
		}
	}
	return r.interruption()
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// gathered is the rows that a stage streams to the reducer.
type gathered struct {
	run   *run
	stage int
	batch schema.Batch
}

func (g *gathered) Next() (*schema.Batch, error) {
	for {
		packed, err := g.run.stage.reducer.Take(g.stage, g.run.wake)
		switch {
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		case packed != nil:
			_, err = g.batch.Unpack(packed)
			return &g.batch, err
		}
		if err := g.run.wait(); err != nil {
			return nil, err
		}
	}
}
