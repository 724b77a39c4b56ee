package schema

import (
	"bytes"
	"encoding/binary"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/shopspring/decimal"
)

// Undefined is OQL's UNDEFINED, the value of an attribute that an object lacks. It is a JSON value, and not NULL.
func Undefined() Value { return BytesValue(JSON, []byte{tagUndefined}) }

// IsUndefined reports [Undefined].
func (v Value) IsUndefined() bool {
	return v.kind == JSON && v.bytes != "" && v.bytes[0] == tagUndefined
}

// Member is an object's member as a document that shares the object's memory, or NULL if it has none of that name.
func (v Value) Member(name string) Value { return v.member(name, false) }

// Attribute is [Value.Member], but where no name is spelt just so, it takes the first that differs only in case.
func (v Value) Attribute(name string) Value { return v.member(name, true) }

func (v Value) member(name string, anyCase bool) (found Value) {
	if !v.IsObject() {
		return found
	}
	for rest := v.bytes[1:]; rest != ""; {
		var spelt, member string
		spelt, rest = cutSized(rest)
		if member, rest = cutDocument(rest); len(spelt) != len(name) {
			continue
		}
		if spelt == name {
			return Value{kind: JSON, bytes: member}
		}
		if anyCase && found.IsNull() && mayFoldAlike(spelt[0], name[0]) && strings.EqualFold(spelt, name) {
			found = Value{kind: JSON, bytes: member}
		}
	}
	return found
}

// mayFoldAlike rules out, by their first bytes, most names that differ in more than case.
func mayFoldAlike(a, b byte) bool { return (a^b)&^('a'-'A') == 0 || a|b >= utf8.RuneSelf }

// cutSized takes off a length and that many bytes, faster than a decoder. What is malformed counts as empty.
func cutSized(packed string) (content, rest string) {
	if packed != "" && packed[0] < 0x80 && int(packed[0]) < len(packed) {
		return packed[1:][:packed[0]], packed[1:][packed[0]:]
	}
	size, width := binary.Uvarint(StringValue(packed).Bytes())
	if width <= 0 || size > uint64(len(packed)-width) {
		return "", ""
	}
	return packed[width:][:size], packed[width:][size:]
}

// cutDocument takes off the first encoded value, as the bytes of a JSON value.
func cutDocument(packed string) (document, rest string) {
	if packed == "" {
		return "", ""
	}
	switch kind := Kind(packed[0]); {
	case kind == JSON:
		return cutSized(packed[1:])
	case kind.IsBytes():
		_, rest = cutSized(packed[1:])
	case kind.IsInteger():
		_, width := binary.Uvarint(StringValue(packed[1:]).Bytes())
		rest = packed[1+max(width, 0):]
	default:
		d := decoder{rest: StringValue(packed).Bytes()}
		d.value()
		rest = packed[len(packed)-len(d.rest):]
	}
	return packed[:len(packed)-len(rest)], rest
}

// ListReader reads a list's elements without decoding or copying them.
type ListReader struct{ rest string }

// ListReader starts on a list. Any other value has no elements.
func (v Value) ListReader() ListReader {
	if !v.IsList() {
		return ListReader{}
	}
	return ListReader{v.bytes[1:]}
}

// HasNext reports that an element is left.
func (r ListReader) HasNext() bool { return r.rest != "" }

// Next is the next element as a document. It is NULL for JSON's null, and past the end.
func (r *ListReader) Next() Value {
	var document string
	if document, r.rest = cutDocument(r.rest); document == "" || Kind(document[0]) == Null {
		return Value{}
	}
	return Value{kind: JSON, bytes: document}
}

// Element is a list's element as a document, or NULL if it has none at that position. The first is at 0.
func (v Value) Element(position int64) Value {
	for element := range v.Elements() {
		if position--; position == -1 {
			return Document(element)
		}
	}
	return Value{}
}

// Class is a set of kinds whose values can be compared with each other. The numbers are in index keys: append only.
type Class uint8

// The classes, in the order in which they sort.
const (
	ClassNull Class = iota + 1
	ClassUndefined
	ClassBoolean
	ClassNumber
	ClassText
	ClassBinary
	ClassMoment
	ClassUUID
	ClassList
	ClassObject
)

// IsOrdered reports the classes in which one value can be less than another.
func (c Class) IsOrdered() bool { return ClassBoolean <= c && c <= ClassUUID }

// Class is the class of any kind but JSON, whose values each have their own.
func (k Kind) Class() Class {
	switch {
	case k.IsNumeric():
		return ClassNumber
	case k.HasDay() || k == Time:
		return ClassMoment
	default:
		return [...]Class{Null: ClassNull, Boolean: ClassBoolean, Varchar: ClassText, Binary: ClassBinary, UUID: ClassUUID, JSON: ClassObject}[k]
	}
}

// Class is the class of the value, or of the scalar that it wraps.
func (v Value) Class() Class {
	switch {
	case v.IsList():
		return ClassList
	case v.IsUndefined():
		return ClassUndefined
	default:
		return v.Unwrap().kind.Class()
	}
}

// AppendDocumentKey appends bytes that put values of all kinds in one order: the value's class, and then its place
// in the class. Numbers compare by magnitude, and a TIME lies on 1 January 1970. No key is a prefix of another.
func AppendDocumentKey(dst []byte, v Value) []byte {
	if v = v.Unwrap(); v.kind == Varchar {
		return appendBytesKey(append(dst, byte(ClassText)), v.bytes)
	}
	class := v.Class()
	switch dst = append(dst, byte(class)); class {
	case ClassNull, ClassUndefined:
		return dst
	case ClassNumber:
		return appendNumberKey(dst, v)
	case ClassMoment:
		if v.kind == Time {
			return appendIntKey(appendIntKey(dst, v.number/1000), v.number%1000)
		}
		return appendIntKey(appendIntKey(dst, v.micros()), int64(v.fine))
	case ClassList:
		for element := range v.Elements() {
			dst = AppendDocumentKey(dst, element)
		}
		return append(dst, 0)
	case ClassObject:
		for name, member := range v.Members() {
			dst = AppendDocumentKey(appendBytesKey(append(dst, keyValue), name), member)
		}
		return append(dst, 0)
	case ClassBoolean:
		return append(dst, byte(v.number))
	default:
		return appendBytesKey(dst, v.bytes)
	}
}

// CompareDocuments orders values as their document keys do.
func CompareDocuments(a, b Value) int {
	var left, right [64]byte
	return bytes.Compare(AppendDocumentKey(left[:0], a), AppendDocumentKey(right[:0], b))
}

// appendNumberKey writes the nearest float, and then where the number lies among those that share that float.
// A float stands for the decimal that it prints as, so that 19.99 is one number however it was stored.
func appendNumberKey(dst []byte, v Value) []byte {
	const faithfulDigits, wholeFrom = 1e15, 1 << 53
	nearest := v.Float()
	dst = binary.BigEndian.AppendUint64(dst, orderedBits(nearest))
	side := 0
	switch {
	case v.kind.IsFloat() || v.bytes == "" && v.fine < 300 && -faithfulDigits < v.number && v.number < faithfulDigits:
	case math.IsInf(nearest, 0):
		side = -int(math.Copysign(1, nearest))
	case math.Abs(nearest) >= wholeFrom && math.Abs(nearest) <= math.MaxUint64:
		side = v.Decimal().Cmp(decimal.NewFromFloatWithExponent(nearest, 0))
	default:
		side = v.Decimal().Cmp(decimal.NewFromFloat(nearest))
	}
	if dst = append(dst, byte(1+side)); side != 0 {
		dst = appendDecimalKey(dst, v)
	}
	return dst
}

// orderedBits orders as floats do.
func orderedBits(f float64) uint64 {
	return uint64(FloatOrder(f+0)) ^ 1<<63 // Adding zero makes -0 positive.
}
