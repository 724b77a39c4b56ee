package flow

import (
	"github.com/troupe-db/troupe/actors/internal/exec/memory"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Step is an operator's place in a plan and in the current run.
type Step struct {
	// Task is the same for all the steps of a tree, and is filled in anew for each run.
	*Task
	Plan *messages.Operator
	// Types are those of the operator's output.
	Types []schema.Type

	account                 memory.Account
	spilled, moved, scanned int64
}

// NewStep places an operator of a plan in the tree that runs task.
func NewStep(task *Task, plan *messages.Operator) *Step {
	return &Step{Task: task, Plan: plan, Types: TypesOf(plan)}
}

// TypesOf lists the types of an operator's output.
func TypesOf(plan *messages.Operator) []schema.Type {
	types := make([]schema.Type, len(plan.GetTypes()))
	for i, t := range plan.GetTypes() {
		types[i] = t.Type()
	}
	return types
}

// InputTypes lists the types of one of the operator's inputs.
func (s *Step) InputTypes(input int) []schema.Type { return TypesOf(s.Plan.GetInputs()[input]) }

// Hold reports whether the operator may keep that many bytes in all; if not, it must spill.
func (s *Step) Hold(bytes int) bool { return s.account.Hold(&s.Query.budget, bytes) }

// Require is Hold for something that cannot spill, which the error names.
func (s *Step) Require(bytes int, what string) error {
	return s.account.Require(&s.Query.budget, bytes, what)
}

// CanSpare reports whether the operator may keep that many bytes while those below it run again.
func (s *Step) CanSpare(bytes int) bool { return s.Query.budget.IsLittle(int64(bytes)) }

// Release gives back the operator's memory.
func (s *Step) Release() { s.account.Release() }

// Bequeath leaves what the operator holds charged to the query until that ends.
func (s *Step) Bequeath() { s.account.Abandon() }

// NewSpool returns a spool for the operator's own use.
func (s *Step) NewSpool() *spill.Spool {
	return spill.NewSpool(&s.Query.budget, &s.Query.file, &s.spilled)
}

// Scanned counts rows that the operator examined in a table.
func (s *Step) Scanned(rows int) {
	s.scanned += int64(rows)
	s.Query.scanned.Add(int64(rows))
}

// Moved counts bytes that reached the operator from another stage.
func (s *Step) Moved(bytes int) { s.moved += int64(bytes) }

// TakeFigures is what the step has counted since the last call.
func (s *Step) TakeFigures() *messages.OperatorProfile {
	defer func() { s.spilled, s.moved, s.scanned = 0, 0, 0 }()
	return &messages.OperatorProfile{
		Operator: s.Plan.GetId(), MemoryBytes: uint64(s.account.Peak()),
		SpilledBytes: uint64(s.spilled), MovedBytes: uint64(s.moved), ScannedRows: uint64(s.scanned),
	}
}

// Push hands a batch to a consumer, unless it is empty, and then passes a checkpoint.
// Operators call it for the batches that they originate.
func (s *Step) Push(batch *schema.Batch, out Consumer) error {
	if batch.Len > 0 {
		if err := out.Consume(batch); err != nil {
			return err
		}
	}
	return s.Host.Checkpoint()
}

// Drain pushes all the batches of a source.
func (s *Step) Drain(source Source, out Consumer) error {
	for {
		batch, err := source.Next()
		if batch == nil || err != nil {
			return err
		}
		if err := s.Push(batch, out); err != nil {
			return err
		}
	}
}

// Replay makes a spool an operator.
func (s *Step) Replay(spool *spill.Spool) Operator { return replay{s, spool} }

type replay struct {
	step  *Step
	spool *spill.Spool
}

func (r replay) Produce(out Consumer) error { return r.step.Drain(r.spool.Reader(), out) }
