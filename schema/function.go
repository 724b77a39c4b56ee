package schema

import (
	"maps"
	"slices"
)

// Function is a user's Go function that computes one value, as expressions see it.
type Function struct {
	Name string
	// Parameters has the type of each argument. JSON takes any value.
	Parameters []Type
	Result     Type
	// OfEntry says that before its arguments it takes an encoded Table, and the columns of one of that table's rows.
	OfEntry bool
	// Start returns what computes the function at one place in one query.
	Start func() Computation
}

// Computation serves one goroutine, keeps none of its arguments' memory, and does not panic.
type Computation func(args []Value) (Value, error)

// Functions are those registered on one node, by folded name.
type Functions map[string]*Function

// Find returns the function of a name, in any case.
func (f Functions) Find(name string) (*Function, error) {
	if found := f[Fold(name)]; found != nil {
		return found, nil
	}
	return nil, Unregistered(name, slices.Sorted(maps.Keys(f)))
}

// Unregistered is the error for a user's function that a node lacks.
func Unregistered(name string, registered []string) error {
	return Errorf(CodeUnknownFunction, "the function %s is not registered on every node%s", name, Suggest(name, registered))
}
