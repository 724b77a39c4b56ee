package oql

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// entryLayer is one entry of a map.
const entryLayer = "e"

// nesting follows a path through the Go types inside a column. The zero nesting knows nothing of its value.
type nesting struct {
	fields []schema.NestedField
	// layers and holds are as in [schema.NestedField].
	layers string
	holds  int
}

func nestingOf(column schema.Column) nesting {
	_, whole := nesting{fields: column.Nested}.attribute("")
	return whole
}

// attribute gives the name under which documents hold an attribute, and the nesting of its value.
func (n nesting) attribute(name string) (string, nesting) {
	part, isView := regionViews[name]
	switch {
	case n.layers == "":
		return n.field(name)
	case isView && part == "value":
		return name, n.through(schema.MapLayer, schema.ListLayer)
	case isView && part == "":
		return name, n.through(schema.MapLayer, schema.ListLayer+entryLayer)
	case strings.EqualFold(name, "value") && strings.HasPrefix(n.layers, entryLayer):
		return name, n.through(entryLayer, "")
	default:
		return name, n.through(schema.MapLayer, "")
	}
}

// field prefers a stored name to a Go name.
func (n nesting) field(name string) (string, nesting) {
	i := slices.IndexFunc(n.fields, func(f schema.NestedField) bool { return f.In == n.holds && strings.EqualFold(f.Name, name) })
	if i < 0 {
		if i = slices.IndexFunc(n.fields, func(f schema.NestedField) bool { return f.In == n.holds && strings.EqualFold(f.Field, name) }); i < 0 {
			return name, nesting{}
		}
		name = n.fields[i].Name
	}
	return name, nesting{n.fields, n.fields[i].Layers, n.fields[i].Holds}
}

// element is the nesting of a list's element or a map's value.
func (n nesting) element() nesting {
	if strings.HasPrefix(n.layers, schema.MapLayer) {
		return n.through(schema.MapLayer, "")
	}
	return n.through(schema.ListLayer, "")
}

// iterated is the nesting of an iterator's variable.
func (n nesting) iterated() nesting {
	if strings.HasPrefix(n.layers, schema.MapLayer) {
		return n.through(schema.MapLayer, entryLayer)
	}
	return n.element()
}

// through replaces the outermost layer, if it is the given one.
func (n nesting) through(layer, replacement string) nesting {
	inner, found := strings.CutPrefix(n.layers, layer)
	if !found {
		return nesting{}
	}
	n.layers = replacement + inner
	return n
}
