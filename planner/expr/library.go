package expr

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// definition is all that there is to one operator or function.
type definition struct {
	signature
	// compute gives the result for one row, and is the authority on what the function means.
	// The operators that choose which arguments to evaluate have none.
	compute func(in *invocation) (schema.Value, error)
	// kernel or matcher, if set, does the same for a whole batch.
	kernel  kernel
	matcher matcher
	// acceptsNull says that compute sees NULL arguments. Otherwise any NULL makes the result NULL.
	acceptsNull bool
	// total says that the function never fails.
	total     bool
	stability stability
	aliases   []string
}

// stability says how often a function may give a new result for the same arguments.
type stability uint8

const (
	immutable stability = iota
	perStatement
	perRow
)

type definitions map[Op]*definition

// library holds each definition under its name and its aliases. It never changes after init, which fills it
// because definitions refer back to it.
var library definitions

func init() {
	library = merged(
		registeredOperators, fulltextOperators,
		logicOperators, arithmeticOperators, mathFunctions, textFunctions, encodingFunctions, patternFunctions, timeFunctions,
		documentOperators, objectOperators, jsonFunctions, methodOperators())
}

func merged(parts ...definitions) definitions {
	all := definitions{}
	for _, part := range parts {
		for name, def := range part {
			all[name] = def
			for _, alias := range def.aliases {
				all[Op(alias)] = def
			}
		}
	}
	return all
}

// Function calls a scalar function by its SQL name, in any case.
func Function(name string, args ...Expr) (Expr, error) {
	name = strings.ToUpper(name)
	if expand, ok := shorthands[name]; ok {
		return expand(name, args)
	}
	if library[Op(name)] != nil && isFunctionName(name) {
		return NewCall(Op(name), args...)
	}
	return nil, unknownFunction(name)
}

// FunctionNames lists every scalar, aggregate and window function, aliases included, in order.
func FunctionNames() []string {
	names := slices.Concat(
		namesOf(library), namesOf(aggregates), namesOf(aggregateAliases), namesOf(windowFunctions), namesOf(shorthands))
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return !isFunctionName(name) })
}

func namesOf[Name ~string, V any](table map[Name]V) (names []string) {
	for name := range table {
		names = append(names, string(name))
	}
	return names
}

// isFunctionName tells functions from the operators that share their table.
func isFunctionName(name string) bool {
	return precedence(&Call{Op: Op(name)}) == atom && !strings.Contains(name, " ")
}

func unknownFunction(name string) error {
	others := slices.DeleteFunc(FunctionNames(), func(known string) bool { return known == name })
	return schema.Errorf(schema.CodeUnknownFunction, "the function %s is not supported%s", name, schema.Suggest(name, others))
}

func invalidArgument(format string, args ...any) error {
	return schema.Errorf(schema.CodeBadArgument, format, args...)
}
