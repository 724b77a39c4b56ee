package expr

import (
	"math"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// signature says which arguments a function takes and what type it gives.
type signature struct {
	least, most int
	// parameters coerce the arguments in turn. The last serves for all that remain.
	parameters []coercion
	// result types the call. It may convert the arguments further, in place.
	result func(args []Expr) (schema.Type, error)
}

// takes starts a signature, which gives or typedBy completes.
func takes(parameters ...coercion) signature {
	return signature{least: len(parameters), most: len(parameters), parameters: parameters}
}

// optionally adds parameters that a call may leave out.
func (s signature) optionally(parameters ...coercion) signature {
	s.parameters, s.most = slices.Concat(s.parameters, parameters), s.most+len(parameters)
	return s
}

// orMore lets the last parameter repeat.
func (s signature) orMore() signature {
	s.most = math.MaxInt
	return s
}

func (s signature) gives(kind schema.Kind) signature {
	return s.typedBy(func([]Expr) (schema.Type, error) { return schema.TypeOf(kind), nil })
}

func (s signature) typedBy(result func(args []Expr) (schema.Type, error)) signature {
	s.result = result
	return s
}

// likeFirst types a call as its first argument.
func likeFirst(args []Expr) (schema.Type, error) { return args[0].Type(), nil }

// apply returns the arguments as the function needs them, and the type of its result.
func (s signature) apply(name Op, given []Expr) (args []Expr, result schema.Type, err error) {
	if err := s.checkCount(name, len(given)); err != nil {
		return nil, result, err
	}
	args = make([]Expr, len(given))
	for i, arg := range given {
		if args[i], err = s.parameters[min(i, len(s.parameters)-1)](arg); err != nil {
			return nil, result, schema.Within(err, "argument %d of %s", i+1, name)
		}
	}
	if result, err = s.result(args); err != nil {
		return nil, result, schema.Within(err, "in %s", name)
	}
	return args, result, nil
}

func (s signature) checkCount(name Op, count int) error {
	switch {
	case s.least <= count && count <= s.most:
		return nil
	case s.least == s.most:
		return schema.Errorf(schema.CodeUnknownFunction, "%s takes %d argument(s), not %d", name, s.least, count)
	case s.most == math.MaxInt:
		return schema.Errorf(schema.CodeUnknownFunction, "%s takes at least %d argument(s), not %d", name, s.least, count)
	default:
		return schema.Errorf(schema.CodeUnknownFunction, "%s takes %d to %d arguments, not %d", name, s.least, s.most, count)
	}
}
