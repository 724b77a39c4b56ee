package expr

import "github.com/troupe-db/troupe/schema"

// truthNode makes a predicate of any BOOLEAN node.
type truthNode struct {
	node
	present, chosen []int32
}

func asPredicate(n node) predicate {
	if p, ok := n.(predicate); ok {
		return p
	}
	return &truthNode{node: n}
}

func (n *truthNode) choose(f *frame, rows []int32) ([]int32, error) {
	v, err := n.eval(f, rows)
	if err != nil {
		return nil, err
	}
	n.chosen = schema.Sized(n.chosen, len(rows))
	truths := v.Ints
	return keepIf(withoutNulls(&n.present, rows, v.Nulls), n.chosen, func(row int32) bool { return truths[row] != 0 }), nil
}

// connectiveNode is AND or OR. Each term sees only the rows that those before it left undecided.
type connectiveNode struct {
	terms     []predicate
	decisive  int64 // The truth value that settles a row: 0 for AND, 1 for OR.
	undecided remainingRows
	chosen    []int32
	out       schema.Vector
}

func newConnective(op Op, args []node) *connectiveNode {
	n := &connectiveNode{decisive: int64(oneIf(op == OpOr))}
	for _, arg := range args {
		n.terms = append(n.terms, asPredicate(arg))
	}
	return n
}

func (n *connectiveNode) choose(f *frame, rows []int32) (_ []int32, err error) {
	if n.decisive == 1 {
		return n.chooseAny(f, rows)
	}
	for _, term := range n.terms {
		if rows, err = term.choose(f, rows); len(rows) == 0 {
			break
		}
	}
	return rows, err
}

func (n *connectiveNode) chooseAny(f *frame, rows []int32) ([]int32, error) {
	n.undecided.reset(rows, f.batch.Len)
	for _, term := range n.terms {
		matching, err := term.choose(f, n.undecided.rows)
		if err != nil {
			return nil, err
		}
		if n.undecided.take(matching); len(n.undecided.rows) == 0 {
			return rows, nil
		}
	}
	n.chosen = schema.Sized(n.chosen, len(rows))
	taken := n.undecided.taken
	return keepIf(rows, n.chosen, func(row int32) bool { return taken[row] }), nil
}

func (n *connectiveNode) eval(f *frame, rows []int32) (*schema.Vector, error) {
	setTruths(&n.out, f.batch.Len, nil, nil)
	n.chosen = schema.Sized(n.chosen, len(rows))
	for _, term := range n.terms {
		v, err := term.eval(f, rows)
		if err != nil {
			return nil, err
		}
		if rows = n.absorb(v, rows); len(rows) == 0 {
			break
		}
	}
	return &n.out, nil
}

// absorb folds one term's values into the result, and returns the rows that are still undecided.
func (n *connectiveNode) absorb(term *schema.Vector, rows []int32) []int32 {
	out := &n.out
	return keepIf(rows, n.chosen, func(row int32) bool {
		if term.IsNull(int(row)) {
			out.SetNull(int(row))
			return true
		}
		out.Ints[row] = term.Ints[row]
		undecided := term.Ints[row] != n.decisive
		if out.HasNulls() {
			out.Nulls[row] = out.Nulls[row] && undecided
		}
		return undecided
	})
}

func matchFalse(n *callNode, rows, chosen []int32) ([]int32, bool) {
	truths := n.operands[0].Ints
	return keepIf(rows, chosen, func(row int32) bool { return truths[row] == 0 }), true
}

func matchNull(n *callNode, rows, chosen []int32) ([]int32, bool) {
	nulls := n.operands[0].Nulls
	if len(nulls) == 0 {
		return noRows, n.operands[0].Type.Kind != schema.Null
	}
	return keepIf(rows, chosen, func(row int32) bool { return nulls[row] }), true
}
