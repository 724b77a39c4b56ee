package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

var booleanType = schema.TypeOf(schema.Boolean)

// Constant is a literal of the value's own type.
func Constant(v schema.Value) Expr { return &Literal{Value: v, Typ: v.Type()} }

// Null is a NULL of type t.
func Null(t schema.Type) Expr { return &Literal{Typ: t} }

// Bool is TRUE or FALSE.
func Bool(truth bool) Expr { return Constant(schema.BoolValue(truth)) }

// And joins conditions, skipping nils. With none it is TRUE.
func And(conditions ...Expr) Expr { return connect(OpAnd, conditions) }

// Or joins conditions, skipping nils. With none it is FALSE.
func Or(conditions ...Expr) Expr { return connect(OpOr, conditions) }

func connect(op Op, conditions []Expr) Expr {
	terms := appendTerms(nil, op, &Call{Op: op, Args: conditions})
	decisive := op == OpOr
	switch {
	case slices.ContainsFunc(terms, func(term Expr) bool { return IsBool(term, decisive) }):
		return Bool(decisive)
	case len(terms) == 0:
		return Bool(!decisive)
	case len(terms) == 1:
		return terms[0]
	default:
		return &Call{Op: op, Args: terms, Typ: booleanType}
	}
}

// Not negates a condition, moving the negation as far inward as it goes.
func Not(condition Expr) Expr {
	switch e := condition.(type) {
	case *Literal:
		if e.Value.IsNull() {
			return Null(booleanType)
		}
		return Bool(!e.Value.Bool())
	case *Call:
		switch {
		case e.Op == OpNot:
			return e.Args[0]
		case e.Op.IsComparison():
			return &Call{Op: e.Op.Negated(), Args: e.Args, Typ: booleanType}
		case e.Op == OpAnd:
			return Or(Children(MapChildren(e, Not))...)
		case e.Op == OpOr:
			return And(Children(MapChildren(e, Not))...)
		}
	}
	return &Call{Op: OpNot, Args: []Expr{condition}, Typ: booleanType}
}

// IsNull tests e for NULL.
func IsNull(e Expr) Expr { return &Call{Op: OpIsNull, Args: []Expr{e}, Typ: booleanType} }

// NotDistinct tests whether two expressions of one type are equal or both NULL.
func NotDistinct(a, b Expr) Expr {
	return &Call{Op: OpNotDistinct, Args: []Expr{a, b}, Typ: booleanType}
}

// Condition gives e the type BOOLEAN, or fails if it is no truth value.
func Condition(e Expr) (Expr, error) {
	if kind := e.Type().Kind; kind != schema.Boolean && kind != schema.Null && kind != schema.JSON {
		return nil, schema.Errorf(schema.CodeTypeMismatch, "a condition must be BOOLEAN, but %s is %s", e, kind)
	}
	return Cast(e, booleanType)
}

// NewCall applies an operator or function, converting the arguments to the types that it needs.
// The result may be an equivalent of another shape: a date plus a number is a DATEADD.
//
// The operands of a comparison or IN come out as one kind, or as all integers, all floats or all timestamps.
// Decimals may differ in scale.
func NewCall(op Op, args ...Expr) (Expr, error) {
	if e, err := dateArithmetic(op, args); e != nil || err != nil {
		return e, err
	}
	call, err := resolveCall(op, args)
	switch {
	case err != nil:
		return nil, err
	case op == OpAnd || op == OpOr:
		// Terms are kept even where a literal decides, since the binder has yet to check the columns in them.
		return &Call{Op: op, Args: flattened(op, call.Args), Typ: booleanType}, nil
	case op.IsComparison():
		return boundDate(call), nil
	default:
		return call, nil
	}
}

func flattened(op Op, args []Expr) (terms []Expr) {
	for _, arg := range args {
		if call, ok := AsCall(arg, op); ok {
			terms = append(terms, call.Args...)
		} else {
			terms = append(terms, arg)
		}
	}
	return terms
}

func resolveCall(op Op, args []Expr) (*Call, error) {
	def := library[op]
	if def == nil {
		return nil, schema.Errorf(schema.CodeUnknownFunction, "the operator %s is not supported", op)
	}
	args, t, err := def.apply(op, args)
	if err != nil {
		return nil, err
	}
	return &Call{Op: op, Args: args, Typ: t}, nil
}

// boundDate adds to the comparison of a DATE column with a timestamp a looser one with the timestamp's day,
// which an index or a chunk's bounds can serve.
func boundDate(call *Call) Expr {
	op, left, right := call.Op, call.Args[0], call.Args[1]
	if IsConstant(left) {
		op, left, right = op.Mirrored(), right, left
	}
	widened, ok := AsCall(left, OpCast)
	if !ok || op == OpNotEqual || !widened.Typ.Kind.IsTimestamp() || !IsConstant(right) {
		return call
	}
	column, ok := widened.Args[0].(*Column)
	if !ok || column.Typ.Kind != schema.Date {
		return call
	}
	byDay := &Call{Op: op, Args: []Expr{column, convert(OpCast, right, column.Typ)}, Typ: booleanType}
	switch op {
	case OpGreater, OpLessEqual: // The time of day changes nothing.
		return byDay
	case OpLess:
		byDay.Op = OpLessEqual
	}
	return And(byDay, call)
}

// Extract is EXTRACT(unit FROM e).
func Extract(unit string, e Expr) (Expr, error) {
	return NewCall(OpExtract, Constant(schema.StringValue(unit)), e)
}

// DateAdd is e + INTERVAL amount unit.
func DateAdd(unit string, amount, e Expr) (Expr, error) {
	return NewCall(opDateAdd, Constant(schema.StringValue(unit)), amount, e)
}

// DateDiff counts the boundaries of a unit that lie between two moments.
func DateDiff(unit string, from, to Expr) (Expr, error) {
	return NewCall(opDateDiff, Constant(schema.StringValue(unit)), from, to)
}

// dateArithmetic builds + and - where they count days, and returns nil for any other call.
func dateArithmetic(op Op, args []Expr) (Expr, error) {
	if op != OpAdd && op != OpSubtract || len(args) != 2 {
		return nil, nil
	}
	left, right := args[0].Type().Kind, args[1].Type().Kind
	isDays := func(k schema.Kind) bool { return k.IsExact() || k == schema.Null }
	switch {
	case op == OpSubtract && left == schema.Date && right == schema.Date:
		return DateDiff("DAY", args[1], args[0])
	case op == OpAdd && isDays(left) && right.HasDay():
		return DateAdd("DAY", args[0], args[1])
	case !left.HasDay() || !isDays(right):
		return nil, nil
	case op == OpAdd:
		return DateAdd("DAY", args[1], args[0])
	}
	back, err := NewCall(OpNegate, args[1])
	if err != nil {
		return nil, err
	}
	return DateAdd("DAY", back, args[0])
}
