package oql

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// compare binds a comparison. Unless it must be exact, it is only sure to be TRUE where OQL's is, and nowhere else.
func (b *binder) compare(op expr.Op, left, right value, exact bool) expr.Expr {
	isEquality := op == expr.OpEqual || op == expr.OpNotEqual
	if !isEquality && !left.mayBe(right.kind().Class()) && !right.mayBe(left.kind().Class()) {
		b.fail(schema.CodeTypeMismatch, "a %s and a %s have no order", left.kind(), right.kind())
	}
	switch typed := areTyped(left, right); {
	case typed && (!isEquality || left.absent == neverAbsent && right.absent == neverAbsent):
		return b.call(op, b.promoted(left, right), b.promoted(right, left))
	case exact:
		return b.call(expr.OpCompareObjects, text(string(op)), b.operand(left), b.operand(right))
	case op == expr.OpEqual:
		return b.isEqual(left, right)
	case op == expr.OpNotEqual:
		return b.isUnequal(left, right)
	default:
		return b.isOrdered(op, left, right)
	}
}

// areTyped reports that SQL compares two values as OQL does, wherever both are present.
func areTyped(left, right value) bool {
	a, b := left.kind(), right.kind()
	switch {
	case a == schema.JSON || b == schema.JSON || a == schema.Null:
		return false
	case a == schema.UUID && b == schema.Varchar: // OQL has no other way to write one.
		return expr.IsConstant(right.Expr)
	case a == schema.Varchar && b == schema.UUID:
		return areTyped(right, left)
	default:
		return a.Class() == b.Class() && (a == schema.Time) == (b == schema.Time)
	}
}

// promoted is a typed value as it meets another. An integer becomes a float, as in Java.
// A literal such as 19.99 is taken as written where it meets a decimal.
func (b *binder) promoted(v, other value) expr.Expr {
	_, isLiteral := v.Expr.(*expr.Literal)
	switch {
	case v.kind().IsInteger() && other.kind() == schema.Real:
		return b.cast(v.Expr, schema.Real)
	case isLiteral && v.kind() == schema.Double && other.kind() == schema.Decimal:
		return b.cast(v.Expr, schema.Decimal)
	default:
		return v.Expr
	}
}

// comparable returns two values that SQL finds equal where OQL does, if both are present.
func (b *binder) comparable(left, right value) (value, value) {
	isBare := func(v, other value) bool {
		return v.kind() == schema.Null && (!other.isDynamic() || v.absent == meansUndefined)
	}
	if areTyped(left, right) || isBare(left, right) || isBare(right, left) {
		return value{Expr: b.promoted(left, right), absent: left.absent}, value{Expr: b.promoted(right, left), absent: right.absent}
	}
	return b.keyValue(left), b.keyValue(right)
}

func (b *binder) keyValue(v value) value {
	if v.absent == meansUndefined {
		return orUndefined(b.key(v))
	}
	return value{Expr: b.key(v)}
}

// matchWhenAbsent reports that both may be NULL or that both may be UNDEFINED, each of which equals itself.
func matchWhenAbsent(left, right value) bool {
	return left.absent != neverAbsent && left.absent == right.absent
}

func (b *binder) isEqual(left, right value) expr.Expr {
	switch left, right = b.comparable(left, right); {
	case !matchWhenAbsent(left, right):
		return b.call(expr.OpEqual, left.Expr, right.Expr)
	case right.kind() == schema.Null:
		return expr.IsNull(left.Expr)
	case left.kind() == schema.Null:
		return expr.IsNull(right.Expr)
	default:
		return b.call(expr.OpNotDistinct, left.Expr, right.Expr)
	}
}

// isUnequal is TRUE wherever isEqual is not.
func (b *binder) isUnequal(left, right value) expr.Expr {
	x, y := b.comparable(left, right)
	if matchWhenAbsent(x, y) {
		return expr.Not(b.isEqual(left, right))
	}
	terms := []expr.Expr{b.call(expr.OpNotEqual, x.Expr, y.Expr)}
	for _, v := range []value{x, y} {
		if v.absent != neverAbsent {
			terms = append(terms, expr.IsNull(v.Expr))
		}
	}
	return expr.Or(terms...)
}

// isOrdered compares keys, within the class of the right side. That is the constant, if there is one.
func (b *binder) isOrdered(op expr.Op, left, right value) expr.Expr {
	if expr.IsConstant(left.Expr) {
		op, left, right = op.Mirrored(), right, left
	}
	key := b.key(left)
	inClass := b.call(expr.OpLess, key, b.call(expr.OpKeyCeiling, right.Expr))
	if op == expr.OpLess || op == expr.OpLessEqual {
		inClass = b.call(expr.OpGreaterEqual, key, b.call(expr.OpKeyFloor, right.Expr))
	}
	return expr.And(b.call(op, key, expr.KeyOf(right.Expr)), inClass)
}
