package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// A kernel computes a call for the given rows, in none of which an argument is NULL, or for all rows if that is faster.
// It finds out sized and without NULLs. It never fails: it gives up on anything unusual, such as an overflow or a huge
// decimal, and the function's compute then takes the batch a row at a time.
type kernel func(n *callNode, out *schema.Vector, rows []int32) (done bool)

// A matcher is the kernel of a condition. It fills chosen, which has room for all the rows, with those that match.
type matcher func(n *callNode, rows, chosen []int32) (matching []int32, done bool)

// callNode evaluates all its arguments and then its function.
type callNode struct {
	in       *invocation
	args     []node
	operands []*schema.Vector
	nulls    []bool // The rows in which some operand is NULL. Optional.
	present  []int32
	scratch  [2][]int64
	out      schema.Vector
	// varying is the one argument that is not constant, if the result depends on nothing else; otherwise it is -1.
	varying int
	samples schema.Vector
	places  []int32
}

func newCallNode(call *Call, args []node) *callNode {
	n := &callNode{in: newInvocation(call), args: args, operands: make([]*schema.Vector, len(args))}
	n.varying = slices.IndexFunc(args, func(arg node) bool { return !isConstantNode(arg) })
	if n.in.def.stability != immutable || !every(args[n.varying+1:], isConstantNode) {
		n.varying = -1
	}
	return n
}

// constant returns the value of argument i if it is the same in every row.
func (n *callNode) constant(i int) (schema.Value, bool) {
	if c, ok := n.args[i].(*constantNode); ok {
		return c.value, true
	}
	return schema.Value{}, false
}

// evalOperands returns the rows that are left to compute once those that a NULL decides are taken out.
func (n *callNode) evalOperands(f *frame, rows []int32) (present []int32, err error) {
	n.in.env, n.nulls = f.env, n.nulls[:0]
	for i, arg := range n.args {
		if n.operands[i], err = arg.eval(f, rows); err != nil {
			return nil, err
		}
		if !n.in.def.acceptsNull {
			n.nulls = mergeNulls(n.nulls, n.operands[i].Nulls)
		}
	}
	return withoutNulls(&n.present, rows, n.nulls), nil
}

func (n *callNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	present, err := n.evalOperands(f, rows)
	if err != nil {
		return nil, err
	}
	if n.isCoded(present) {
		return &n.out, n.computeCoded(present)
	}
	if kernel := n.in.def.kernel; kernel != nil && len(present) > 0 {
		n.out.Resize(n.in.Typ, f.batch.Len)
		if len(present) < f.batch.Len {
			blank(&n.out)
		}
		if kernel(n, &n.out, present) {
			n.out.Nulls = append(n.out.Nulls[:0], n.nulls...)
			return &n.out, nil
		}
	}
	return &n.out, fillRows(&n.out, n.in.Typ, f.batch.Len, present, n.computeRow)
}

func (n *callNode) computeRow(row int) (schema.Value, error) {
	for i, operand := range n.operands {
		n.in.args[i] = operand.Value(row)
	}
	return n.in.invoke()
}

// setNull lets a kernel make one row of its result NULL.
func (n *callNode) setNull(row int32) {
	n.nulls = append(n.nulls, make([]bool, n.out.Len-len(n.nulls))...)
	n.nulls[row] = true
}

// blank zeroes a vector, so that the rows that nothing writes are safe to read.
func blank(v *schema.Vector) {
	clear(v.Ints)
	clear(v.Floats)
	clear(v.Spans)
}

// matchNode is a call of a function that has a matcher.
type matchNode struct {
	*callNode
	chosen []int32
}

func (n *matchNode) choose(f *frame, rows []int32) ([]int32, error) {
	present, err := n.evalOperands(f, rows)
	if err != nil || len(present) == 0 {
		return noRows, err
	}
	n.chosen = schema.Sized(n.chosen, len(present))
	if matching, done := n.in.def.matcher(n.callNode, present, n.chosen); done {
		return matching, nil
	}
	matching := keepIf(present, n.chosen, func(row int32) bool {
		var holds schema.Value
		if err == nil {
			holds, err = n.computeRow(int(row))
		}
		return holds.Bool()
	})
	return matching, err
}

func (n *matchNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	matching, err := n.choose(f, rows)
	if err != nil {
		return nil, err
	}
	setTruths(&n.out, f.batch.Len, matching, n.nulls)
	return &n.out, nil
}
