package exec

import (
	"errors"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

type filter struct {
	*flow.Step
	input         flow.Operator
	condition     *flow.Expression
	emit          []uint32
	out           flow.Consumer
	columns, rows flow.Picker
}

func newFilter(step *flow.Step, input flow.Operator) (*filter, error) {
	plan := step.Plan.GetFilter()
	condition, err := flow.Compile(plan.GetCondition())
	return &filter{Step: step, input: input, condition: condition, emit: plan.GetEmit()}, err
}

func (f *filter) Sift(column uint32, sieve *flow.Sieve) bool {
	return flow.Sift(f.input, f.emit[column], sieve)
}

func (f *filter) Produce(out flow.Consumer) error {
	f.out = out
	f.condition.Bind(f.Env)
	return f.input.Produce(f)
}

func (f *filter) Consume(batch *schema.Batch) error {
	rows, err := f.condition.Select(batch)
	if len(rows) == 0 || err != nil {
		return err
	}
	return f.out.Consume(f.rows.Select(f.columns.Columns(batch, f.emit), rows))
}

// project yields each input row once for each projection: one for a Project, several for an Expand.
type project struct {
	*flow.Step
	input       flow.Operator
	projections []*flow.Projection
	out         flow.Consumer
}

func newProject(step *flow.Step, input flow.Operator, plans ...*messages.Operator_Project) (*project, error) {
	p := &project{Step: step, input: input}
	for _, plan := range plans {
		projection, err := flow.CompileProjection(plan.GetExpressions())
		if err != nil {
			return nil, err
		}
		p.projections = append(p.projections, projection)
	}
	return p, nil
}

func (p *project) Sift(column uint32, sieve *flow.Sieve) bool {
	source, ok := p.projections[0].Source(column)
	return ok && len(p.projections) == 1 && flow.Sift(p.input, source, sieve)
}

func (p *project) Produce(out flow.Consumer) error {
	p.out = out
	for _, projection := range p.projections {
		projection.Bind(p.Env)
	}
	return p.input.Produce(p)
}

func (p *project) Consume(batch *schema.Batch) error {
	for _, projection := range p.projections {
		result, err := projection.Eval(batch)
		if err != nil {
			return err
		}
		if err := p.out.Consume(result); err != nil {
			return err
		}
	}
	return nil
}

type limit struct {
	*flow.Step
	input      flow.Operator
	limits     *flow.Limits
	keepOffset bool
	// reached stops the input. Each limit has its own, so that it passes through the limits below.
	reached error
	out     flow.Consumer
	// first and end bound the rows to keep, counted from the next batch.
	first, end int64
	slicer     flow.Slicer
}

func newLimit(step *flow.Step, input flow.Operator) (*limit, error) {
	plan := step.Plan.GetLimit()
	limits, err := flow.CompileLimits(plan)
	return &limit{Step: step, input: input, limits: limits, keepOffset: plan.GetKeepOffset(), reached: errors.New("limit reached")}, err
}

func (l *limit) Produce(out flow.Consumer) (err error) {
	if l.first, l.end, err = l.limits.Evaluate(l.Env); l.end == 0 || err != nil {
		return err
	}
	if l.out = out; l.keepOffset {
		l.first = 0
	}
	if err := l.input.Produce(l); !errors.Is(err, l.reached) {
		return err
	}
	return nil
}

func (l *limit) Consume(batch *schema.Batch) error {
	rows := int64(batch.Len)
	if first, end := max(l.first, 0), min(l.end, rows); first < end {
		if err := l.out.Consume(l.slicer.Range(batch, int(first), int(end))); err != nil {
			return err
		}
	}
	if l.first, l.end = l.first-rows, l.end-rows; l.end <= 0 {
		return l.reached
	}
	return nil
}

type union []flow.Operator

func (u union) Sift(column uint32, sieve *flow.Sieve) (taken bool) {
	for _, input := range u {
		taken = flow.Sift(input, column, sieve) || taken
	}
	return taken
}

func (u union) Produce(out flow.Consumer) error {
	for _, input := range u {
		if err := input.Produce(out); err != nil {
			return err
		}
	}
	return nil
}
