package transfer

import (
	"math"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// A document may hold values that JSON has no form for. As plain strings they would be imported as strings,
// so a file has each under a label: {"$DATE": "2009-03-04"}. An object that looks like that goes under "$JSON".

var labelledKinds = []schema.Kind{
	schema.Real, schema.Double, schema.Binary, schema.Date, schema.Time, schema.Timestamp, schema.TimestampTZ, schema.UUID, schema.JSON,
}

func underLabel(kind schema.Kind, content schema.Value) schema.Value {
	return schema.ObjectValue([]schema.Member{{Name: "$" + kind.String(), Value: content}})
}

// cutLabel reports an object whose only member is named by a label.
func cutLabel(object schema.Value) (kind schema.Kind, content schema.Value, found bool) {
	for name, member := range object.Members() {
		kindName, isMarked := strings.CutPrefix(name, "$")
		i := slices.IndexFunc(labelledKinds, func(k schema.Kind) bool { return k.String() == kindName })
		if found || !isMarked || i < 0 {
			return schema.Null, schema.Value{}, false
		}
		kind, content, found = labelledKinds[i], member, true
	}
	return kind, content, found
}

// labelled is a document, or a part of one, as a file holds it.
func labelled(part schema.Value) schema.Value {
	part = part.Unwrap()
	switch kind := part.Kind(); {
	case kind == schema.JSON:
		if _, _, looksLabelled := cutLabel(part); looksLabelled {
			return underLabel(kind, mapParts(part, labelled))
		}
		return mapParts(part, labelled)
	case !slices.Contains(labelledKinds, kind), kind.IsFloat() && !math.IsNaN(part.Float()) && !math.IsInf(part.Float(), 0):
		return part
	default:
		return underLabel(kind, schema.StringValue(part.String()))
	}
}

// unlabelled undoes labelled. What does not fit its label stays as it is.
func unlabelled(part schema.Value) schema.Value {
	switch kind, content, found := cutLabel(part); {
	case found && kind == schema.JSON && content.IsObject():
		part = content
	case found && kind != schema.JSON && content.Kind() == schema.Varchar:
		if value, err := schema.Convert(content, schema.TypeOf(kind)); err == nil {
			return value
		}
	}
	return mapParts(part, unlabelled)
}

// mapParts replaces a list's elements or an object's members.
func mapParts(whole schema.Value, replace func(schema.Value) schema.Value) schema.Value {
	switch {
	case whole.IsList():
		var elements []schema.Value
		for element := range whole.Elements() {
			elements = append(elements, replace(element))
		}
		return schema.ListValue(elements)
	case whole.IsObject():
		var members []schema.Member
		for name, member := range whole.Members() {
			members = append(members, schema.Member{Name: name, Value: replace(member)})
		}
		return schema.ObjectValue(members)
	default:
		return whole
	}
}
