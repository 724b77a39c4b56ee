package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Cast is CAST(e AS to), which rounds if it must.
func Cast(e Expr, to schema.Type) (Expr, error) { return checkedConvert(OpCast, e, to) }

// Assign converts e as storing it in a column does: a value that does not fit exactly is an error.
func Assign(e Expr, to schema.Type) (Expr, error) { return checkedConvert(OpAssign, e, to) }

// AssignTo is [Assign] with errors that name the column.
func AssignTo(column *schema.Column, e Expr) (Expr, error) {
	assigned, err := Assign(e, column.Type)
	if err != nil {
		return nil, schema.Within(err, "column %s", column.Name)
	}
	if call, converts := assigned.(*Call); converts && assigned != e {
		call.Args = append(call.Args, Constant(schema.StringValue(column.Name)))
	}
	return assigned, nil
}

// convert applies a CAST or an assignment to its argument's value.
func (c *Call) convert(v schema.Value) (schema.Value, error) {
	converted, err := convertValue(c.Op, v, c.Typ)
	if err != nil && len(c.Args) > 1 {
		if column, ok := c.Args[1].(*Literal); ok {
			err = schema.Within(err, "column %s", column.Value.Text())
		}
	}
	return converted, err
}

func checkedConvert(op Op, e Expr, to schema.Type) (Expr, error) {
	if !schema.Converts(e.Type().Kind, to.Kind) {
		// It does not quote e, in which the plan cache may have put parameters for the user's literals.
		return nil, schema.Errorf(schema.CodeTypeMismatch, "%s cannot become %s", e.Type().Kind, to)
	}
	return convert(op, e, to), nil
}

// convert converts a literal at once, unless that fails: the error belongs to the first row that needs the value.
func convert(op Op, e Expr, to schema.Type) Expr {
	if e.Type() == to {
		return e
	}
	if literal, ok := e.(*Literal); ok {
		if value, err := convertValue(op, literal.Value, to); err == nil {
			return &Literal{Value: value, Typ: to}
		}
	}
	return &Call{Op: op, Args: []Expr{e}, Typ: to}
}

func convertValue(op Op, v schema.Value, to schema.Type) (schema.Value, error) {
	if op == OpAssign {
		return schema.Convert(v, to)
	}
	return schema.Cast(v, to)
}

// CommonType is the type in which values of two types meet, as the branches of a CASE or a UNION do.
func CommonType(a, b schema.Type) (schema.Type, error) {
	if a.Kind > b.Kind {
		a, b = b, a
	}
	switch low, high := a.Kind, b.Kind; {
	case a == b || low == schema.Null:
		return b, nil
	case low == schema.Boolean && high.IsNumeric() || high.IsInteger():
		return unbounded(b), nil
	case high == schema.Decimal:
		return schema.DecimalType(0, commonScale(a.Scale, b.Scale)), nil
	case high.IsFloat():
		return schema.TypeOf(schema.Double), nil
	case low == high || low.HasDay() && high.HasDay() || low == schema.Binary && high == schema.UUID:
		return schema.TypeOf(high), nil
	case high == schema.JSON || high == schema.Varchar:
		return readAs(low), nil
	case low == schema.Varchar:
		return readAs(high), nil
	default:
		return schema.Type{}, schema.Errorf(schema.CodeTypeMismatch, "%s and %s have no type in common", low, high)
	}
}

// readAs is the type in which text or a document is read, with no loss, to meet a value of that kind.
func readAs(kind schema.Kind) schema.Type {
	if kind.IsExact() {
		return schema.TypeOf(schema.Decimal)
	}
	return schema.TypeOf(kind)
}

func unbounded(t schema.Type) schema.Type {
	t.Size = 0
	return t
}

func commonScale(a, b int32) int32 {
	if a == schema.AnyScale || b == schema.AnyScale {
		return schema.AnyScale
	}
	return max(a, b)
}

// Unify converts expressions to their [CommonType].
func Unify(exprs ...Expr) ([]Expr, schema.Type, error) {
	unified := slices.Clone(exprs)
	common, err := unify(unified)
	return unified, common, err
}

func unify(args []Expr) (schema.Type, error) {
	common, err := commonTypeOf(args)
	if err != nil {
		return common, err
	}
	for i, arg := range args {
		args[i] = convert(OpCast, arg, common)
	}
	return common, nil
}

func commonTypeOf(args []Expr) (common schema.Type, err error) {
	for _, arg := range args {
		if common, err = CommonType(common, arg.Type()); err != nil {
			break
		}
	}
	return common, err
}

// makeComparable converts as little as it can, and constants sooner than columns, so that indexes stay of use.
func makeComparable(args []Expr) (schema.Type, error) {
	for i, arg := range args {
		args[i] = adaptConstant(arg, args[0].Type())
	}
	if len(args) == 2 {
		args[0] = adaptConstant(args[0], args[1].Type())
	}
	common, err := commonTypeOf(args)
	if err != nil {
		return booleanType, err
	}
	if common.Kind == schema.Date && slices.ContainsFunc(args, func(arg Expr) bool { return arg.Type().Kind == schema.Varchar }) {
		common.Kind = schema.Timestamp // The text may hold a time of day.
	}
	for i, arg := range args {
		if !sameFamily(arg.Type().Kind, common.Kind) {
			args[i] = convert(OpCast, arg, common)
		}
	}
	return booleanType, nil
}

// adaptConstant reads a constant as the type that it is compared with, where its own is only how it was written.
func adaptConstant(e Expr, other schema.Type) Expr {
	switch kind := e.Type().Kind; {
	case kind == other.Kind || !IsConstant(e):
		return e
	case kind == schema.Decimal && other.Kind == schema.Real:
		return convert(OpCast, e, other)
	case kind == schema.Varchar && other.Kind.IsInteger():
		return convert(OpAssign, e, schema.TypeOf(schema.BigInt))
	case kind == schema.Varchar && other.Kind == schema.Date:
		if day := convert(OpAssign, e, other); isLiteral(day) {
			return day
		}
	}
	return e
}

// sameFamily reports that vectors of the two kinds hold their values in the same way.
func sameFamily(a, b schema.Kind) bool {
	return a == b || a.IsInteger() && b.IsInteger() || a.IsFloat() && b.IsFloat() || a.IsTimestamp() && b.IsTimestamp()
}

// A coercion makes an argument fit a function's parameter.
type coercion func(arg Expr) (Expr, error)

func anything(arg Expr) (Expr, error) { return arg, nil }

// text takes any value as its text.
func text(arg Expr) (Expr, error) { return coerce(OpCast, arg, schema.Varchar) }

// integer takes a number or text that is whole.
func integer(arg Expr) (Expr, error) { return coerce(OpAssign, arg, schema.BigInt) }

func double(arg Expr) (Expr, error) { return coerce(OpCast, arg, schema.Double) }

// number takes a number of any kind as it is, and text as a DECIMAL.
func number(arg Expr) (Expr, error) {
	switch kind := arg.Type().Kind; {
	case kind.IsNumeric():
		return arg, nil
	case kind == schema.Null || kind == schema.Boolean:
		return integer(arg)
	default:
		return coerce(OpCast, arg, schema.Decimal)
	}
}

// moment takes a date, time or timestamp as it is, and text as a TIMESTAMP.
func moment(arg Expr) (Expr, error) {
	if kind := arg.Type().Kind; kind == schema.Date || kind == schema.Time {
		return arg, nil
	}
	return coerce(OpCast, arg, schema.Timestamp)
}

func coerce(op Op, arg Expr, to schema.Kind) (Expr, error) {
	if sameFamily(arg.Type().Kind, to) {
		return arg, nil
	}
	return checkedConvert(op, arg, schema.TypeOf(to))
}
