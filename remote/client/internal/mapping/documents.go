package mapping

import (
	"reflect"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// document makes the codec of a type that is stored as a JSON list or object.
func document(t reflect.Type, encode func(reflect.Value, int) (schema.Value, error), decode func(schema.Value, reflect.Value) error) codec {
	isList, nullable := t.Kind() == reflect.Slice || t.Kind() == reflect.Array, t.Kind() == reflect.Slice || t.Kind() == reflect.Map
	return codec{
		typ: schema.TypeOf(schema.JSON), nullable: nullable,
		encode: func(from reflect.Value, depth int) (schema.Value, error) {
			switch {
			case nullable && from.IsNil():
				return schema.Value{}, nil
			case depth >= schema.MaxNesting:
				return schema.Value{}, errTooDeep()
			}
			return encode(from, depth+1)
		},
		decode: func(value schema.Value, into reflect.Value) error {
			into.SetZero()
			switch {
			case value.Unwrap().IsNull():
				return nil
			case isList && !value.IsList() || !isList && !value.IsObject():
				return schema.Errorf(schema.CodeTypeMismatch, "%s cannot become a %s", value.Literal(), t)
			}
			return decode(value, into)
		},
	}
}

func errTooDeep() error {
	return schema.Errorf(schema.CodeLimit, "a value is nested deeper than the limit of %d levels, or refers to itself", schema.MaxNesting)
}

func (b builder) listCodec(t reflect.Type) (codec, error) {
	element, err := b.codec(t.Elem())
	return document(t, func(from reflect.Value, depth int) (list schema.Value, err error) {
		elements := make([]schema.Value, from.Len())
		for i := range elements {
			if elements[i], err = element.encode(from.Index(i), depth); err != nil {
				return schema.Value{}, err
			}
		}
		return schema.ListValue(elements), nil
	}, func(list schema.Value, into reflect.Value) error {
		count := 0
		for range list.Elements() {
			count++
		}
		if t.Kind() == reflect.Slice {
			into.Set(reflect.MakeSlice(t, count, count))
		} else if count != t.Len() {
			return schema.Errorf(schema.CodeOutOfRange, "a list of %d does not fit %s", count, t)
		}
		i := 0
		for value := range list.Elements() {
			if err := element.set(value, into.Index(i)); err != nil {
				return err
			}
			i++
		}
		return nil
	}), err
}

// mapCodec names each member by its key's text.
func (b builder) mapCodec(t reflect.Type) (codec, error) {
	key, err := b.codec(t.Key())
	if err != nil || key.typ.Kind == schema.JSON || key.nullable {
		return codec{}, errCannotStore(t)
	}
	element, err := b.codec(t.Elem())
	return document(t, func(from reflect.Value, depth int) (schema.Value, error) {
		members := make([]schema.Member, 0, from.Len())
		for entry := from.MapRange(); entry.Next(); {
			name, err := key.encode(addressable(entry.Key()), depth)
			if err != nil {
				return schema.Value{}, err
			}
			value, err := element.encode(addressable(entry.Value()), depth)
			if err != nil {
				return schema.Value{}, err
			}
			members = append(members, schema.Member{Name: name.String(), Value: value})
		}
		return schema.ObjectValue(members), nil
	}, func(object schema.Value, into reflect.Value) error {
		into.Set(reflect.MakeMap(t))
		for name, value := range object.Members() {
			k, v := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
			if err := key.set(schema.StringValue(name), k); err != nil {
				return err
			}
			if err := element.set(value, v); err != nil {
				return err
			}
			into.SetMapIndex(k, v)
		}
		return nil
	}), err
}

func (b builder) structCodec(t reflect.Type) (codec, error) {
	fields, err := b.fields(t)
	byName := map[string]*field{}
	for _, f := range fields {
		byName[strings.ToLower(f.name)] = f
	}
	return document(t, func(from reflect.Value, depth int) (object schema.Value, err error) {
		members := make([]schema.Member, len(fields))
		for i, f := range fields {
			members[i].Name = f.name
			if members[i].Value, err = f.codec.encode(f.in(from), depth); err != nil {
				return schema.Value{}, err
			}
		}
		return schema.ObjectValue(members), nil
	}, func(object schema.Value, into reflect.Value) error {
		for name, value := range object.Members() {
			if f := byName[strings.ToLower(name)]; f != nil {
				if err := f.set(value, into); err != nil {
					return err
				}
			}
		}
		return nil
	}), err
}

func rawJSONCodec() codec {
	return codec{
		typ: schema.TypeOf(schema.JSON), nullable: true,
		encode: func(from reflect.Value, _ int) (schema.Value, error) {
			if from.IsNil() {
				return schema.Value{}, nil
			}
			return schema.ParseJSON(string(from.Bytes()))
		},
		decode: func(value schema.Value, into reflect.Value) error {
			into.SetBytes(value.AppendJSON(nil))
			return nil
		},
	}
}

// addressable copies a value to where a codec can take its address.
func addressable(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	return copied
}
