package window

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// positional is a function of a row's position, as opposed to an aggregate.
type positional struct {
	args    *columns
	frame   *frame
	compute func(*positional, *position) (schema.Value, error)
}

func (w *Window) newFunction(plan *messages.Operator_WindowCall, result schema.Type) (function, error) {
	frame, err := w.newFrame(plan.GetFrame())
	if err != nil {
		return nil, err
	}
	compute := map[expr.AggregateFunc]func(*positional, *position) (schema.Value, error){
		expr.RowNumber:   (*positional).rowNumber,
		expr.Rank:        (*positional).rank,
		expr.DenseRank:   (*positional).denseRank,
		expr.PercentRank: (*positional).percentRank,
		expr.CumeDist:    (*positional).cumeDist,
		expr.Ntile:       (*positional).ntile,
		expr.Lag:         func(p *positional, at *position) (schema.Value, error) { return p.neighbour(at, -1) },
		expr.Lead:        func(p *positional, at *position) (schema.Value, error) { return p.neighbour(at, 1) },
		expr.FirstValue:  func(p *positional, at *position) (schema.Value, error) { return p.inFrame(at, 1) },
		expr.LastValue:   (*positional).lastValue,
		expr.NthValue:    (*positional).nthValue,
	}[expr.AggregateFunc(plan.GetCall().GetFunction())]
	if compute == nil {
		return newSliding(frame, plan.GetCall(), result)
	}
	args, err := w.newColumns(plan.GetCall().GetArguments())
	return &positional{args: args, frame: frame, compute: compute}, err
}

func (p *positional) prepare() error {
	if err := p.args.prepare(); err != nil {
		return err
	}
	return p.frame.prepare()
}

func (p *positional) value(at *position) (schema.Value, error) { return p.compute(p, at) }

func (p *positional) bytes() int { return p.args.bytes() + p.frame.bytes() }

func (p *positional) reset() {
	p.args.reset()
	p.frame.reset()
}

// arg is an argument's value in a row, or otherwise if the call has too few.
func (p *positional) arg(i, row int, otherwise schema.Value) schema.Value {
	if i >= len(p.args.values.Columns) {
		return otherwise
	}
	return p.args.values.Columns[i].Value(row)
}

// before counts the rows of the partition that come before a group of peers.
func (p *positional) before(group int, at *position) int {
	return int(p.args.window.groups[group]) - at.first
}

func (p *positional) rowNumber(at *position) (schema.Value, error) { return ordinal(at.row - at.first) }

func (p *positional) rank(at *position) (schema.Value, error) { return ordinal(p.before(at.group, at)) }

func (p *positional) denseRank(at *position) (schema.Value, error) {
	return ordinal(at.group - at.firstGroup)
}

func (p *positional) percentRank(at *position) (schema.Value, error) {
	return schema.FloatValue(float64(p.before(at.group, at)) / float64(max(at.end-at.first-1, 1))), nil
}

func (p *positional) cumeDist(at *position) (schema.Value, error) {
	return schema.FloatValue(float64(p.before(at.group+1, at)) / float64(at.end-at.first)), nil
}

// ntile makes the first tiles one row larger where the rows do not divide evenly.
func (p *positional) ntile(at *position) (schema.Value, error) {
	count, err := p.positive(0, at, "NTILE")
	if count == 0 {
		return schema.Value{}, err
	}
	rows, row := at.end-at.first, at.row-at.first
	size, larger := rows/count, rows%count
	if row < larger*(size+1) {
		return ordinal(row / (size + 1))
	}
	return ordinal((row - larger) / size)
}

func (p *positional) neighbour(at *position, direction int) (schema.Value, error) {
	distance := p.arg(1, at.row, schema.IntValue(1))
	if distance.IsNull() {
		return schema.Value{}, nil
	}
	steps := int(min(max(distance.Int(), int64(-at.end)), int64(at.end)))
	if row := at.row + direction*steps; at.first <= row && row < at.end {
		return p.arg(0, row, schema.Value{}), nil
	}
	return p.arg(2, at.row, schema.Value{}), nil
}

func (p *positional) inFrame(at *position, nth int) (schema.Value, error) {
	start, end, err := p.frame.around(at)
	if nth > end-start || err != nil {
		return schema.Value{}, err
	}
	return p.arg(0, start+nth-1, schema.Value{}), nil
}

func (p *positional) lastValue(at *position) (schema.Value, error) {
	start, end, err := p.frame.around(at)
	if start >= end || err != nil {
		return schema.Value{}, err
	}
	return p.arg(0, end-1, schema.Value{}), nil
}

func (p *positional) nthValue(at *position) (schema.Value, error) {
	nth, err := p.positive(1, at, "NTH_VALUE")
	if nth == 0 {
		return schema.Value{}, err
	}
	return p.inFrame(at, nth)
}

// positive reads an argument that counts from 1. It returns 0 for NULL.
func (p *positional) positive(arg int, at *position, name string) (int, error) {
	switch n := p.arg(arg, at.row, schema.Value{}); {
	case n.IsNull():
		return 0, nil
	case n.Int() < 1:
		return 0, schema.Errorf(schema.CodeBadArgument, "%s counts from 1, but is given %d", name, n.Int())
	default:
		return int(n.Int()), nil
	}
}

func ordinal(index int) (schema.Value, error) { return schema.IntValue(int64(index + 1)), nil }
