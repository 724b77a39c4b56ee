package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

var logicOperators = definitions{
	OpAnd: {signature: takes(Condition).orMore().gives(schema.Boolean), acceptsNull: true, total: true},
	OpOr:  {signature: takes(Condition).orMore().gives(schema.Boolean), acceptsNull: true, total: true},
	OpNot: {
		signature: takes(Condition).gives(schema.Boolean), total: true, matcher: matchFalse,
		compute: func(in *invocation) (schema.Value, error) { return schema.BoolValue(!in.args[0].Bool()), nil },
	},
	OpIsNull: {
		signature: takes(anything).gives(schema.Boolean), acceptsNull: true, total: true, matcher: matchNull,
		compute: func(in *invocation) (schema.Value, error) { return schema.BoolValue(in.args[0].IsNull()), nil },
	},

	OpEqual:        comparisonOperator(equal),
	OpNotEqual:     comparisonOperator(less | greater),
	OpLess:         comparisonOperator(less),
	OpLessEqual:    comparisonOperator(less | equal),
	OpGreater:      comparisonOperator(greater),
	OpGreaterEqual: comparisonOperator(greater | equal),
	OpNotDistinct: {
		signature: takes(anything, anything).typedBy(makeComparable), acceptsNull: true, total: true,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.BoolValue(schema.Equal(in.args[0], in.args[1])), nil
		},
	},
	OpIn: {
		signature: takes(anything).orMore().typedBy(makeComparable), acceptsNull: true, total: true,
		compute: func(in *invocation) (schema.Value, error) { return isAmong(in.args[0], in.args[1:]), nil },
	},
	OpInList: {signature: takes(anything, anything).gives(schema.Boolean), acceptsNull: true, compute: isInList},

	OpCase:     {signature: takes(anything).orMore().typedBy(typeCase), acceptsNull: true, total: true},
	OpCoalesce: {signature: takes(anything).orMore().typedBy(unify), acceptsNull: true, total: true},
	"NULLIF":   {signature: takes(anything, anything).typedBy(typeNullIf), acceptsNull: true, total: true, compute: nullIf, kernel: nullIfVector},
	"GREATEST": extremeFunction(greater),
	"LEAST":    extremeFunction(less),

	OpCast:      {signature: takes(anything).typedBy(likeFirst), compute: convertArgument, kernel: convertVector},
	OpAssign:    {signature: takes(anything).optionally(text).typedBy(likeFirst), compute: convertArgument, kernel: convertVector},
	OpSingleRow: {signature: takes(integer, anything).typedBy(likeSecond), acceptsNull: true, compute: singleRow},
}

// ordering is a set of the outcomes of comparing two values.
type ordering uint8

const (
	less ordering = 1 << iota
	equal
	greater
)

// admits reports whether the set has the outcome -1, 0 or 1.
func (o ordering) admits(outcome int) bool { return o>>uint(outcome+1)&1 != 0 }

func comparisonOperator(accepted ordering) *definition {
	return &definition{
		signature: takes(anything, anything).typedBy(makeComparable), total: true, matcher: accepted.match,
		compute: func(in *invocation) (schema.Value, error) {
			return schema.BoolValue(accepted.admits(schema.Compare(in.args[0], in.args[1]))), nil
		},
	}
}

// isAmong is IN with the standard's rule: no match is NULL, not FALSE, if a NULL might have been one.
func isAmong(x schema.Value, items []schema.Value) schema.Value {
	switch {
	case len(items) == 0:
		return schema.BoolValue(false)
	case x.IsNull():
		return x
	case slices.ContainsFunc(items, func(item schema.Value) bool { return schema.Equal(x, item) }):
		return schema.BoolValue(true)
	case slices.ContainsFunc(items, schema.Value.IsNull):
		return schema.Value{}
	default:
		return schema.BoolValue(false)
	}
}

func isInList(in *invocation) (schema.Value, error) {
	items, err := ListItems(in.args[1], in.Args[0].Type())
	return isAmong(in.args[0], items), err
}

// ListItems returns the elements of the list in an [OpInList], ready to compare with values of type t.
// A value that is no list counts as a list of one.
func ListItems(list schema.Value, t schema.Type) ([]schema.Value, error) {
	items := []schema.Value{list.Unwrap()}
	if list.IsList() {
		items = slices.Collect(list.Elements())
	}
	for i, item := range items {
		kind := item.Kind()
		if item.IsNull() || t.Kind == schema.Null || kind.IsNumeric() && t.Kind.IsNumeric() || kind.HasDay() && t.Kind.HasDay() {
			continue
		}
		var err error
		if items[i], err = schema.Convert(item, readAs(t.Kind)); err != nil {
			return nil, schema.Within(err, "element %d of the list", i+1)
		}
	}
	return items, nil
}

func typeCase(args []Expr) (common schema.Type, err error) {
	if len(args)%2 == 0 {
		return common, schema.Errorf(schema.CodeInternal, "a CASE has no ELSE")
	}
	isCondition := func(i int) bool { return i%2 == 0 && i+1 < len(args) }
	for i, arg := range args {
		if isCondition(i) {
			args[i], err = Condition(arg)
		} else {
			common, err = CommonType(common, arg.Type())
		}
		if err != nil {
			return common, err
		}
	}
	for i, arg := range args {
		if !isCondition(i) {
			args[i] = convert(OpCast, arg, common)
		}
	}
	return common, nil
}

// typeNullIf keeps a number's own type, which decides whether dividing it leaves a fraction.
func typeNullIf(args []Expr) (schema.Type, error) {
	if args[0].Type().Kind.IsNumeric() && args[1].Type().Kind.IsNumeric() {
		return likeFirst(args)
	}
	return unify(args)
}

func nullIf(in *invocation) (schema.Value, error) {
	if schema.Equal(in.args[0], in.args[1]) {
		return schema.Value{}, nil
	}
	return in.args[0], nil
}

// extremeFunction is GREATEST or LEAST, which skip NULLs.
func extremeFunction(better ordering) *definition {
	return &definition{
		signature: takes(anything).orMore().typedBy(unify), acceptsNull: true, total: true, kernel: better.extremeVector,
		compute: func(in *invocation) (best schema.Value, _ error) {
			for _, arg := range in.args {
				if best.IsNull() || !arg.IsNull() && better.admits(schema.Compare(arg, best)) {
					best = arg
				}
			}
			return best, nil
		},
	}
}

func convertArgument(in *invocation) (schema.Value, error) {
	return in.convert(in.args[0])
}

func likeSecond(args []Expr) (schema.Type, error) { return likeFirst(args[1:]) }

func singleRow(in *invocation) (schema.Value, error) {
	if in.integer(0) > 1 {
		return schema.Value{}, schema.Errorf(schema.CodeCardinality, "a subquery used as a value returned more than one row")
	}
	return in.args[1], nil
}
