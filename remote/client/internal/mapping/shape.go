package mapping

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// Shape is the table that a key type and a value type describe.
type Shape struct {
	Table *schema.Table
	// Each field comes with the id of its column in Table.
	key, value []boundField
	// indirect says that the value type is a pointer to the struct that has the fields.
	indirect bool
}

// Describe works out the table for a cache. It is named tableName, or else after the value's struct or the cache.
func Describe(key, value reflect.Type, cache, tableName string) (*Shape, error) {
	s := &Shape{indirect: value.Kind() == reflect.Pointer && isRecord(value.Elem())}
	if s.indirect {
		value = value.Elem()
	}
	if structName, _, _ := strings.Cut(value.Name(), "["); tableName == "" && isRecord(value) {
		tableName = structName
	}
	s.Table = &schema.Table{Schema: cache, Cache: cache, Name: cmp.Or(tableName, cache), KeyType: key.String(), ValueType: value.String()}
	var err error
	if s.key, err = s.addColumns(key, schema.KeyName); err != nil {
		return nil, err
	}
	for _, f := range s.key {
		s.Table.Key = append(s.Table.Key, f.id)
	}
	if s.value, err = s.addColumns(value, schema.ValueName); err != nil {
		return nil, err
	}
	s.addIndexes()
	return s, s.Table.Prepare()
}

// fieldsOf lists a struct's fields. Any other type is one field, with the given name.
func fieldsOf(t reflect.Type, wholeName string) ([]*field, error) {
	if isRecord(t) {
		return builder{}.fields(t)
	}
	c, err := codecOf(t)
	return []*field{{codec: c, tag: tag{name: wholeName}}}, err
}

func (s *Shape) addColumns(t reflect.Type, wholeName string) (bound []boundField, err error) {
	fields, err := fieldsOf(t, wholeName)
	if err != nil {
		return nil, err
	}
	for _, f := range fields {
		column := schema.Column{Name: f.name, Type: cmp.Or(f.declared, f.codec.typ), NotNull: f.notNull, Hidden: f.untagged, Field: f.goName}
		if !schema.Converts(f.codec.typ.Kind, column.Type.Kind) {
			return nil, f.blame(schema.Errorf(schema.CodeTypeMismatch, "a %s cannot be stored as %s", f.codec.typ, column.Type))
		}
		column.Nested = nestedFields(f.typeIn(t))
		// A value may repeat a field of the key; both then stand for one column.
		if s.Table.ColumnNamed(f.name) == nil {
			s.Table.AddColumn(column)
		}
		id := s.Table.ColumnNamed(f.name).ID
		if f.affinity && wholeName == schema.ValueName && !s.Table.IsKey(id) {
			return nil, f.blame(schema.Errorf(schema.CodeBadDefinition, "only a field of the key can be the affinity"))
		}
		if f.affinity && !slices.Contains(s.Table.Affinity, id) {
			s.Table.Affinity = append(s.Table.Affinity, id)
		}
		bound = append(bound, boundField{field: f, id: id})
	}
	return bound, nil
}

func (s *Shape) addIndexes() {
	type member struct {
		column schema.IndexColumn
		order  int
	}
	groups := map[string][]member{}
	for _, f := range slices.Concat(s.key, s.value) {
		column := schema.IndexColumn{Column: f.id, Descending: f.descending}
		name := s.Table.Name + "_" + f.name + "_IDX"
		if (f.index || f.unique || f.descending && len(f.groups) == 0) && s.Table.IndexNamed(name) == nil {
			s.Table.AddIndex(schema.Index{Name: name, Columns: []schema.IndexColumn{column}, Unique: f.unique})
		}
		if name := s.Table.Name + "_" + f.name + "_TEXT"; f.text && s.Table.IndexNamed(name) == nil {
			s.Table.AddIndex(schema.Index{Name: name, Kind: schema.TextIndex, Columns: []schema.IndexColumn{{Column: f.id}}})
		}
		for _, group := range f.groups {
			groups[group.name] = append(groups[group.name], member{column, group.order})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		slices.SortStableFunc(groups[name], func(a, b member) int { return cmp.Compare(a.order, b.order) })
		index := schema.Index{Name: name}
		for _, m := range groups[name] {
			index.Columns = append(index.Columns, m.column)
		}
		s.Table.AddIndex(index)
	}
}
