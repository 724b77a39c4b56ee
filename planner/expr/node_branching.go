package expr

import (
	"math"

	"github.com/troupe-db/troupe/schema"
)

// branchingNode is CASE or COALESCE: each branch claims some of the rows that remain, and supplies their values.
type branchingNode struct {
	typ       schema.Type
	branches  []branch
	remaining remainingRows
	claims    []claim
	sources   []*schema.Vector
	out       schema.Vector
}

type branch struct {
	// condition picks the branch's rows. Without one, it takes those where value is not NULL, or all if it is the last.
	condition predicate
	value     node
	present   []int32
}

// claim is the rows of the result that one vector supplies.
type claim struct {
	source *schema.Vector
	rows   []int32
	// constant says that all its rows are the same.
	constant bool
}

func newBranching(call *Call, args []node) *branchingNode {
	n := &branchingNode{typ: call.Typ}
	for ; call.Op == OpCase && len(args) > 1; args = args[2:] {
		n.branches = append(n.branches, branch{condition: asPredicate(args[0]), value: args[1]})
	}
	for _, arg := range args {
		n.branches = append(n.branches, branch{value: arg})
	}
	return n
}

func (n *branchingNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	n.remaining.reset(rows, f.batch.Len)
	n.claims = n.claims[:0]
	for i := range n.branches {
		c, err := n.branches[i].claim(f, n.remaining.rows, i == len(n.branches)-1)
		switch {
		case err != nil:
			return nil, err
		case len(c.rows) == len(rows):
			return c.source, nil
		case len(c.rows) == 0:
			continue
		}
		n.claims = append(n.claims, c)
		if len(c.rows) == len(n.remaining.rows) {
			break
		}
		n.remaining.take(c.rows)
	}
	if n.scatter(f.batch.Len) {
		return &n.out, nil
	}
	return &n.out, n.assemble(f.batch.Len, rows)
}

// claim may return remaining itself, but only when it takes every row: a part of them is always in a buffer of its own.
func (b *branch) claim(f *frame, remaining []int32, last bool) (c claim, err error) {
	c.rows, c.constant = remaining, isConstantNode(b.value)
	if b.condition != nil {
		if c.rows, err = b.condition.choose(f, remaining); len(c.rows) == 0 {
			return c, err
		}
	}
	if c.source, err = b.value.eval(f, c.rows); err == nil && b.condition == nil && !last {
		c.rows = withoutNulls(&b.present, c.rows, c.source.Nulls)
	}
	return c, err
}

// scatter copies each claim into place, and reports false if the sources hold their values in different ways.
func (n *branchingNode) scatter(count int) bool {
	out := &n.out
	out.Resize(n.typ, count)
	blank(out)
	for _, c := range n.claims {
		out.Scale = max(out.Scale, c.source.Scale)
	}
	coded := n.typ.Kind.IsBytes() && len(n.claims) <= math.MaxUint8 && every(n.claims, func(c claim) bool { return c.constant })
	if coded {
		out.Spans, out.Codes = out.Spans[:0], append(out.Codes, make([]uint8, count)...)
	}
	for _, c := range n.claims {
		if coded {
			c.encode(out)
		} else if !c.copyValues(out) {
			return false
		}
		for _, row := range first(c.rows, len(c.source.Nulls)) {
			if c.source.Nulls[row] {
				out.SetNull(int(row))
			}
		}
	}
	return true
}

// encode adds a constant string to the dictionary of out, and gives the rows its code.
func (c claim) encode(out *schema.Vector) {
	code := uint8(len(out.Spans))
	out.Spans = append(out.Spans, appendText(out, c.source.Bytes(0)))
	for _, row := range c.rows {
		out.Codes[row] = code
	}
}

func (c claim) copyValues(out *schema.Vector) bool {
	switch kind := out.Type.Kind; {
	case kind.IsBytes():
		for _, row := range c.rows {
			out.Spans[row] = appendText(out, c.source.Bytes(int(row)))
		}
	case kind.IsFloat():
		copyRows(out.Floats, c.source.Floats, c.rows)
	case !c.source.IsPlainInts():
		return false
	case c.source.Scale == out.Scale:
		copyRows(out.Ints, c.source.Ints, c.rows)
	default:
		for _, row := range c.rows {
			var fits bool
			if out.Ints[row], fits = schema.ScaleUp(c.source.Ints[row], out.Scale-c.source.Scale); !fits {
				return false
			}
		}
	}
	return true
}

func copyRows[T any](dst, src []T, rows []int32) {
	for _, row := range rows {
		dst[row] = src[row]
	}
}

// assemble builds the result a value at a time.
func (n *branchingNode) assemble(count int, rows []int32) error {
	n.sources = schema.Sized(n.sources, count)
	for _, c := range n.claims {
		for _, row := range c.rows {
			n.sources[row] = c.source
		}
	}
	return fillRows(&n.out, n.typ, count, rows, func(row int) (schema.Value, error) { return n.sources[row].Value(row), nil })
}
