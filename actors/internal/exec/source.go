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

type unnest struct {
	flow.Appender
	input    flow.Operator
	lists    *flow.Projection
	out      flow.Consumer
	elements []schema.Row
	row      schema.Row
}

func newUnnest(step *flow.Step, input flow.Operator) (*unnest, error) {
	plan := step.Plan.GetUnnest().GetLists()
	lists, err := flow.CompileProjection(plan)
	return &unnest{Appender: flow.NewAppender(step), input: input, lists: lists, elements: make([]schema.Row, len(plan))}, err
}

func (u *unnest) Produce(out flow.Consumer) error {
	u.out = out
	u.lists.Bind(u.Env)
	defer u.Discard()
	if err := u.input.Produce(u); err != nil {
		return err
	}
	return u.Flush(out)
}

func (u *unnest) Consume(batch *schema.Batch) error {
	lists, err := u.lists.Eval(batch)
	if err != nil {
		return err
	}
	for row := range batch.Len {
		longest, err := u.split(lists, row)
		if err != nil {
			return err
		}
		for i := range longest {
			u.row = batch.Row(row, u.row)
			for _, elements := range u.elements {
				if u.row = append(u.row, schema.Value{}); i < len(elements) {
					u.row[len(u.row)-1] = elements[i]
				}
			}
			if err := u.Add(u.row, u.out); err != nil {
				return err
			}
		}
	}
	return nil
}

// split reads the elements of each list in a row.
func (u *unnest) split(lists *schema.Batch, row int) (longest int, err error) {
	for i, column := range lists.Columns {
		u.elements[i] = u.elements[i][:0]
		switch list := column.Value(row); {
		case list.IsList():
			asDocuments := u.Types[len(u.Types)-len(u.elements)+i].Kind == schema.JSON
			for element := range list.Elements() {
				if asDocuments && !element.IsNull() {
					element = schema.Document(element) // A cast would parse a string.
				}
				u.elements[i] = append(u.elements[i], element)
			}
		case !list.Unwrap().IsNull():
			return 0, schema.Errorf(schema.CodeTypeMismatch, "%s is not a list", list.Literal())
		}
		longest = max(longest, len(u.elements[i]))
	}
	return longest, nil
}
