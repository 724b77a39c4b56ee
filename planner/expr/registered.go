package expr

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// opRegistered is (name, argument...). Each node finds the name among its own Env.Functions.
const opRegistered Op = "REGISTERED FUNCTION"

var registeredOperators = definitions{
	opRegistered: {signature: takes(text).optionally(anything).orMore(), compute: computeRegistered, acceptsNull: true, stability: perStatement},
}

// Registered calls a user's function.
func Registered(function *schema.Function, args ...Expr) (Expr, error) {
	first := len(args) - len(function.Parameters)
	if first < 0 || first > 0 && !function.OfEntry {
		return nil, schema.Errorf(schema.CodeUnknownFunction, "%s takes %d argument(s), not %d", function.Name, len(function.Parameters), len(args))
	}
	args = slices.Clone(args)
	for i, parameter := range function.Parameters {
		if parameter.Kind == schema.JSON {
			continue
		}
		var err error
		if args[first+i], err = Assign(args[first+i], parameter); err != nil {
			return nil, schema.Within(err, "argument %d of %s", i+1, function.Name)
		}
	}
	return &Call{Op: opRegistered, Args: slices.Insert(args, 0, Constant(schema.StringValue(function.Name))), Typ: function.Result}, nil
}

func computeRegistered(in *invocation) (schema.Value, error) {
	compute, started := in.memo.(schema.Computation)
	if !started {
		function, err := in.env.Functions.Find(in.text(0))
		if err != nil {
			return schema.Value{}, err
		}
		compute = function.Start()
		in.memo = compute
	}
	result, err := compute(in.args[1:])
	if err != nil {
		return result, err
	}
	return schema.Convert(result, in.Typ) // It was typed by the planning node's function, which may be another build's.
}
