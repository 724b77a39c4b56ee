package expr

import (
	"github.com/troupe-db/troupe/schema"
)

// The operators on documents. In what they give, SQL's NULL stands for UNDEFINED and JSON's null for NULL,
// so that UNDEFINED spreads through functions and logic with no rule of its own.
const (
	OpDocument  Op = "DOCUMENT OF"  // (x): x itself as a JSON value. A cast would parse text instead.
	OpAttribute Op = "ATTRIBUTE OF" // (object, name)
	OpElementAt Op = "ELEMENT AT"   // (map, key), or (list or text, position from 0).
	OpElements  Op = "ELEMENTS OF"  // (x): the list to iterate over, of a list's elements or a map's entries.

	OpKey        Op = "KEY OF"      // (x): bytes that compare as x does with any other value. Build it with [KeyOf].
	OpKeyFloor   Op = "KEY FLOOR"   // (x): at most the key of any value that has an order with x; NULL if none has.
	OpKeyCeiling Op = "KEY CEILING" // (x): above the key of any such value.
)

var documentOperators = definitions{
	OpDocument:   totalFunction(takes(anything).gives(schema.JSON), documentOf),
	OpAttribute:  totalFunction(takes(anything, text).gives(schema.JSON), attributeOf).with(attributeKernel),
	OpElementAt:  totalFunction(takes(anything, anything).gives(schema.JSON), elementAt).with(entryKernel),
	OpElements:   totalFunction(takes(anything).gives(schema.JSON), elementsOf).with(elementsKernel),
	OpKey:        totalFunction(takes(anything).gives(schema.Binary), keyOf).with(keyKernel),
	OpKeyFloor:   totalFunction(takes(anything).gives(schema.Binary), classBound(0)),
	OpKeyCeiling: totalFunction(takes(anything).gives(schema.Binary), classBound(1)),
}

func totalFunction(s signature, compute func(in *invocation) schema.Value) *definition {
	return &definition{signature: s, total: true, compute: func(in *invocation) (schema.Value, error) { return compute(in), nil }}
}

func (d *definition) with(k kernel) *definition {
	d.kernel = k
	return d
}

// KeyOf is the key by which a value of any kind is compared, sorted, grouped and indexed.
func KeyOf(e Expr) Expr { return &Call{Op: OpKey, Args: []Expr{e}, Typ: schema.TypeOf(schema.Binary)} }

func documentOf(in *invocation) schema.Value { return defined(schema.Document(in.args[0])) }

// defined turns an UNDEFINED that came as a value into the NULL that stands for it here.
func defined(document schema.Value) schema.Value {
	if document.IsUndefined() {
		return schema.Value{}
	}
	return document
}

func attributeOf(in *invocation) schema.Value { return defined(in.args[0].Attribute(in.text(1))) }

func elementAt(in *invocation) schema.Value {
	collection, key := in.args[0].Unwrap(), in.args[1].Unwrap()
	switch {
	case collection.IsObject():
		return defined(schema.Document(collection.Member(key.String())))
	case !key.Kind().IsInteger() || key.Int() < 0:
		return schema.Value{}
	case collection.Kind() == schema.Varchar:
		if characters := []rune(collection.Text()); key.Int() < int64(len(characters)) {
			return schema.Document(schema.StringValue(string(characters[key.Int()])))
		}
	}
	return defined(collection.Element(key.Int()))
}

func elementsOf(in *invocation) schema.Value {
	if in.args[0].IsList() {
		return in.args[0]
	}
	return listOfMembers(in.args[0], entryOf)
}

func entryOf(name string, member schema.Value) schema.Value {
	return schema.ObjectValue([]schema.Member{{Name: "key", Value: schema.StringValue(name)}, {Name: "value", Value: member}})
}

func keyOfEntry(name string, _ schema.Value) schema.Value { return schema.StringValue(name) }

// listOfMembers lists a part of each member of an object. It is NULL for any other value.
func listOfMembers(object schema.Value, part func(name string, member schema.Value) schema.Value) schema.Value {
	if !object.IsObject() {
		return schema.Value{}
	}
	var parts []schema.Value
	for name, member := range object.Members() {
		parts = append(parts, part(name, member))
	}
	return schema.ListValue(parts)
}

func keyOf(in *invocation) schema.Value {
	if in.args[0].IsUndefined() {
		return schema.Value{}
	}
	in.buffer = schema.AppendDocumentKey(in.buffer[:0], in.args[0])
	return schema.BytesValue(schema.Binary, in.buffer)
}

// IsClassBound reports an OpKeyFloor or OpKeyCeiling, folded or not. Any other bound on a key is tighter.
func IsClassBound(e Expr) bool {
	if literal, ok := e.(*Literal); ok {
		return literal.Typ.Kind == schema.Binary && len(literal.Value.Text()) == 1
	}
	call, ok := e.(*Call)
	return ok && (call.Op == OpKeyFloor || call.Op == OpKeyCeiling)
}

// classBound gives the byte that starts the keys of a value's class, or of a later one.
func classBound(later schema.Class) func(in *invocation) schema.Value {
	return func(in *invocation) schema.Value {
		if class := in.args[0].Class(); class.IsOrdered() {
			return schema.BytesValue(schema.Binary, []byte{byte(class + later)})
		}
		return schema.Value{}
	}
}
