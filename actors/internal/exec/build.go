package exec

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/group"
	"github.com/troupe-db/troupe/actors/internal/exec/join"
	"github.com/troupe-db/troupe/actors/internal/exec/order"
	"github.com/troupe-db/troupe/actors/internal/exec/scan"
	"github.com/troupe-db/troupe/actors/internal/exec/window"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// builder makes a tree of operators from a stage of a plan.
type builder struct {
	*tree
	catalog *schema.Catalog
	// parallel says that the stage runs on several partitions.
	parallel bool
	// recursions has the Recursion operators above the one being built, by id.
	recursions map[uint32]*recursion
}

func (p *Program) newTree(profiled bool) (*tree, error) {
	b := builder{
		tree: &tree{stage: p.stage}, catalog: p.catalog, recursions: map[uint32]*recursion{},
		parallel: p.stage.GetSite() == messages.Stage_SITE_ALL_PARTITIONS || len(p.stage.GetPicks()) > 1,
	}
	if profiled {
		b.clock = &stopwatch{}
	}
	root, err := b.build(p.stage.GetRoot())
	b.root = flow.Portioned(root)
	return b.tree, err
}

func (b builder) build(plan *messages.Operator) (op flow.Operator, err error) {
	step := flow.NewStep(&b.task, plan)
	if plan.GetRecursion() != nil {
		b.recursions[plan.GetId()] = newRecursion(step)
		defer delete(b.recursions, plan.GetId())
	}
	inputs := make([]flow.Operator, len(plan.GetInputs()))
	for i, input := range plan.GetInputs() {
		if inputs[i], err = b.build(input); err != nil {
			return nil, err
		}
	}
	if op, err = b.operator(step, inputs); err != nil || b.clock == nil {
		return op, err
	}
	return b.clock.time(step, op), nil
}

func (b builder) operator(step *flow.Step, inputs []flow.Operator) (flow.Operator, error) {
	switch kind := step.Plan.GetKind().(type) {
	case *messages.Operator_Scan_:
		return scan.New(step, b.catalog)
	case *messages.Operator_Values_:
		return newValues(step)
	case *messages.Operator_Receive_:
		return &receive{Step: step}, nil
	case *messages.Operator_Filter_:
		return newFilter(step, inputs[0])
	case *messages.Operator_Project_:
		return newProject(step, inputs[0], kind.Project)
	case *messages.Operator_Expand_:
		return newProject(step, inputs[0], kind.Expand.GetProjections()...)
	case *messages.Operator_Join_:
		return join.NewHash(step, inputs[0], inputs[1], b.isReused(step.Plan.GetInputs()[1]))
	case *messages.Operator_LookupJoin_:
		return join.NewLookup(step, inputs[0], b.catalog)
	case *messages.Operator_Aggregate_:
		return b.aggregate(step, inputs[0])
	case *messages.Operator_Sort_:
		return order.NewSort(step, inputs[0], b.parallel)
	case *messages.Operator_Limit_:
		return newLimit(step, inputs[0])
	case *messages.Operator_Window_:
		return window.New(step, inputs[0])
	case *messages.Operator_Union_:
		return union(inputs), nil
	case *messages.Operator_Unnest_:
		return newUnnest(step, inputs[0])
	case *messages.Operator_Recursion_:
		r := b.recursions[step.Plan.GetId()]
		r.seed, r.again = flow.Portioned(inputs[0]), flow.Portioned(inputs[1])
		return r, nil
	case *messages.Operator_WorkTable_:
		return workTable{b.recursions[kind.WorkTable.GetRecursion()]}, nil
	default:
		return nil, schema.Errorf(schema.CodeProtocol, "the plan has an operator that this node does not know")
	}
}

// aggregate lets the groups linger if they are partial and leave the stage, since any run may then send them.
func (b builder) aggregate(step *flow.Step, input flow.Operator) (flow.Operator, error) {
	a, err := group.NewAggregate(step, input)
	if err == nil && step.Plan == b.stage.GetRoot() && step.Plan.GetAggregate().GetPartial() {
		a.Linger()
		b.lingering = a
	}
	return a, err
}

// isReused reports whether an operator runs many times with the same result: on each partition, or in each round of a recursion.
func (b builder) isReused(plan *messages.Operator) bool {
	if len(b.recursions) > 0 {
		return !readsWorkTable(plan)
	}
	return b.parallel && plan.GetSameEverywhere()
}

func readsWorkTable(plan *messages.Operator) bool {
	return plan.GetWorkTable() != nil || slices.ContainsFunc(plan.GetInputs(), readsWorkTable)
}
