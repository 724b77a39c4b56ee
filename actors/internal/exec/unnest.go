package exec

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// unnest repeats each row for the elements of its lists, side by side. The shorter lists end in NULLs.
type unnest struct {
	*flow.Step
	input flow.Operator
	lists *flow.Projection
	out   flow.Consumer

	// readers has what is left of each list in the current row.
	readers []schema.ListReader
	// elements is the new columns of the rows that wait to be pushed, and origins has the input row of each.
	elements         *schema.Batch
	origins          []int32
	repeated, output flow.Picker
}

func newUnnest(step *flow.Step, input flow.Operator) (*unnest, error) {
	plan := step.Plan.GetUnnest().GetLists()
	lists, err := flow.CompileProjection(plan)
	return &unnest{
		Step: step, input: input, lists: lists,
		readers: make([]schema.ListReader, len(plan)), elements: schema.NewBatch(step.Types[len(step.Types)-len(plan):]),
	}, err
}

func (u *unnest) Produce(out flow.Consumer) error {
	u.out = out
	u.lists.Bind(u.Env)
	defer u.discard()
	return u.input.Produce(u)
}

func (u *unnest) Consume(batch *schema.Batch) error {
	lists, err := u.lists.Eval(batch)
	if err != nil {
		return err
	}
	for row := range batch.Len {
		for i, column := range lists.Columns {
			list := column.Value(row)
			if u.readers[i] = list.ListReader(); !list.IsList() && !list.Unwrap().IsNull() {
				return schema.Errorf(schema.CodeTypeMismatch, "%s is not a list", list.Literal())
			}
		}
		if err := u.expand(batch, row); err != nil {
			return err
		}
	}
	return u.flush(batch)
}

func (u *unnest) expand(batch *schema.Batch, row int) error {
	for slices.ContainsFunc(u.readers, schema.ListReader.HasNext) {
		bytes := 0
		for i, column := range u.elements.Columns {
			element := u.readers[i].Next()
			if column.Type.Kind != schema.JSON {
				var err error
				if element, err = schema.Cast(element, column.Type); err != nil {
					return err
				}
			}
			column.Append(element)
			bytes += len(column.Data)
		}
		if u.origins = append(u.origins, int32(row)); len(u.origins) == schema.BatchRows || bytes >= flow.PortionBytes {
			if err := u.flush(batch); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *unnest) flush(batch *schema.Batch) error {
	defer u.discard()
	return u.Push(u.output.Beside(u.repeated.Gather(batch, u.origins), u.elements), u.out)
}

func (u *unnest) discard() {
	u.elements.Reset()
	u.origins = u.origins[:0]
}
