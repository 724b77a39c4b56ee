package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// IsBool reports whether e is the literal TRUE or FALSE, as given.
func IsBool(e Expr, truth bool) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Value == schema.BoolValue(truth)
}

// IsNullLiteral reports whether e is a literal NULL.
func IsNullLiteral(e Expr) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Value.IsNull()
}

// IsConstant reports whether e has one value throughout a run of its statement. It may read parameters.
func IsConstant(e Expr) bool {
	return !Contains(e, func(node Expr) bool {
		switch node := node.(type) {
		case *Column, *Subquery:
			return true
		default:
			return isVolatileCall(node)
		}
	})
}

// Volatile reports whether e may differ each time it is evaluated, so that it must not be copied or moved.
func Volatile(e Expr) bool { return Contains(e, isVolatileCall) }

// IsPure reports whether e depends on nothing but the columns that it reads, on every node and at any time.
func IsPure(e Expr) bool {
	return !Contains(e, func(node Expr) bool {
		switch node := node.(type) {
		case *Parameter, *Subquery:
			return true
		case *Call:
			return library[node.Op].stability != immutable
		default:
			return false
		}
	})
}

func isVolatileCall(e Expr) bool {
	call, ok := e.(*Call)
	return ok && library[call.Op].stability == perRow
}

// CanFail reports whether e may raise an error for some row, so that it must not see rows that a filter would remove.
func CanFail(e Expr) bool {
	return Contains(e, func(node Expr) bool {
		switch node := node.(type) {
		case *Subquery:
			return true
		case *Call:
			return !node.neverFails()
		default:
			return false
		}
	})
}

// neverFails judges the call itself. One that fails for all rows or none counts as safe: its fault is the statement's.
func (c *Call) neverFails() bool {
	switch {
	case library[c.Op].total:
		return true
	case c.Op == OpLike || c.Op == OpInList:
		return every(c.Args[1:], IsConstant)
	case c.Op == OpCast || c.Op == OpAssign:
		if from := c.Args[0].Type(); c.Typ.Holds(from) || c.Typ == schema.TypeOf(schema.Varchar) ||
			c.Typ.Kind == schema.Double && from.Kind.IsInteger() {
			return true
		}
	}
	return every(c.Args, IsConstant)
}

// RejectsNull reports whether a condition is sure not to be true when the columns that isNull picks are all NULL.
func RejectsNull(condition Expr, isNull func(ColumnID) bool) bool {
	rejects := func(e Expr) bool { return RejectsNull(e, isNull) }
	if call, ok := condition.(*Call); ok {
		switch call.Op {
		case OpAnd:
			return slices.ContainsFunc(call.Args, rejects)
		case OpOr:
			return every(call.Args, rejects)
		case OpInList:
			return PropagatesNull(call.Args[0], isNull)
		case OpNot:
			if test, ok := AsCall(call.Args[0], OpIsNull); ok {
				return PropagatesNull(test.Args[0], isNull)
			}
		}
	}
	return IsBool(condition, false) || PropagatesNull(condition, isNull)
}

// PropagatesNull reports whether e is sure to be NULL when the columns that isNull picks are all NULL.
func PropagatesNull(e Expr, isNull func(ColumnID) bool) bool {
	propagates := func(arg Expr) bool { return PropagatesNull(arg, isNull) }
	switch e := e.(type) {
	case *Column:
		return isNull(e.ID)
	case *Call:
		switch e.Op {
		case OpIn:
			return propagates(e.Args[0])
		case OpAnd, OpOr, OpCoalesce:
			return every(e.Args, propagates)
		default:
			return !library[e.Op].acceptsNull && slices.ContainsFunc(e.Args, propagates)
		}
	default:
		return IsNullLiteral(e)
	}
}

func every[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
