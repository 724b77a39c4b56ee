package formula

import (
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Types lists the types of the parts of an entry. The last part is the value. Before it stands
// the map's key for m[*], and the expression's place in Keys if there are several.
func (f *Formula) Types() []schema.Type {
	if f.Map != nil {
		return []schema.Type{schema.TypeOf(schema.Varchar), schema.TypeOf(schema.Binary)}
	}
	value := schema.TypeOf(f.Keys[0].Type().Kind)
	if len(f.Keys) > 1 {
		return []schema.Type{schema.TypeOf(schema.BigInt), value}
	}
	return []schema.Type{value}
}

// Hashed is what a hash index holds in place of a value.
func Hashed(value schema.Value) schema.Value { return schema.IntValue(int64(value.Hash())) }

// Evaluator finds the entries of rows. It serves one goroutine.
type Evaluator struct {
	formula   *Formula
	valueType schema.Type
	emit      func(entry schema.Row)
	// row has the inputs and the present elements.
	row, entry schema.Row
	steps      int
	env        expr.Env
}

// NewEvaluator returns an evaluator that hands each entry to emit, which may change it but not keep it.
func (f *Formula) NewEvaluator(emit func(entry schema.Row)) *Evaluator {
	types := f.Types()
	return &Evaluator{formula: f, valueType: types[len(types)-1], emit: emit}
}

// Evaluate emits the entries of a row, given its inputs. It reports false if it could not find
// them all, because an expression failed or there are more than schema.MaxIndexEntries.
func (e *Evaluator) Evaluate(inputs schema.Row) (complete bool) {
	e.row, e.steps = append(e.row[:0], inputs...), 0
	return e.iterate(e.formula.Lists)
}

// iterate takes elements as the Unnest operator does.
func (e *Evaluator) iterate(lists []expr.Expr) bool {
	switch {
	case len(lists) == 0 && e.formula.Map != nil:
		return e.emitMembers()
	case len(lists) == 0:
		return e.emitKeys()
	}
	list, err := expr.EvaluateRow(lists[0], &e.env, e.row)
	if err != nil {
		return false
	}
	depth := len(e.row)
	for element := range list.Elements() {
		if !element.IsNull() {
			element = schema.Document(element)
		}
		if e.row = append(e.row[:depth], element); !e.step() || !e.iterate(lists[1:]) {
			return false
		}
	}
	return true
}

func (e *Evaluator) step() (allowed bool) {
	e.steps++
	return e.steps <= schema.MaxIndexEntries
}

func (e *Evaluator) emitKeys() bool {
	for i, key := range e.formula.Keys {
		value, err := expr.EvaluateRow(key, &e.env, e.row)
		if err == nil {
			value, err = schema.Convert(value, e.valueType)
		}
		if err != nil {
			return false
		}
		if e.entry = e.entry[:0]; len(e.formula.Keys) > 1 {
			e.entry = append(e.entry, schema.IntValue(int64(i)))
		}
		e.entry = append(e.entry, value)
		e.emit(e.entry)
	}
	return true
}

func (e *Evaluator) emitMembers() bool {
	object, err := expr.EvaluateRow(e.formula.Map, &e.env, e.row)
	if err != nil {
		return false
	}
	for name, member := range object.Unwrap().Members() {
		if !e.step() {
			return false
		}
		e.entry = append(e.entry[:0], schema.StringValue(name), documentKey(member))
		e.emit(e.entry)
	}
	return true
}

// Misses reports whether rows may have a value for which the index has no entry. An index of m[*] has
// entries only for the keys that a map has: m['k'] is NULL for any other, and UNDEFINED if m is no map.
func (f *Formula) Misses(value schema.Value) bool {
	return f.Map != nil && (value.IsNull() || value.Text() <= documentKey(schema.Value{}).Text())
}

func documentKey(value schema.Value) schema.Value {
	return schema.BytesValue(schema.Binary, schema.AppendDocumentKey(nil, value))
}

// GivesKey reports whether a row, given its inputs, is as a key index declares: the expression equals its key.
func (f *Formula) GivesKey(inputs schema.Row) bool {
	if len(f.Keys) != 1 {
		return false
	}
	value, err := expr.EvaluateRow(f.Subject(), &expr.Env{}, inputs)
	return err == nil && schema.CompareDocuments(value, inputs[0]) == 0
}

// Subject is the first of Keys as the user wrote it, without any expr.KeyOf around it.
func (f *Formula) Subject() expr.Expr {
	if key, ok := expr.AsCall(f.Keys[0], expr.OpKey); ok {
		return key.Args[0]
	}
	return f.Keys[0]
}
