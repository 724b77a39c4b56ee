package function

import (
	"errors"
	"regexp"
	"slices"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// Function is a named function, ready to be registered. Any fault in it stops the node from starting.
type Function struct {
	name      string
	computed  *schema.Function
	procedure procedure
	err       error
}

// Registry is the functions of one node. It never changes.
type Registry struct {
	// Computed are those that queries call.
	Computed   schema.Functions
	procedures map[string]procedure
}

var validName = regexp.MustCompile(`^[\pL_][\pL\pN_]*$`)

// NewRegistry checks some functions. The taken names, which are folded, may not be used.
func NewRegistry(functions []Function, taken []string) (*Registry, error) {
	r := &Registry{Computed: schema.Functions{}, procedures: map[string]procedure{}}
	for _, f := range functions {
		name := schema.Fold(f.name)
		switch {
		case f.err != nil:
			return nil, schema.Within(f.err, "function %s", f.name)
		case !validName.MatchString(name):
			return nil, schema.Errorf(schema.CodeBadDefinition, "a function's name is letters, digits and underscores, not %q", f.name)
		case slices.Contains(taken, name):
			return nil, schema.Errorf(schema.CodeAlreadyExists, "there is a function %s already", f.name)
		}
		taken = append(slices.Clip(taken), name)
		if f.computed != nil {
			r.Computed[name] = f.computed
		} else {
			r.procedures[name] = f.procedure
		}
	}
	return r, nil
}

// bindShape ties a function's key and value types to a table.
func bindShape(shape *mapping.Shape, table *schema.Table) (*mapping.Binding, error) {
	binding, err := shape.Bind(table)
	if err != nil {
		return nil, schema.Errorf(schema.CodeTypeMismatch, "its types are not this cache's: %s", schema.AsError(err).Message)
	}
	return binding, nil
}

// blame, deferred, turns a function's panic or plain error into one that names it. Troupe's own errors keep their codes.
func blame(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = schema.Errorf(schema.CodeFunctionFailed, "function %s panicked: %v", name, cause)
	} else if _, isOurs := errors.AsType[*schema.Error](*err); isOurs {
		*err = schema.Within(*err, "function %s", name)
	} else if *err != nil {
		*err = schema.Errorf(schema.CodeFunctionFailed, "function %s: %v", name, *err)
	}
}
