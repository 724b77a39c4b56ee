package mapping

import (
	"reflect"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// nestedFields describes the structs inside a storable type, or is nil if no tag in them renames a field.
func nestedFields(t reflect.Type) []schema.NestedField {
	n := nesting{numbers: map[reflect.Type]int{}}
	n.add(schema.NestedField{}, t)
	if !slices.ContainsFunc(n.fields, func(f schema.NestedField) bool { return !strings.EqualFold(f.Name, f.Field) }) {
		return nil
	}
	return n.fields
}

type nesting struct {
	fields  []schema.NestedField
	numbers map[reflect.Type]int
}

func (n *nesting) add(nested schema.NestedField, t reflect.Type) {
	// A collection may be of its own type, and then holds no struct.
	for seen := map[reflect.Type]bool{}; !seen[t] && !isText(t); {
		switch seen[t] = true; {
		case t.Kind() == reflect.Pointer:
			t = t.Elem()
		case isNullWrapper(t):
			t = t.Field(0).Type
		case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
			t, nested.Layers = t.Elem(), nested.Layers+schema.ListLayer
		case t.Kind() == reflect.Map:
			t, nested.Layers = t.Elem(), nested.Layers+schema.MapLayer
		}
	}
	if isRecord(t) {
		nested.Holds = n.number(t)
	}
	n.fields = append(n.fields, nested)
}

// number adds a struct's fields when it is first met.
func (n *nesting) number(t reflect.Type) int {
	if n.numbers[t] == 0 {
		n.numbers[t] = len(n.numbers) + 1
		fields, _ := builder{}.fields(t) // the type has a codec already
		for _, f := range fields {
			n.add(schema.NestedField{In: n.numbers[t], Name: f.name, Field: f.goName}, f.typeIn(t))
		}
	}
	return n.numbers[t]
}
