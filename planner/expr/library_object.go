package expr

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// The operators that give OQL's meaning to values whose kinds are known only when they are read.
// Like those on documents, they take and give SQL's NULL for UNDEFINED.
const (
	OpCompareObjects Op = "COMPARE OBJECTS" // (comparison, a, b)
	OpComputeObjects Op = "COMPUTE OBJECTS" // (arithmetic operator, a, b)
	OpObjectLike     Op = "OBJECT LIKE"     // (x, pattern): FALSE for all but text and NULL.
	OpObjectNVL      Op = "OBJECT NVL"      // (a, b): b if a is NULL, but not if it is UNDEFINED.
	OpOnlyElement    Op = "ONLY ELEMENT"    // (list): an error unless it has exactly one.
	OpKeysOf         Op = "KEYS OF"         // (collection): a list of the keys of its defined elements.
	OpOfClass        Op = "OF CLASS"        // (x, least, greatest): x if its schema.Class lies in that range.

	// OpSortable gives bytes that order as x's key does, and from which OpFromSortable restores x.
	OpSortable     Op = "SORTABLE OF"
	OpFromSortable Op = "FROM SORTABLE"
	// OpListPiece gives text that, concatenated with more of it, OpFromPieces turns into a list.
	OpListPiece  Op = "LIST PIECE"
	OpFromPieces Op = "FROM PIECES"
)

var objectOperators = definitions{
	OpCompareObjects: seeingNull(totalFunction(takes(text, anything, anything).gives(schema.Boolean), compareObjects)),
	OpComputeObjects: {signature: takes(text, anything, anything).gives(schema.JSON), compute: computeObjects},
	OpObjectLike:     {signature: takes(anything, text).gives(schema.Boolean), acceptsNull: true, compute: objectLike},
	OpObjectNVL:      seeingNull(totalFunction(takes(anything, anything).gives(schema.JSON), objectNVL)),
	OpOnlyElement:    {signature: takes(anything).gives(schema.JSON), compute: onlyElement},
	OpKeysOf:         totalFunction(takes(anything).gives(schema.JSON), keysOf),
	OpOfClass:        totalFunction(takes(anything, integer, integer).typedBy(likeFirst), ofClass),
	OpSortable:       totalFunction(takes(anything).gives(schema.Binary), sortable),
	OpFromSortable:   {signature: takes(anything).gives(schema.JSON), compute: fromSortable},
	OpListPiece:      seeingNull(totalFunction(takes(anything).gives(schema.Varchar), listPiece)),
	OpFromPieces:     {signature: takes(text).gives(schema.JSON), acceptsNull: true, compute: fromPieces},
}

func seeingNull(def *definition) *definition {
	def.acceptsNull = true
	return def
}

func compareObjects(in *invocation) schema.Value {
	op, a, b := Op(in.text(0)), in.args[1], in.args[2]
	switch undefined := a.IsNull() || b.IsNull(); {
	case op == OpEqual && a.IsNull() && b.IsNull():
		return schema.BoolValue(true)
	case op == OpEqual && undefined && a.Class() == b.Class(): // The other is NULL.
		return schema.BoolValue(false)
	case op == OpNotEqual && a.IsNull() != b.IsNull():
		return schema.BoolValue(true)
	case undefined:
		return schema.Value{}
	case op == OpEqual || op == OpNotEqual:
		return schema.BoolValue(schema.CompareDocuments(a, b) == 0 == (op == OpEqual))
	case a.Class() != b.Class() || !a.Class().IsOrdered():
		return schema.Value{}
	}
	accepted := map[Op]ordering{OpLess: less, OpLessEqual: less | equal, OpGreater: greater, OpGreaterEqual: greater | equal}
	return schema.BoolValue(accepted[op].admits(schema.CompareDocuments(a, b)))
}

// computeObjects types the operator anew whenever its operands' types change.
func computeObjects(in *invocation) (schema.Value, error) {
	op, operands := Op(in.text(0)), schema.Row{in.args[1].Unwrap(), in.args[2].Unwrap()}
	switch class := operands[0].Class(); {
	case class != operands[1].Class():
		return schema.Value{}, nil
	case class == schema.ClassText && op == OpAdd:
		op = OpConcat
	case class != schema.ClassNumber:
		return schema.Value{}, nil
	}
	left, right := schema.TypeOf(operands[0].Kind()), schema.TypeOf(operands[1].Kind())
	call, err := remembered(in, left.Kind.String(), right.Kind.String(), func(string, string) (Expr, error) {
		return NewCall(op, &Column{ID: 0, Typ: left}, &Column{ID: 1, Typ: right})
	})
	if err != nil {
		return schema.Value{}, err
	}
	result, err := EvaluateRow(call, in.env, operands)
	return schema.Document(result), err
}

func objectLike(in *invocation) (schema.Value, error) {
	switch subject := in.args[0]; {
	case in.args[1].IsNull() || !subject.IsNull() && subject.Class() == schema.ClassNull:
		return schema.Value{}, nil
	case subject.Class() != schema.ClassText:
		return schema.BoolValue(false), nil
	}
	in.args[0] = in.args[0].Unwrap()
	return like(in)
}

func objectNVL(in *invocation) schema.Value {
	if first := in.args[0]; first.IsNull() || first.Class() != schema.ClassNull {
		return first
	}
	return in.args[1]
}

func onlyElement(in *invocation) (schema.Value, error) {
	list := elementsOf(in)
	switch elements := slices.Collect(list.Elements()); {
	case list.IsNull():
		return list, nil
	case len(elements) == 0:
		return schema.Value{}, schema.Errorf(schema.CodeNoRows, "ELEMENT was given an empty collection")
	case len(elements) > 1:
		return schema.Value{}, schema.Errorf(schema.CodeCardinality, "ELEMENT was given a collection of more than one")
	default:
		return defined(schema.Document(elements[0])), nil
	}
}

func keysOf(in *invocation) schema.Value {
	list := elementsOf(in)
	if list.IsNull() {
		return list
	}
	var keys []schema.Value
	for element := range list.Elements() {
		if !element.IsUndefined() {
			keys = append(keys, schema.BytesValue(schema.Binary, schema.AppendDocumentKey(nil, element)))
		}
	}
	return schema.ListValue(keys)
}

func ofClass(in *invocation) schema.Value {
	if class := int64(in.args[0].Class()); class < in.integer(1) || class > in.integer(2) {
		return schema.Value{}
	}
	return in.args[0]
}

// A sortable is a key, the value's encoding, and the length of the key in this many bytes.
const keyLengthBytes = 4

func sortable(in *invocation) schema.Value {
	key := schema.AppendDocumentKey(in.buffer[:0], in.args[0])
	in.buffer = binary.BigEndian.AppendUint32(schema.AppendValue(key, in.args[0]), uint32(len(key)))
	return schema.BytesValue(schema.Binary, in.buffer)
}

func fromSortable(in *invocation) (schema.Value, error) {
	packed := in.args[0].Bytes()
	value, _, err := schema.ReadValue(packed[binary.BigEndian.Uint32(packed[len(packed)-keyLengthBytes:]):])
	return value, err
}

func listPiece(in *invocation) schema.Value {
	return schema.BytesValue(schema.Varchar, schema.AppendValue(nil, in.args[0]))
}

func fromPieces(in *invocation) (schema.Value, error) {
	elements, err := schema.ReadValues(nil, in.args[0].Bytes())
	return schema.ListValue(elements), err
}
