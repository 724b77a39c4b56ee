package window

import (
	"sort"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// columns is some expressions, evaluated for all the buffered rows.
type columns struct {
	window     *Window
	projection *flow.Projection
	values     *schema.Batch
}

func (w *Window) newColumns(plan []*messages.Expr) (*columns, error) {
	projection, err := flow.CompileProjection(plan)
	if err != nil {
		return nil, err
	}
	return &columns{window: w, projection: projection, values: schema.NewBatch(projection.Types())}, nil
}

func (c *columns) prepare() error {
	if len(c.values.Columns) == 0 {
		return nil
	}
	c.projection.Bind(c.window.Env)
	return c.window.eachBatch(func(batch *schema.Batch) error {
		values, err := c.projection.Eval(batch)
		if err == nil {
			c.values.AppendRows(values, nil)
		}
		return err
	})
}

func (c *columns) bytes() int { return flow.Size(c.values) }

func (c *columns) reset() { c.values = flow.Recycled(c.values) }

// frame finds the rows that each row's call sees.
type frame struct {
	// columns holds the offsets of the bounds that have one.
	*columns
	unit       messages.Operator_Frame_Unit
	start, end bound
}

type bound struct {
	kind   messages.Operator_FrameBound_Kind
	offset int // the place of its offset among the frame's columns
	// past is 1 for an end, which lies just past the rows that it names, and 0 for a start.
	past int
}

func (w *Window) newFrame(plan *messages.Operator_Frame) (f *frame, err error) {
	var offsets []*messages.Expr
	read := func(plan *messages.Operator_FrameBound, past int) bound {
		if plan.GetOffset() != nil {
			offsets = append(offsets, plan.GetOffset())
		}
		return bound{kind: plan.GetKind(), offset: len(offsets) - 1, past: past}
	}
	f = &frame{unit: plan.GetUnit(), start: read(plan.GetStart(), 0), end: read(plan.GetEnd(), 1)}
	f.columns, err = w.newColumns(offsets)
	return f, err
}

// around returns the frame of a row. It is empty unless start is less than end.
func (f *frame) around(at *position) (start, end int, err error) {
	if start, err = f.locate(f.start, at); err != nil {
		return 0, 0, err
	}
	end, err = f.locate(f.end, at)
	return start, end, err
}

func (f *frame) locate(b bound, at *position) (row int, err error) {
	steps := 0
	switch {
	case b.isUnbounded():
		return [...]int{at.first, at.end}[b.past], nil
	case b.kind == messages.Operator_FrameBound_KIND_CURRENT_ROW:
	case f.unit == messages.Operator_Frame_UNIT_RANGE:
		return f.search(b, at)
	default:
		offset := f.values.Columns[b.offset].Value(at.row)
		if offset.IsNull() || offset.Int() < 0 {
			return 0, errOffset()
		}
		steps = b.sign() * int(min(offset.Int(), int64(at.end)))
	}
	if f.unit == messages.Operator_Frame_UNIT_ROWS {
		return min(max(at.row+steps+b.past, at.first), at.end), nil
	}
	return int(f.window.groups[min(max(at.group+steps+b.past, at.firstGroup), at.endGroup)]), nil
}

// search finds a RANGE bound, whose column holds the order key's value there.
func (f *frame) search(b bound, at *position) (int, error) {
	key, targets := f.window.order[0], f.values.Columns[b.offset]
	keys := f.window.rows.Columns[key.Column]
	if targets.IsNull(at.row) != keys.IsNull(at.row) || key.Compare(targets, at.row, keys, at.row)*b.sign() < 0 {
		return 0, errOffset()
	}
	return at.first + sort.Search(at.end-at.first, func(i int) bool {
		return key.Compare(keys, at.first+i, targets, at.row) >= b.past
	}), nil
}

func (b bound) sign() int {
	if b.kind == messages.Operator_FrameBound_KIND_PRECEDING {
		return -1
	}
	return 1
}

func errOffset() error {
	return schema.Errorf(schema.CodeBadArgument, "the offset of a window frame must not be NULL or negative")
}

// leaves returns the first rows of the longest stretches that no frame cuts, and then the number of rows. Nil means each row.
func (f *frame) leaves() []int32 {
	switch {
	case f.start.isUnbounded() && f.end.isUnbounded():
		return f.window.partitions
	case f.unit == messages.Operator_Frame_UNIT_ROWS:
		return nil
	default:
		return f.window.groups
	}
}

func (b bound) isUnbounded() bool { return b.kind == messages.Operator_FrameBound_KIND_UNBOUNDED }
