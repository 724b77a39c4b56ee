package scan

import (
	"github.com/troupe-db/troupe/planner/formula"
	"github.com/troupe-db/troupe/schema"
)

// keyShape is what the keys of an index, or a table's primary keys, are made of.
type keyShape struct {
	index    *schema.Index    // nil for the primary key
	formula  *formula.Formula // nil unless the index has one
	keyTypes []schema.Type
}

// shapeOf takes 0 for the primary key.
func shapeOf(table *schema.Table, id schema.IndexID) (shape *keyShape, err error) {
	switch shape = (&keyShape{index: table.Index(id)}); {
	case id == 0:
		for _, column := range table.Key {
			shape.keyTypes = append(shape.keyTypes, table.Column(column).Type)
		}
	case shape.index == nil:
		return nil, errAltered()
	case shape.index.Formula == nil:
		for _, column := range shape.index.Columns {
			shape.keyTypes = append(shape.keyTypes, table.Column(column.Column).Type)
		}
	default:
		if shape.formula, err = formula.Of(table, shape.index); err != nil {
			return nil, err
		}
		shape.keyTypes = shape.formula.Types()
	}
	return shape, nil
}

func errAltered() error {
	return schema.Errorf(schema.CodeSchemaChanged, "a table was altered or dropped before the statement ran")
}

// Fit converts a key or an index prefix to the types of its columns, and reports whether a row could have it.
func (k *keyShape) Fit(key schema.Row) bool {
	for i, value := range key {
		converted, err := schema.Convert(value, k.keyTypes[i])
		if err != nil || converted.Kind().IsFloat() && !schema.Equal(converted, value) {
			return false
		}
		key[i] = converted
	}
	return true
}

func (k *keyShape) descends(part int) bool {
	return k.index.IsPlain() && k.index.Columns[part].Descending
}

// appendPart appends one part of an index's key.
func (k *keyShape) appendPart(dst []byte, part int, value schema.Value) []byte {
	if k.index.Kind == schema.HashIndex && part == len(k.keyTypes)-1 {
		value = formula.Hashed(value)
	}
	return schema.AppendOrderedKey(dst, value, k.descends(part))
}

// misses reports that the index may have no key for some rows in a range.
func (k *keyShape) misses(prefix schema.Row, low limit) bool {
	if k.formula == nil {
		return false
	}
	least := low.value
	if len(prefix) == len(k.keyTypes) {
		least = prefix[len(prefix)-1]
	}
	return k.formula.Misses(least) || len(prefix) > 0 && k.formula.Map != nil && prefix[0].IsNull()
}
