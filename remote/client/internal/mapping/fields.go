package mapping

import (
	"cmp"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// field is one stored field of a struct, or the whole of a key or value that is not a struct.
type field struct {
	// path leads to the field through embedded structs; it is empty for a whole value.
	path   []int
	goName string
	codec  *codec
	tag
}

// tag is what a `troupe:"..."` struct tag says.
type tag struct {
	name     string
	untagged bool
	// declared is the type that the tag gives, if any.
	declared                                           schema.Type
	affinity, index, unique, descending, notNull, text bool
	groups                                             []groupPlace
}

// groupPlace puts a field in a composite index.
type groupPlace struct {
	name  string
	order int
}

func (f *field) in(record reflect.Value) reflect.Value {
	for _, i := range f.path {
		record = record.Field(i)
	}
	return record
}

func (f *field) typeIn(record reflect.Type) reflect.Type {
	for _, i := range f.path {
		record = record.Field(i).Type
	}
	return record
}

func (f *field) set(value schema.Value, record reflect.Value) error {
	return f.blame(f.codec.set(value, f.in(record)))
}

func (f *field) blame(err error) error {
	if err == nil {
		return nil
	}
	return schema.Within(err, "field %s", cmp.Or(f.goName, f.name))
}

// fields lists a struct's exported fields, with those of embedded structs as its own.
func (b builder) fields(t reflect.Type) ([]*field, error) {
	fields, err := b.appendFields(nil, t, nil)
	if err != nil {
		return nil, err
	}
	if len(fields) == 0 && t.NumField() > 0 {
		return nil, schema.Errorf(schema.CodeTypeMismatch, "the Go type %s has no exported field to store", t)
	}
	byName := map[string]*field{}
	for _, f := range fields {
		if twin := byName[schema.Fold(f.name)]; twin != nil {
			return nil, schema.Errorf(schema.CodeBadDefinition, "fields %s and %s of %s are both named %s", twin.goName, f.goName, t, f.name)
		}
		byName[schema.Fold(f.name)] = f
	}
	return fields, nil
}

func (b builder) appendFields(fields []*field, t reflect.Type, path []int) (_ []*field, err error) {
	for declared := range t.Fields() {
		text, tagged := declared.Tag.Lookup("troupe")
		f := &field{path: slices.Concat(path, declared.Index), goName: declared.Name}
		switch {
		case text == "-":
		case declared.Anonymous && !tagged && isRecord(declared.Type):
			if fields, err = b.appendFields(fields, declared.Type, f.path); err != nil {
				return nil, err
			}
		case declared.IsExported():
			if f.tag, err = parseTag(text); err == nil {
				f.codec, err = b.codec(declared.Type)
			}
			if err != nil {
				return nil, f.blame(err)
			}
			f.name, f.untagged = cmp.Or(f.name, declared.Name), !tagged
			fields = append(fields, f)
		case tagged:
			return nil, f.blame(schema.Errorf(schema.CodeBadDefinition, "it has a tag but is not exported"))
		}
	}
	return fields, nil
}

// tagOption matches up to the next comma that is not inside parentheses, as that of DECIMAL(10,2) is.
var tagOption = regexp.MustCompile(`(?:\([^)]*\)|[^,])+`)

func parseTag(text string) (parsed tag, err error) {
	name, options, _ := strings.Cut(text, ",")
	if strings.Contains(name, "=") {
		name, options = "", text
	}
	parsed.name = strings.TrimSpace(name)
	flags := map[string]*bool{
		"affinity": &parsed.affinity, "index": &parsed.index, "unique": &parsed.unique,
		"desc": &parsed.descending, "notnull": &parsed.notNull, "text": &parsed.text,
	}
	for _, option := range tagOption.FindAllString(options, -1) {
		word, argument, _ := strings.Cut(strings.TrimSpace(option), "=")
		switch {
		case flags[word] != nil && argument == "":
			*flags[word] = true
		case word == "type":
			parsed.declared, err = schema.ParseType(argument)
		case word == "group" && argument != "":
			err = parsed.addGroup(argument)
		default:
			err = schema.Errorf(schema.CodeBadDefinition,
				"unknown tag option %q; there are affinity, index, unique, desc, text, group=NAME[:ORDER], type=TYPE and notnull", option)
		}
		if err != nil {
			return tag{}, err
		}
	}
	return parsed, nil
}

func (t *tag) addGroup(argument string) error {
	name, position, _ := strings.Cut(argument, ":")
	order, err := strconv.Atoi(cmp.Or(position, "0"))
	if err != nil {
		return schema.Errorf(schema.CodeBadDefinition, "the order in group=%s is not a number", argument)
	}
	t.groups = append(t.groups, groupPlace{name, order})
	return nil
}
