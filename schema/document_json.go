package schema

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"unicode/utf8"
)

// ParseJSON reads JSON text as a document. Numbers stay exact.
func ParseJSON(text string) (Value, error) {
	if source := StringValue(text); !json.Valid(source.Bytes()) {
		return Value{}, Errorf(CodeBadValue, "%s is not valid JSON: %v", source.Literal(), json.Unmarshal(source.Bytes(), new(any)))
	}
	parsed, err := (&validJSON{text}).value(1)
	return Document(parsed), err
}

// validJSON is what is left to read of a text that package json has checked.
// Decoding it there, into maps and slices, would take twice as long again.
type validJSON struct{ rest string }

// peek passes spaces and separators, which say nothing in a valid text, and returns what follows them.
func (j *validJSON) peek() byte {
	for j.rest[0] <= ' ' || j.rest[0] == ',' || j.rest[0] == ':' {
		j.take(1)
	}
	return j.rest[0]
}

func (j *validJSON) take(size int) (taken string) {
	taken, j.rest = j.rest[:size], j.rest[size:]
	return taken
}

func (j *validJSON) value(depth int) (Value, error) {
	if depth > MaxNesting {
		return Value{}, Errorf(CodeLimit, "a document is nested deeper than the limit of %d levels", MaxNesting)
	}
	switch j.peek() {
	case '"':
		return StringValue(j.text()), nil
	case '[':
		return j.list(depth)
	case '{':
		return j.object(depth)
	}
	switch word := j.take(len(j.rest) - len(strings.TrimLeft(j.rest, "0123456789+-.Eaeflnrstu"))); word {
	case "null":
		return Value{}, nil
	case "true", "false":
		return BoolValue(word == "true"), nil
	default:
		return ParseExact(word)
	}
}

func (j *validJSON) list(depth int) (Value, error) {
	elements := make([]Value, 0, 8)
	for j.take(1); j.peek() != ']'; {
		element, err := j.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		elements = append(elements, element)
	}
	j.take(1)
	return ListValue(elements), nil
}

func (j *validJSON) object(depth int) (Value, error) {
	members := make([]Member, 0, 8)
	for j.take(1); j.peek() != '}'; {
		name := j.text()
		member, err := j.value(depth + 1)
		if err != nil {
			return Value{}, err
		}
		members = append(members, Member{name, member})
	}
	j.take(1)
	return ObjectValue(members), nil
}

func (j *validJSON) text() string {
	end := 1
	for ; j.rest[end] != '"'; end++ {
		if j.rest[end] == '\\' {
			end++
		}
	}
	quoted := j.take(end + 1)
	if !strings.Contains(quoted, `\`) && utf8.ValidString(quoted) {
		return quoted[1:end]
	}
	var unescaped string
	_ = json.Unmarshal([]byte(quoted), &unescaped) // It is valid.
	return unescaped
}

// AppendJSON appends any value as JSON text. What JSON has no form for becomes a string.
func (v Value) AppendJSON(dst []byte) []byte {
	switch v = v.Unwrap(); {
	case v.IsNull() || v.IsUndefined():
		return append(dst, "null"...)
	case v.IsList():
		dst = append(dst, '[')
		for element := range v.Elements() {
			dst = append(element.AppendJSON(dst), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), ']')
	case v.IsObject():
		dst = append(dst, '{')
		for name, member := range v.Members() {
			dst = append(member.AppendJSON(append(appendJSONString(dst, name), ':')), ',')
		}
		return append(bytes.TrimSuffix(dst, []byte(",")), '}')
	case v.kind <= Decimal, v.kind.IsFloat() && !math.IsNaN(v.Float()) && !math.IsInf(v.Float(), 0):
		return v.AppendString(dst)
	case v.kind == Varchar:
		return appendJSONString(dst, v.bytes)
	default: // The text of no other kind has anything to escape.
		return append(v.AppendString(append(dst, '"')), '"')
	}
}

func appendJSONString(dst []byte, s string) []byte {
	if !strings.ContainsFunc(s, needsJSONEscape) {
		return append(append(append(dst, '"'), s...), '"')
	}
	out := bytes.NewBuffer(dst)
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string into a buffer cannot fail
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

func needsJSONEscape(r rune) bool {
	return r < ' ' || r == '"' || r == '\\' || r == '\u2028' || r == '\u2029' || r == utf8.RuneError
}
