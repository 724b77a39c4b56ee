package schema

import (
	"iter"
	"slices"
	"strings"
)

// A JSON value's bytes are one scalar's encoding, or one of these tags and then
// the members' encodings. An object's members each follow their name, in name
// order, so that equal objects have equal bytes. Scalars keep their SQL kinds.
const (
	tagList   = 0x81
	tagObject = 0x82
	// tagUndefined stands alone.
	tagUndefined = 0x83
)

// Member is a named part of an object.
type Member struct {
	Name  string
	Value Value
}

// Document makes a JSON value of any value; NULL becomes JSON's null.
func Document(v Value) Value {
	if v.kind == JSON {
		return v
	}
	return BytesValue(JSON, AppendValue(nil, v))
}

// ListValue makes a JSON list.
func ListValue(elements []Value) Value {
	packed := []byte{tagList}
	for _, element := range elements {
		packed = AppendValue(packed, element.Unwrap())
	}
	return BytesValue(JSON, packed)
}

// ObjectValue makes a JSON object, sorting members in place. Of members with one name, the last counts.
func ObjectValue(members []Member) Value {
	slices.SortStableFunc(members, func(a, b Member) int { return strings.Compare(a.Name, b.Name) })
	packed := []byte{tagObject}
	for i, member := range members {
		if i+1 == len(members) || members[i+1].Name != member.Name {
			packed = AppendValue(appendSized(packed, member.Name), member.Value.Unwrap())
		}
	}
	return BytesValue(JSON, packed)
}

// IsList reports a JSON list.
func (v Value) IsList() bool { return v.kind == JSON && v.bytes != "" && v.bytes[0] == tagList }

// IsObject reports a JSON object.
func (v Value) IsObject() bool { return v.kind == JSON && v.bytes != "" && v.bytes[0] == tagObject }

// Unwrap is the scalar inside a JSON value that holds one. Any other value stays as it is.
func (v Value) Unwrap() Value {
	if v.kind != JSON || v.IsList() || v.IsObject() || v.IsUndefined() {
		return v
	}
	if v.bytes != "" && Kind(v.bytes[0]) == Varchar {
		text, _ := cutSized(v.bytes[1:])
		return StringValue(text)
	}
	d := decoder{rest: v.Bytes()}
	return d.value()
}

// Elements yields a list's elements, scalars unwrapped; nothing for any other value.
func (v Value) Elements() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		if !v.IsList() {
			return
		}
		for d := (decoder{rest: v.Bytes()[1:]}); len(d.rest) > 0 && yield(d.value()); {
		}
	}
}

// Members yields an object's members in name order, scalars unwrapped; nothing for any other value.
func (v Value) Members() iter.Seq2[string, Value] {
	return func(yield func(string, Value) bool) {
		if !v.IsObject() {
			return
		}
		for d := (decoder{rest: v.Bytes()[1:]}); len(d.rest) > 0 && yield(BytesValue(Varchar, d.sized()).bytes, d.value()); {
		}
	}
}

func isDocument(packed []byte, depth int) bool {
	if len(packed) == 0 || depth > MaxNesting {
		return false
	}
	if packed[0] == tagUndefined {
		return len(packed) == 1
	}
	d := decoder{rest: packed}
	if packed[0] != tagList && packed[0] != tagObject {
		return d.value().kind != JSON && !d.failed && len(d.rest) == 0
	}
	for tag := d.byte(); len(d.rest) > 0; {
		if tag == tagObject {
			d.sized()
		}
		d.checkedValue(depth)
	}
	return !d.failed
}
