package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Children returns a call's arguments or a subquery's operands. Callers must not change them.
func Children(e Expr) []Expr {
	switch e := e.(type) {
	case *Call:
		return e.Args
	case *Subquery:
		return e.Operands
	default:
		return nil
	}
}

// MapChildren returns e with each child replaced by one of the same type, or e itself if none changed.
func MapChildren(e Expr, replace func(Expr) Expr) Expr {
	var changed []Expr
	children := Children(e)
	for i, child := range children {
		if replaced := replace(child); replaced != child {
			if changed == nil {
				changed = slices.Clone(children)
			}
			changed[i] = replaced
		}
	}
	if changed == nil {
		return e
	}
	if call, ok := e.(*Call); ok {
		return &Call{Op: call.Op, Args: changed, Typ: call.Typ}
	}
	subquery := *e.(*Subquery)
	subquery.Operands = changed
	return &subquery
}

// Walk visits e, which may be nil, and then the children of each node for which visit returns true.
func Walk(e Expr, visit func(Expr) bool) {
	if e != nil && visit(e) {
		for _, child := range Children(e) {
			Walk(child, visit)
		}
	}
}

// Rewrite replaces each node of e, children first, by one of the same type. Nil gives nil.
func Rewrite(e Expr, replace func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return replace(MapChildren(e, func(child Expr) Expr { return Rewrite(child, replace) }))
}

// Contains reports whether some node of e matches.
func Contains(e Expr, matches func(Expr) bool) (found bool) {
	Walk(e, func(node Expr) bool {
		found = found || matches(node)
		return !found
	})
	return found
}

// Columns lists the columns that e reads, each once. It does not look into the plans of subqueries.
func Columns(e Expr) (columns []*Column) {
	Walk(e, func(node Expr) bool {
		if c, ok := node.(*Column); ok && !slices.ContainsFunc(columns, func(seen *Column) bool { return seen.ID == c.ID }) {
			columns = append(columns, c)
		}
		return true
	})
	return columns
}

// Equal reports whether two trees are the same. A subquery equals only itself.
func Equal(a, b Expr) bool {
	switch a := a.(type) {
	case *Column:
		b, ok := b.(*Column)
		return ok && a.ID == b.ID
	case *Parameter:
		b, ok := b.(*Parameter)
		return ok && *a == *b
	case *Literal:
		b, ok := b.(*Literal)
		return ok && a.Typ == b.Typ && schema.Equal(a.Value, b.Value)
	case *Call:
		b, ok := b.(*Call)
		return ok && (a == b || a.Op == b.Op && a.Typ == b.Typ && slices.EqualFunc(a.Args, b.Args, Equal))
	default:
		return a == b
	}
}

// AsCall returns e if it is a call of op.
func AsCall(e Expr, op Op) (*Call, bool) {
	if call, ok := e.(*Call); ok && call.Op == op {
		return call, true
	}
	return nil, false
}

// Conjuncts splits a condition at its ANDs. Nil and TRUE have none.
func Conjuncts(e Expr) []Expr { return appendTerms(nil, OpAnd, e) }

func appendTerms(terms []Expr, op Op, e Expr) []Expr {
	if call, ok := AsCall(e, op); ok {
		for _, arg := range call.Args {
			terms = appendTerms(terms, op, arg)
		}
		return terms
	}
	if e == nil || IsBool(e, op == OpAnd) {
		return terms
	}
	return append(terms, e)
}
