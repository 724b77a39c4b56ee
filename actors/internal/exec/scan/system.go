package scan

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// systemScan reads a view of schema SYS, whose few rows the host supplies.
type systemScan struct {
	flow.Appender
	filters []expr.Expr
}

func newSystemScan(step *flow.Step) (*systemScan, error) {
	filters, err := expr.FromProtos(step.Plan.GetScan().GetFilters())
	return &systemScan{Appender: flow.NewAppender(step), filters: filters}, err
}

func (s *systemScan) Produce(out flow.Consumer) error {
	plan := s.Plan.GetScan()
	table, rows, err := s.Host.SystemView(plan.GetSystemView())
	if err != nil {
		return err
	}
	var read schema.Row
	emitted := make(schema.Row, len(plan.GetEmit()))
	for _, row := range rows {
		read = project(table, plan.GetColumns(), row, read)
		switch passed, err := passes(s.filters, s.Env, read); {
		case err != nil:
			return err
		case !passed:
			continue
		}
		for i, column := range plan.GetEmit() {
			emitted[i] = read[column]
		}
		if err := s.Add(emitted, out); err != nil {
			return err
		}
	}
	return s.Flush(out)
}
