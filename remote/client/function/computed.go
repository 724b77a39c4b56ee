package function

import (
	"cmp"
	"reflect"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// Scalar makes a function that SQL, OQL and client.Where can call. It is a func(A, B, ...) R, or one that returns
// (R, error), over any types that a cache can store. NULL for a parameter that cannot hold it gives NULL without a call.
func Scalar(name string, function any) Function {
	c, err := newComputed(name, function, 0)
	if err != nil {
		return Function{name: name, err: err}
	}
	c.Start = func() schema.Computation {
		return func(args []schema.Value) (schema.Value, error) { return c.call(nil, args) }
	}
	return Function{name: name, computed: &c.Function}
}

// OfEntry makes a function of a cache's entry, for client.Filter if it returns a bool, or for client.Transform.
// It is like a [Scalar], with the entry's key and value as its first two parameters.
func OfEntry(name string, function any) Function {
	c, err := newComputed(name, function, 2)
	if err != nil {
		return Function{name: name, err: err}
	}
	key, value := c.body.Type().In(0), c.body.Type().In(1)
	shape, err := mapping.Describe(key, value, name, "")
	c.OfEntry = true
	c.Start = func() schema.Computation { return (&entryCall{computed: c, shape: shape}).compute }
	return Function{name: name, computed: &c.Function, err: err}
}

// computed is a Go function, with the means to translate its arguments and its result.
type computed struct {
	schema.Function
	body       reflect.Value
	parameters []mapping.Converter
	result     mapping.Converter
}

// newComputed leaves some leading parameters to its caller.
func newComputed(name string, function any, leading int) (c *computed, err error) {
	t := reflect.TypeOf(function)
	switch {
	case t == nil || t.Kind() != reflect.Func || t.IsVariadic():
		return nil, schema.Errorf(schema.CodeBadDefinition, "a %T is not a function with a fixed number of parameters", function)
	case t.NumIn() < leading:
		return nil, schema.Errorf(schema.CodeBadDefinition, "it must take a key and a value")
	case t.NumOut() != 1 && (t.NumOut() != 2 || t.Out(1) != reflect.TypeFor[error]()):
		return nil, schema.Errorf(schema.CodeBadDefinition, "it must return a value, or a value and an error")
	}
	c = &computed{Function: schema.Function{Name: name}, body: reflect.ValueOf(function)}
	for _, in := range slices.Collect(t.Ins())[leading:] {
		parameter, err := mapping.NewConverter(in)
		if err != nil {
			return nil, err
		}
		c.parameters, c.Parameters = append(c.parameters, parameter), append(c.Parameters, parameter.Type())
	}
	if c.result, err = mapping.NewConverter(t.Out(0)); err != nil {
		return nil, err
	}
	c.Result = c.result.Type()
	return c, nil
}

func (c *computed) call(in []reflect.Value, args []schema.Value) (result schema.Value, err error) {
	defer blame(c.Name, &err)
	if len(args) != len(c.parameters) {
		return result, schema.Errorf(schema.CodeUnknownFunction, "it takes %d argument(s), not %d", len(c.parameters), len(args))
	}
	for i, parameter := range c.parameters {
		if args[i].IsNull() && !parameter.Nullable() {
			return result, nil
		}
		arg, err := parameter.Decode(args[i])
		if err != nil {
			return result, schema.Within(err, "argument %d", i+1)
		}
		in = append(in, arg)
	}
	out := c.body.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		return result, out[1].Interface().(error)
	}
	return c.result.Encode(out[0])
}

// entryCall is one place in a query where a function of an entry is called.
type entryCall struct {
	*computed
	shape *mapping.Shape
	// binding is to the table whose encoding is given.
	binding  *mapping.Binding
	encoding string
}

func (e *entryCall) compute(args []schema.Value) (result schema.Value, err error) {
	entry, args, err := e.readEntry(args)
	if err != nil {
		return result, err
	}
	return e.call(entry, args)
}

// readEntry makes a key and a value of the leading arguments, and returns the others.
func (e *entryCall) readEntry(args []schema.Value) (entry []reflect.Value, rest []schema.Value, err error) {
	defer blame(e.Name, &err)
	if err := e.bind(args[0].Text()); err != nil {
		return nil, nil, err
	}
	end := 1 + len(e.binding.Table.Columns)
	key, value := reflect.New(e.body.Type().In(0)).Elem(), reflect.New(e.body.Type().In(1)).Elem()
	return []reflect.Value{key, value}, args[end:], cmp.Or(e.binding.ReadKey(args[1:end], key), e.binding.ReadValue(args[1:end], value))
}

func (e *entryCall) bind(encoding string) error {
	if e.binding != nil && e.encoding == encoding {
		return nil
	}
	table, err := schema.DecodeTable([]byte(encoding))
	if err != nil {
		return err
	}
	if e.binding, err = bindShape(e.shape, table); err != nil {
		return err
	}
	e.encoding = strings.Clone(encoding)
	return nil
}
