package expr

import (
	"maps"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// OpProperty is (x, name, onObjects): x's attribute, or else what the built-in method of that name gives.
// Unless onObjects is true, an object that lacks the attribute is not asked for the method.
const OpProperty Op = "PROPERTY OF"

const methodPrefix = "METHOD "

// method is one of OQL's built-in methods. A name may have several, for different receivers or arguments.
type method struct {
	name string
	// takes has the class of the receiver and of each argument.
	takes []schema.Class
	// compute sees its arguments unwrapped and of those classes. It gives NULL for UNDEFINED.
	compute func(in *invocation) (schema.Value, error)
	gives   schema.Kind
	mayFail bool
}

// anyClass stands for a receiver or an argument of whatever class.
const anyClass schema.Class = 0

// on starts a method, which is completes.
func on(takes ...schema.Class) method { return method{takes: takes} }

func (m method) is(name string, gives schema.Kind, compute func(args []schema.Value) schema.Value) method {
	m.name, m.gives = name, gives
	m.compute = func(in *invocation) (schema.Value, error) { return compute(in.args), nil }
	return m
}

func (m method) tests(name string, holds func(args []schema.Value) bool) method {
	return m.is(name, schema.Boolean, func(args []schema.Value) schema.Value { return schema.BoolValue(holds(args)) })
}

func (m method) counts(name string, count func(args []schema.Value) int) method {
	return m.is(name, schema.BigInt, func(args []schema.Value) schema.Value { return schema.IntValue(int64(count(args))) })
}

func (m method) tries(name string, gives schema.Kind, compute func(in *invocation) (schema.Value, error)) method {
	m.name, m.gives, m.compute, m.mayFail = name, gives, compute, true
	return m
}

// fits reports whether the method takes values of these classes, some of which may be unknown.
func (m method) fits(classes []schema.Class) bool {
	return slices.EqualFunc(m.takes, classes, func(a, b schema.Class) bool { return a == b || a == anyClass || b == anyClass })
}

// overloads are the methods of one name. They all give the same kind.
type overloads []method

var methods = methodsByName(slices.Concat(generalMethods(), collectionMethods(), textMethods()))

func methodsByName(all []method) map[string]overloads {
	byName := map[string]overloads{}
	for _, m := range all {
		byName[m.name] = append(byName[m.name], m)
	}
	return byName
}

// compute is UNDEFINED where no overload takes the values at hand, so that one odd document fails no query.
func (o overloads) compute(in *invocation) (schema.Value, error) {
	var room [4]schema.Class
	classes := room[:0]
	for i, arg := range in.args {
		in.args[i], classes = arg.Unwrap(), append(classes, arg.Class())
	}
	for _, m := range o {
		if m.fits(classes) && !in.args[0].IsNull() {
			return m.compute(in)
		}
	}
	return schema.Value{}, nil
}

func methodOperators() definitions {
	all := definitions{
		OpProperty: {signature: takes(anything, text, Condition).gives(schema.JSON), total: true, compute: property},
	}
	for name, o := range methods {
		all[Op(methodPrefix+name)] = &definition{
			signature: takes(anything).orMore().gives(o[0].gives), compute: o.compute,
			total: !slices.ContainsFunc(o, func(m method) bool { return m.mayFail }),
		}
	}
	return all
}

// MethodNames lists the built-in methods.
func MethodNames() []string { return slices.Sorted(maps.Keys(methods)) }

// Method calls a built-in method on the first of args. It is nil if there is none that could take them.
func Method(name string, args ...Expr) Expr {
	classes := make([]schema.Class, len(args))
	for i, arg := range args {
		if kind := arg.Type().Kind; kind != schema.JSON && kind != schema.Null {
			classes[i] = kind.Class()
		}
	}
	o := methods[name]
	if !slices.ContainsFunc(o, func(m method) bool { return m.fits(classes) }) {
		return nil
	}
	return &Call{Op: Op(methodPrefix + name), Args: args, Typ: schema.TypeOf(o[0].gives)}
}

// GetterAttribute is firstName for getFirstName, and active for isActive. Any other name is its own attribute.
func GetterAttribute(name string) (attribute string, isGetter bool) {
	for _, prefix := range []string{"get", "is"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok && rest != "" && 'A' <= rest[0] && rest[0] <= 'Z' {
			return strings.ToLower(rest[:1]) + rest[1:], true
		}
	}
	return name, false
}

func property(in *invocation) (schema.Value, error) {
	receiver, name := in.args[0], in.text(1)
	attribute, _ := GetterAttribute(name)
	for _, spelling := range []string{name, attribute} {
		if found := receiver.Attribute(spelling); !found.IsNull() {
			return defined(found), nil
		}
	}
	if receiver.IsObject() && !in.args[2].Bool() {
		return schema.Value{}, nil
	}
	result, err := methods[name].compute(&invocation{Call: in.Call, args: in.args[:1]})
	if result.IsNull() {
		return result, err
	}
	return schema.Document(result), err
}
