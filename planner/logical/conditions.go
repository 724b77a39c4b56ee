package logical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// TiedToItsRows reports whether a condition must see just the rows that it was
// written for: it is volatile, or it objects to a subquery's second row.
func TiedToItsRows(condition expr.Expr) bool {
	return expr.Volatile(condition) || expr.Contains(condition, func(e expr.Expr) bool {
		_, counts := expr.AsCall(e, expr.OpSingleRow)
		return counts
	})
}

// Unwiden strips the casts that change neither a value, its order nor its hash.
func Unwiden(e expr.Expr) expr.Expr {
	for {
		cast, ok := expr.AsCall(e, expr.OpCast)
		if !ok || !cast.Typ.Holds(cast.Args[0].Type()) || !Interchangeable(cast.Typ, cast.Args[0].Type()) {
			return e
		}
		e = cast.Args[0]
	}
}

// Interchangeable reports whether a value of one type can stand for an equal one
// of the other in a hash or a key. Floats of two widths cannot, as they round.
func Interchangeable(a, b schema.Type) bool {
	return a.Kind == b.Kind || a.HashesLike(b) && !a.Kind.IsFloat()
}

// Equate returns "a = b" for values of interchangeable types, which always compare.
func Equate(a, b expr.Expr) expr.Expr {
	equality, err := expr.NewCall(expr.OpEqual, a, b)
	if err != nil {
		panic(err)
	}
	return equality
}

// Comparison is a condition that compares a column with constants.
type Comparison struct {
	Column *expr.Column
	// Op is a comparison operator, OpIn or OpIsNull, with the column on the left.
	Op expr.Op
	// Values are interchangeable with the column's, but may be of a wider type.
	Values []expr.Expr
}

// ComparisonOf reads a condition as a Comparison.
func ComparisonOf(condition expr.Expr) (Comparison, bool) {
	call, ok := condition.(*expr.Call)
	if !ok || !call.Op.IsComparison() && call.Op != expr.OpIn && call.Op != expr.OpIsNull {
		return Comparison{}, false
	}
	subject, c := call.Args[0], Comparison{Op: call.Op, Values: call.Args[1:]}
	if call.Op.IsComparison() && expr.IsConstant(subject) {
		subject, c = call.Args[1], Comparison{Op: call.Op.Mirrored(), Values: call.Args[:1]}
	}
	c.Column, ok = Unwiden(subject).(*expr.Column)
	return c, ok && !slices.ContainsFunc(c.Values, func(value expr.Expr) bool {
		return !expr.IsConstant(value) || !Interchangeable(value.Type(), c.Column.Typ)
	})
}

// Equality is a condition that equates an expression over some columns with one
// that reads none of them.
type Equality struct {
	Inside, Outside expr.Expr
	// NullsMatch is IS NOT DISTINCT FROM rather than =.
	NullsMatch bool
}

// EqualityOf reads a condition as an Equality around a set of columns.
func EqualityOf(condition expr.Expr, inside ColumnSet) (Equality, bool) {
	call, ok := condition.(*expr.Call)
	if !ok || call.Op != expr.OpEqual && call.Op != expr.OpNotDistinct || expr.Volatile(call) {
		return Equality{}, false
	}
	for i, side := range call.Args {
		used, other := UsedBy(side), call.Args[1-i]
		if used.Meets(inside) && used.Within(inside) && !UsedBy(other).Meets(inside) {
			return Equality{Inside: side, Outside: other, NullsMatch: call.Op == expr.OpNotDistinct}, true
		}
	}
	return Equality{}, false
}
