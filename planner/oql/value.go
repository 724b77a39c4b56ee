package oql

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// absence is what SQL's NULL stands for in an expression.
type absence uint8

const (
	neverAbsent absence = iota
	meansNull
	meansUndefined
)

// value is a bound expression. One of type JSON may also hold JSON's null, which is always OQL's NULL.
type value struct {
	expr.Expr
	absent absence
	// fields are the attributes that are known before any row is read.
	fields []field
	// isStruct says that it has no others.
	isStruct bool
	// isGoField says that it is a field of a Go struct, and so has the same attributes in every row unless it is a map.
	isGoField bool
	nesting   nesting
}

func (v value) with(n nesting) value {
	v.nesting = n
	return v
}

type field struct {
	// goName may be empty.
	name, goName string
	value
	// unshown fields can be named, but are no part of the value as a whole.
	unshown bool
}

func undefined() value { return value{Expr: expr.Null(schema.Type{}), absent: meansUndefined} }

// orUndefined is the value of an operator that gives SQL's NULL for UNDEFINED.
func orUndefined(e expr.Expr) value { return value{Expr: e, absent: meansUndefined} }

func literal(v schema.Value) value {
	switch {
	case v.IsUndefined():
		return undefined()
	case v.IsNull():
		return value{Expr: expr.Constant(v), absent: meansNull}
	default:
		return value{Expr: expr.Constant(v)}
	}
}

func text(s string) expr.Expr { return expr.Constant(schema.StringValue(s)) }

func integer(n int64) expr.Expr { return expr.Constant(schema.IntValue(n)) }

func (v value) kind() schema.Kind { return v.Type().Kind }

// isDynamic reports a value whose kind may differ from row to row.
func (v value) isDynamic() bool { return v.kind() == schema.JSON }

// mayBe reports whether the value can be of a class, or is a bare NULL or UNDEFINED.
func (v value) mayBe(class schema.Class) bool {
	return v.isDynamic() || v.kind() == schema.Null || v.kind().Class() == class
}

func (v value) shown() []field {
	return slices.DeleteFunc(slices.Clone(v.fields), func(f field) bool { return f.unshown })
}

// field finds a field by its name, or else by that of its Go field, in any case.
func (v value) field(name string) (value, bool) {
	for _, matches := range []func(field) bool{
		func(f field) bool { return f.name == name },
		func(f field) bool { return strings.EqualFold(f.name, name) },
		func(f field) bool { return strings.EqualFold(f.goName, name) },
	} {
		if i := slices.IndexFunc(v.fields, matches); i >= 0 {
			return v.fields[i].value, true
		}
	}
	return value{}, false
}

func (b *binder) structOf(fields []field) value {
	v := value{fields: fields, isStruct: true}
	var members []expr.Expr
	for _, f := range v.shown() {
		members = append(members, text(f.name), b.published(f.value))
	}
	v.Expr = b.check(expr.Function("JSON_OBJECT", members...))
	expr.Walk(v.Expr, func(expr.Expr) bool { b.expansion++; return b.expansion <= schema.MaxExpansion })
	if b.expansion > schema.MaxExpansion {
		return b.fail(schema.CodeLimit, "the limit on the terms in a query's structs is %d", schema.MaxExpansion)
	}
	return v
}

// mapParts returns v with each part that is no struct replaced. The attributes that are no part of the value,
// such as the key's columns beside a document, go through carry, or are dropped if it is nil.
func (b *binder) mapParts(v value, replace, carry func(value) value) value {
	if b.err != nil {
		return v
	}
	var fields []field
	for _, f := range v.fields {
		switch {
		case v.isStruct && !f.unshown:
			f.value = b.mapParts(f.value, replace, carry)
		case carry != nil:
			f.value = carry(f.value)
		default:
			continue
		}
		fields = append(fields, f)
	}
	if v.isStruct {
		return b.structOf(fields)
	}
	v.fields = fields
	return replace(v)
}

// document is v as a JSON value.
func (b *binder) document(v value) expr.Expr {
	if v.isDynamic() {
		return v.Expr
	}
	return b.call(expr.OpDocument, v.Expr)
}

func (b *binder) documentOr(v value, absent schema.Value) expr.Expr {
	return b.call(expr.OpCoalesce, b.document(v), expr.Constant(schema.Document(absent)))
}

// operand is v as the operators on documents take it: SQL's NULL only where it is UNDEFINED.
func (b *binder) operand(v value) expr.Expr {
	if v.absent == meansNull {
		return b.documentOr(v, schema.Value{})
	}
	return v.Expr
}

// published is v as results and documents hold it: SQL's NULL only where it is NULL.
func (b *binder) published(v value) expr.Expr {
	if v.absent == meansUndefined {
		return b.documentOr(v, schema.Undefined())
	}
	return v.Expr
}

// key is SQL's NULL only where v is UNDEFINED.
func (b *binder) key(v value) expr.Expr { return expr.KeyOf(b.operand(v)) }

// ofClass is a dynamic value where its class lies in a range, and SQL's NULL elsewhere.
func (b *binder) ofClass(v value, least, greatest schema.Class) expr.Expr {
	return b.call(expr.OpOfClass, v.Expr, integer(int64(least)), integer(int64(greatest)))
}

// narrowed is v as a kind, or SQL's NULL in the rows where it is of another class. It fails if it always is.
func (b *binder) narrowed(v value, kind schema.Kind, user string) expr.Expr {
	switch class := kind.Class(); {
	case !v.mayBe(class):
		b.fail(schema.CodeTypeMismatch, "%s cannot take a %s", user, v.kind())
		return expr.Null(schema.TypeOf(kind))
	case v.isDynamic():
		return b.cast(b.ofClass(v, class, class), kind)
	case v.kind() == schema.Null:
		return b.cast(v.Expr, kind)
	default:
		return v.Expr
	}
}
