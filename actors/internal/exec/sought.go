package exec

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/scan"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
)

// Sought returns index keys without which a partition would yield nothing, and so need not run the stage; or nil.
func (p *Program) Sought(env *expr.Env) (_ *store.Sought, err error) {
	defer recoverAs(&err)
	plan := loneScan(p.stage.GetRoot())
	if plan.GetScan().GetAccess() != messages.Operator_Scan_ACCESS_INDEX {
		return nil, nil
	}
	seeker, _ := p.seekers.Get().(flow.Operator)
	if seeker == nil {
		if seeker, err = scan.New(flow.NewStep(nil, plan), p.catalog); err != nil {
			return nil, err
		}
	}
	defer p.seekers.Put(seeker)
	return seeker.(*scan.Scan).Sought(env), nil
}

// loneScan finds the scan without whose rows an operator yields none, or nil.
func loneScan(plan *messages.Operator) *messages.Operator {
	switch kind := plan.GetKind().(type) {
	case *messages.Operator_Scan_:
		return plan
	case *messages.Operator_Filter_, *messages.Operator_Project_, *messages.Operator_Sort_, *messages.Operator_Limit_,
		*messages.Operator_LookupJoin_:
		return loneScan(plan.GetInputs()[0])
	case *messages.Operator_Aggregate_:
		if len(kind.Aggregate.GetKeys()) > 0 {
			return loneScan(plan.GetInputs()[0])
		}
	}
	return nil
}
