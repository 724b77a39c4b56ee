package exec

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/group"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// tree is one instance of a stage's operators.
type tree struct {
	stage *messages.Stage
	task  Task
	root  flow.Operator
	clock *stopwatch // nil unless the tree is profiled

	// Either of these, if set, holds rows back until flush.
	lingering *group.Aggregate
	router    *spill.Scatter
}

func (t *tree) begin(task *Task) {
	if t.task = *task; t.clock != nil {
		t.task.Host = untimedHost{task.Host, t.clock}
	}
}

// Consume hands the root's rows to the host.
func (t *tree) Consume(batch *schema.Batch) error {
	if t.stage.GetDelivery() != messages.Stage_DELIVERY_REPARTITION {
		return t.task.Host.Emit(batch)
	}
	if t.router == nil {
		t.router = spill.NewScatter(t.stage.GetPartitionBy(), t.task.Router.Partitions(), 0, t.route)
	}
	return t.router.Consume(batch)
}

func (t *tree) route(partition int, batch *schema.Batch) error {
	return t.task.Router.Route(partition, batch)
}

func (t *tree) flush() (err error) {
	if t.lingering != nil {
		err = t.lingering.Flush()
	}
	if t.router != nil && err == nil {
		err = t.router.Flush()
	}
	return err
}

func (t *tree) end() {
	if t.clock != nil {
		t.clock.report(t.task.Profile)
	}
	t.task = Task{}
}
