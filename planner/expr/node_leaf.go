package expr

import "github.com/troupe-db/troupe/schema"

// columnNode reads the column at a position.
type columnNode int

func (n columnNode) eval(f *frame, _ []int32) (*schema.Vector, error) { return f.batch.Columns[n], nil }

// constantNode computes its value once a run, and repeats it in a vector that lasts from batch to batch.
type constantNode struct {
	expr     Expr
	binding  uint64
	value    schema.Value
	repeated schema.Vector
	view     schema.Vector
}

func isConstantNode(n node) bool {
	_, ok := n.(*constantNode)
	return ok
}

func (n *constantNode) eval(f *frame, _ []int32) (*schema.Vector, error) {
	if n.binding != f.binding {
		value, err := Evaluate(n.expr, f.env)
		if err != nil {
			return nil, err
		}
		n.binding, n.value, n.repeated.Len = f.binding, value, 0
	}
	count := f.batch.Len
	if n.repeated.Len < count {
		n.repeated.Fill(n.expr.Type(), n.value, count)
	}
	if n.repeated.Len == count {
		return &n.repeated, nil
	}
	n.view = n.repeated
	v := &n.view
	v.Len, v.Nulls, v.Ints, v.Highs = count, first(v.Nulls, count), first(v.Ints, count), first(v.Highs, count)
	v.Huge, v.Nanos, v.Floats, v.Spans = first(v.Huge, count), first(v.Nanos, count), first(v.Floats, count), first(v.Spans, count)
	return v, nil
}

// first shortens a slice to n elements, and leaves an absent one absent.
func first[T any](s []T, n int) []T { return s[:min(n, len(s))] }

// interpretedNode evaluates a whole expression a row at a time.
type interpretedNode struct {
	expr Expr
	row  schema.Row
	out  schema.Vector
}

func (n *interpretedNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	n.row = schema.Sized(n.row, len(f.batch.Columns))
	columns := Columns(n.expr) // The batch's other vectors may not have been filled.
	return &n.out, fillRows(&n.out, n.expr.Type(), f.batch.Len, rows, func(row int) (schema.Value, error) {
		for _, column := range columns {
			n.row[column.ID] = f.batch.Columns[column.ID].Value(row)
		}
		return EvaluateRow(n.expr, f.env, n.row)
	})
}

// fillRows makes out a vector of count rows, of which the given ones are computed and the rest are NULL.
func fillRows(out *schema.Vector, t schema.Type, count int, rows []int32, compute func(row int) (schema.Value, error)) error {
	out.Reset(t)
	for _, row := range rows {
		for out.Len < int(row) {
			out.AppendNull()
		}
		if err := appendComputed(out, int(row), compute); err != nil {
			return err
		}
	}
	for out.Len < count {
		out.AppendNull()
	}
	return nil
}

func appendComputed(out *schema.Vector, row int, compute func(row int) (schema.Value, error)) error {
	value, err := compute(row)
	if err != nil {
		return err
	}
	if out.Append(value); len(out.Data) > schema.MaxComputedBytes {
		return schema.Errorf(schema.CodeLimit, "an expression's results for one batch of rows exceed the limit of %d bytes", schema.MaxComputedBytes)
	}
	return nil
}
