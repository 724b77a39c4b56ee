package expr

import (
	"slices"
	"strings"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// Env is what a run of a statement supplies to its expressions.
type Env struct {
	Parameters []schema.Value
	// Now is the time that CURRENT_TIMESTAMP and its kin give, the same on every node.
	Now time.Time
	// Functions are those that the user has registered on this node.
	Functions schema.Functions
}

// Evaluate computes an expression that reads no column. The result may share memory with e and env.
func Evaluate(e Expr, env *Env) (schema.Value, error) { return EvaluateRow(e, env, nil) }

// EvaluateRow computes an expression whose columns are positions in row. For many rows, [Compile] it instead.
func EvaluateRow(e Expr, env *Env, row schema.Row) (schema.Value, error) {
	switch e := e.(type) {
	case *Literal:
		return e.Value, nil
	case *Parameter:
		return env.parameter(e)
	case *Call:
		return evaluateCall(e, env, row)
	case *Column:
		if int(e.ID) < len(row) {
			return row[e.ID], nil
		}
	}
	return schema.Value{}, schema.Errorf(schema.CodeInternal, "%s has no value here", e)
}

func (env *Env) parameter(p *Parameter) (schema.Value, error) {
	if env == nil || p.Index >= len(env.Parameters) {
		return schema.Value{}, schema.Errorf(schema.CodeParameterCount, "parameter %d has no value", p.Index+1)
	}
	if value := env.Parameters[p.Index]; value.IsNull() || value.Type() == p.Typ {
		return value, nil
	}
	return schema.Convert(env.Parameters[p.Index], p.Typ)
}

func evaluateCall(call *Call, env *Env, row schema.Row) (value schema.Value, err error) {
	switch call.Op {
	case OpAnd, OpOr:
		return evaluateConnective(call, env, row)
	case OpCase:
		return evaluateCase(call.Args, env, row)
	case OpCoalesce:
		for _, arg := range call.Args {
			if value, err = EvaluateRow(arg, env, row); err != nil || !value.IsNull() {
				break
			}
		}
		return value, err
	case OpCast, OpAssign: // Nearly every parameter passes through one, and this way allocates nothing.
		if value, err = EvaluateRow(call.Args[0], env, row); err != nil {
			return value, err
		}
		return call.convert(value)
	}
	in := newInvocation(call)
	in.env = env
	for i, arg := range call.Args {
		if in.args[i], err = EvaluateRow(arg, env, row); err != nil {
			return value, err
		}
	}
	return in.invoke()
}

func evaluateConnective(call *Call, env *Env, row schema.Row) (schema.Value, error) {
	decisive := schema.BoolValue(call.Op == OpOr)
	result := schema.BoolValue(call.Op == OpAnd)
	for _, arg := range call.Args {
		value, err := EvaluateRow(arg, env, row)
		if err != nil || value == decisive {
			return value, err
		}
		if value.IsNull() {
			result = value
		}
	}
	return result, nil
}

func evaluateCase(args []Expr, env *Env, row schema.Row) (schema.Value, error) {
	for ; len(args) > 1; args = args[2:] {
		holds, err := EvaluateRow(args[0], env, row)
		if err != nil {
			return holds, err
		}
		if holds.Bool() {
			return EvaluateRow(args[1], env, row)
		}
	}
	return EvaluateRow(args[0], env, row)
}

// invocation is one call site of a function, with the arguments of the current row.
type invocation struct {
	*Call
	def  *definition
	env  *Env
	args []schema.Value
	// memo is what the function keeps from row to row, such as a compiled pattern, and memoKey what it was made of.
	memo    any
	memoKey [2]string
	// buffer holds the bytes of the latest result, for a function that would otherwise allocate in every row.
	buffer []byte
}

func newInvocation(call *Call) *invocation {
	return &invocation{Call: call, def: library[call.Op], args: make([]schema.Value, len(call.Args))}
}

func (in *invocation) invoke() (schema.Value, error) {
	if !in.def.acceptsNull && slices.ContainsFunc(in.args, schema.Value.IsNull) {
		return schema.Value{}, nil
	}
	return in.def.compute(in)
}

func (in *invocation) text(i int) string   { return in.args[i].Text() }
func (in *invocation) integer(i int) int64 { return in.args[i].Int() }

// textOr is an optional argument, or else its default.
func (in *invocation) textOr(i int, absent string) string {
	if i < len(in.args) {
		return in.text(i)
	}
	return absent
}

// integerOr is an optional argument, or else its default.
func (in *invocation) integerOr(i int, absent int64) int64 {
	if i < len(in.args) {
		return in.integer(i)
	}
	return absent
}

// remembered returns compile(a, b), calling it only when a or b differs from the row before.
func remembered[T any](in *invocation, a, b string, compile func(a, b string) (T, error)) (T, error) {
	if compiled, ok := in.memo.(T); ok && in.memoKey == [2]string{a, b} {
		return compiled, nil
	}
	key := [2]string{strings.Clone(a), strings.Clone(b)} // The arguments share the memory of their batch.
	compiled, err := compile(key[0], key[1])
	if err == nil {
		in.memo, in.memoKey = compiled, key
	}
	return compiled, err
}
