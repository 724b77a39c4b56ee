package exec

import (
	"errors"
	"sync"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Program is a stage that is ready to run. It is safe for concurrent use.
type Program struct {
	stage   *messages.Stage
	catalog *schema.Catalog
	// idle holds trees between runs, so that a run neither compiles nor allocates buffers.
	idle sync.Pool
	// seekers holds scans that only compute their keys.
	seekers sync.Pool
}

// Compile prepares a stage of a plan that was made for the catalog.
func Compile(plan *messages.Plan, stage int, catalog *schema.Catalog) (p *Program, err error) {
	defer recoverAs(&err)
	p = &Program{stage: plan.GetStages()[stage], catalog: catalog}
	first, err := p.newTree(false)
	if err != nil {
		return nil, err
	}
	p.idle.Put(first)
	return p, nil
}

// Run executes the stage once, and returns when it has emitted its last row or failed.
func (p *Program) Run(task *Task) error { return p.RunIn(nil, task) }

// RunIn is Run for one of a relay's runs, which may leave rows for a later one to emit.
// A panic becomes an error: operators only read, so it has harmed no data.
func (p *Program) RunIn(relay *Relay, task *Task) (err error) {
	defer recoverAs(&err)
	t, profiled := relay.take(), task.Profile != nil
	if t == nil && !profiled {
		t, _ = p.idle.Get().(*tree)
	}
	if t == nil {
		if t, err = p.newTree(profiled); err != nil {
			return err
		}
	}
	t.begin(task)
	if err = t.root.Produce(t); err == nil {
		if relay.passOn(t) {
			return nil
		}
		err = t.flush()
	}
	if t.end(); err != nil && !errors.Is(err, ErrEnough) {
		return err
	}
	if !profiled && (err == nil || t.router == nil) { // A router that was cut short still holds rows.
		p.idle.Put(t)
	}
	return nil
}

func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = schema.Errorf(schema.CodeInternal, "the query failed on a fault in Troupe: %v", cause)
	}
}
