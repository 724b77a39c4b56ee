package exec

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

type values struct {
	flow.Appender
	rows [][]flow.Constant
	row  schema.Row
}

func newValues(step *flow.Step) (*values, error) {
	v := &values{Appender: flow.NewAppender(step), row: make(schema.Row, len(step.Types))}
	for _, plan := range step.Plan.GetValues().GetRows() {
		row, err := flow.CompileConstants(plan.GetExpressions())
		if err != nil {
			return nil, err
		}
		v.rows = append(v.rows, row)
	}
	return v, nil
}

func (v *values) Produce(out flow.Consumer) (err error) {
	for _, constants := range v.rows {
		for i, constant := range constants {
			if v.row[i], err = constant.Value(v.Env); err != nil {
				return err
			}
		}
		if err := v.Add(v.row, out); err != nil {
			return err
		}
	}
	return v.Flush(out)
}

type receive struct {
	*flow.Step
	out    flow.Consumer
	packed []byte
}

func (r *receive) Produce(out flow.Consumer) error {
	if r.Profile != nil {
		r.out, out = out, r
	}
	return r.Drain(r.Host.Input(int(r.Plan.GetReceive().GetStage())), out)
}

// Consume measures a batch as it would cross the network.
func (r *receive) Consume(batch *schema.Batch) error {
	r.packed = batch.Pack(r.packed[:0])
	r.Moved(len(r.packed))
	return r.out.Consume(batch)
}
