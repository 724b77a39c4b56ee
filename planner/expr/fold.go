package expr

import "slices"

// Fold computes the parts of e that depend only on literals, and simplifies the logic around them.
// A part that fails is left alone, since no row may ever reach it.
func Fold(e Expr) Expr { return Rewrite(e, foldNode) }

func foldNode(e Expr) Expr {
	call, ok := e.(*Call)
	if !ok {
		return e
	}
	def := library[call.Op]
	switch {
	case def.stability == immutable && every(call.Args, isLiteral):
		if value, err := Evaluate(call, &Env{}); err == nil {
			return &Literal{Value: value.Clone(), Typ: call.Typ}
		}
	case !def.acceptsNull && slices.ContainsFunc(call.Args, IsNullLiteral):
		return Null(call.Typ)
	case call.Op == OpAnd || call.Op == OpOr:
		return connect(call.Op, call.Args)
	case call.Op == OpNot:
		return Not(call.Args[0])
	case call.Op == OpCase:
		return foldCase(call)
	case call.Op == OpCoalesce && isLiteral(call.Args[0]) && !IsNullLiteral(call.Args[0]):
		return call.Args[0]
	}
	return call
}

func isLiteral(e Expr) bool {
	_, ok := e.(*Literal)
	return ok
}

// foldCase drops the branches that are never taken.
func foldCase(call *Call) Expr {
	var kept []Expr
	rest := call.Args
	for ; len(rest) > 1 && !IsBool(rest[0], true); rest = rest[2:] {
		if !isLiteral(rest[0]) {
			kept = append(kept, rest[:2]...)
		}
	}
	otherwise := rest[min(1, len(rest)-1)]
	if len(kept) == 0 {
		return otherwise
	}
	return &Call{Op: OpCase, Args: append(kept, otherwise), Typ: call.Typ}
}
