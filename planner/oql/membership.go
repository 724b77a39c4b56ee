package oql

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/oql/internal/syntax"
	"github.com/troupe-db/troupe/schema"
)

// in binds subject IN collection. It is UNDEFINED where the subject is, and where the collection is none.
func (b *binder) in(subject value, node *syntax.Node, s sense) expr.Expr {
	if source, isCollection := b.collection(node); isCollection {
		return s.apply(b.inRows(subject, source, s))
	}
	var list value
	if node.Kind == syntax.Function && node.At.Key == "SET" {
		items := b.values(node.Args)
		if len(items) > 0 && !slices.ContainsFunc(items, func(item value) bool { return item.absent != neverAbsent }) {
			return b.among(subject, items, s)
		}
		list = b.set(items)
	} else if list = b.value(node); !list.mayBe(schema.ClassList) {
		b.fail(schema.CodeTypeMismatch, "IN needs a collection, not a %s", list.kind())
	}
	if b.isListLike(list, subject) && !s.over(subject).exact {
		return typedMembership(subject, b.call(expr.OpInList, subject.Expr, list.Expr), s)
	}
	return s.apply(b.call(expr.OpInList, b.key(subject), b.call(expr.OpKeysOf, list.Expr)))
}

// isListLike reports an argument that is a list of just such numbers, strings or the like as a typed value holds.
func (b *binder) isListLike(list, v value) bool {
	parameter, ok := list.Expr.(*expr.Parameter)
	class := v.kind().Class()
	return ok && class.IsOrdered() && class != schema.ClassMoment && elementClasses(b.Arguments[parameter.Index]) == 1<<class
}

// among tests for one of some items, of which none is NULL or UNDEFINED.
func (b *binder) among(subject value, items []value, s sense) expr.Expr {
	typed := !s.over(subject).exact && !slices.ContainsFunc(items, func(item value) bool { return !areTyped(subject, item) })
	if !typed {
		args := []expr.Expr{b.key(subject)}
		for _, item := range items {
			args = append(args, b.key(item))
		}
		return s.apply(b.call(expr.OpIn, args...))
	}
	args := []expr.Expr{subject.Expr}
	for _, item := range items {
		args = append(args, b.promoted(item, subject))
	}
	return typedMembership(subject, b.call(expr.OpIn, args...), s)
}

// typedMembership mends SQL's NOT IN, which drops a NULL that OQL keeps.
func typedMembership(subject value, test expr.Expr, s sense) expr.Expr {
	if s.negated && subject.absent == meansNull {
		return expr.Or(expr.Not(test), expr.IsNull(subject.Expr))
	}
	return s.apply(test)
}

func (b *binder) inRows(subject value, source rows, s sense) expr.Expr {
	left, right := b.keyValue(subject), b.keyValue(source.element)
	present := subject.absent == neverAbsent && source.element.absent == neverAbsent
	if areTyped(subject, source.element) && (present || s == sense{} && !matchWhenAbsent(subject, source.element)) {
		left, right = b.comparable(subject, source.element)
	}
	item := b.columns.Define("element", right.Expr)
	var plan logical.Node = &logical.Project{Input: source.node, Items: []logical.Item{item}}
	if right.absent != neverAbsent {
		plan = &logical.Filter{Input: plan, Condition: expr.Not(expr.IsNull(item.Column))}
	}
	return &expr.Subquery{Kind: expr.SubqueryAny, Plan: plan, Operands: []expr.Expr{left.Expr}, Compare: expr.OpEqual, Typ: schema.TypeOf(schema.Boolean)}
}
