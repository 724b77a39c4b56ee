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
	reader := json.NewDecoder(strings.NewReader(text))
	reader.UseNumber()
	var tree any
	if err := reader.Decode(&tree); err != nil {
		return Value{}, Errorf(CodeBadValue, "%s is not valid JSON: %v", StringValue(text).Literal(), err)
	}
	if strings.TrimSpace(text[reader.InputOffset():]) != "" {
		return Value{}, Errorf(CodeBadValue, "%s holds more than one JSON value", StringValue(text).Literal())
	}
	parsed, err := fromJSONTree(tree, 1)
	return Document(parsed), err
}

func fromJSONTree(tree any, depth int) (parsed Value, err error) {
	if depth > MaxNesting {
		return Value{}, Errorf(CodeLimit, "a document is nested deeper than the limit of %d levels", MaxNesting)
	}
	switch node := tree.(type) {
	case bool:
		return BoolValue(node), nil
	case string:
		return StringValue(node), nil
	case json.Number:
		return ParseExact(node.String())
	case []any:
		elements := make([]Value, len(node))
		for i, element := range node {
			if elements[i], err = fromJSONTree(element, depth+1); err != nil {
				return Value{}, err
			}
		}
		return ListValue(elements), nil
	case map[string]any:
		members := make([]Member, 0, len(node))
		for name, member := range node {
			if parsed, err = fromJSONTree(member, depth+1); err != nil {
				return Value{}, err
			}
			members = append(members, Member{name, parsed})
		}
		return ObjectValue(members), nil
	default:
		return Value{}, nil
	}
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
