package exec

import (
	"errors"
	"sync"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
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

// Run executes the stage once, and returns when it has emitted its last row or
// failed. A panic becomes an error: operators only read, so it has harmed no data.
func (p *Program) Run(task *Task) (err error) {
	defer recoverAs(&err)
	profiled := task.Profile != nil
	var t *tree
	if !profiled {
		t, _ = p.idle.Get().(*tree)
	}
	if t == nil {
		if t, err = p.newTree(profiled); err != nil {
			return err
		}
	}
	if err := t.run(task); err != nil && !errors.Is(err, ErrEnough) {
		return err
	}
	if !profiled {
		p.idle.Put(t)
	}
	return nil
}

// tree is one instance of a stage's operators.
type tree struct {
	task  Task
	root  flow.Operator
	clock *stopwatch // nil unless the tree is profiled
}

func (t *tree) run(task *Task) error {
	t.task = *task
	if t.clock != nil {
		t.task.Host = untimedHost{task.Host, t.clock}
		defer t.clock.report(task.Profile)
	}
	err := t.root.Produce(t)
	t.task = Task{}
	return err
}

// Consume hands the root's rows to the host.
func (t *tree) Consume(batch *schema.Batch) error { return t.task.Host.Emit(batch) }

func recoverAs(err *error) {
	if cause := recover(); cause != nil {
		*err = schema.Errorf(schema.CodeInternal, "the query failed on a fault in Troupe: %v", cause)
	}
}
