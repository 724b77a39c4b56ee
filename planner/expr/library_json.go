package expr

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// jsonFunctions are SQL's ways into documents.
var jsonFunctions = definitions{
	"JSON_QUERY":  pathFunction(schema.JSON, func(found schema.Value) schema.Value { return found }, "JSON_EXTRACT"),
	"JSON_EXISTS": pathFunction(schema.Boolean, func(found schema.Value) schema.Value { return schema.BoolValue(!found.IsNull()) }),
	"JSON_VALUE": pathFunction(schema.Varchar, func(found schema.Value) schema.Value {
		if !found.Class().IsOrdered() {
			return schema.Value{}
		}
		return schema.StringValue(found.Unwrap().String())
	}),
	"JSON_LENGTH": pathFunction(schema.BigInt, func(found schema.Value) schema.Value {
		if !found.IsList() && !found.IsObject() {
			return schema.Value{}
		}
		return schema.IntValue(int64(sizeOf(found)))
	}),
	"JSON_KEYS": pathFunction(schema.JSON, func(found schema.Value) schema.Value { return listOfMembers(found, keyOfEntry) }),
}

// pathFunction takes a document and a path, which is $ if left out. What result sees is NULL where the path leads nowhere.
func pathFunction(gives schema.Kind, result func(found schema.Value) schema.Value, aliases ...string) *definition {
	document := func(arg Expr) (Expr, error) { return coerce(OpCast, arg, schema.JSON) }
	return &definition{
		signature: takes(document).optionally(text).gives(gives), aliases: aliases,
		compute: func(in *invocation) (schema.Value, error) {
			path, err := remembered(in, in.textOr(1, "$"), "", parsePath)
			if err != nil {
				return schema.Value{}, err
			}
			found := in.args[0]
			for _, step := range path {
				if step.Kind() == schema.Varchar {
					found = found.Attribute(step.Text())
				} else {
					found = found.Element(step.Int())
				}
			}
			return result(found), nil
		},
	}
}

var pathStep = regexp.MustCompile(`^(?:\.([^.\["*\s]+)|\."([^"]*)"|\['([^']*)'\]|\[(\d{1,9})\])`)

// parsePath reads a path such as $.lines[0]."unit price" as its names and positions.
func parsePath(path, _ string) (steps []schema.Value, err error) {
	rest, rooted := strings.CutPrefix(path, "$")
	for match := pathStep.FindStringSubmatch(rest); match != nil; match = pathStep.FindStringSubmatch(rest) {
		step := schema.StringValue(match[1] + match[2] + match[3])
		if position, err := strconv.ParseInt(match[4], 10, 64); err == nil {
			step = schema.IntValue(position)
		}
		steps, rest = append(steps, step), rest[len(match[0]):]
	}
	if !rooted || rest != "" {
		return nil, invalidArgument(`%.80q is no path; write one as $.lines[0]."unit price"`, path)
	}
	return steps, nil
}
