package store

import (
	"math"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

func (t *Table) redefine(def *schema.Table) {
	old := t.def
	sameColumns := slices.EqualFunc(old.Columns, def.Columns, func(a, b schema.Column) bool { return a.ID == b.ID && a.Type == b.Type })
	if !sameColumns {
		for _, c := range t.chunks {
			c.redefine(old, def)
		}
	}
	t.def = def
	if slices.ContainsFunc(def.Key, func(id schema.ColumnID) bool { return !storedAlike(old.Column(id), def.Column(id)) }) {
		t.rehash(len(t.keys.cells))
	}
	t.redefineIndexes(old)
}

func (c *chunk) redefine(old, def *schema.Table) {
	c.saveForExports()
	columns := make([]column, len(def.Columns))
	for position := range def.Columns {
		target := &def.Columns[position]
		from := old.Position(target.ID)
		if from >= 0 && storedAlike(&old.Columns[from], target) {
			columns[position] = c.columns[from]
			continue
		}
		value := fillOf(target)
		for row := range c.rows {
			if from >= 0 {
				value = c.widened(row, &old.Columns[from], from, target)
			}
			columns[position].set(row, target.Type, value)
		}
	}
	c.columns, c.measured = columns, 0
	for _, undo := range c.undo {
		for ; undo != nil; undo = undo.older {
			undo.before = Adapt(undo.before, old, def)
		}
	}
}

func (c *chunk) widened(row int, source *schema.Column, position int, target *schema.Column) schema.Value {
	if !c.live.has(row) && c.undo[uint16(row)] == nil {
		return schema.Value{}
	}
	value, _ := target.Convert(c.columns[position].get(row, source.Type)) // types only ever widen
	return value
}

// storedAlike reports that a column's packed values and index keys mean the same under both definitions.
func storedAlike(a, b *schema.Column) bool {
	x, y := a.Type, b.Type
	return x.Kind == y.Kind && x.Scale == y.Scale || x.Kind.IsInteger() && y.Kind.IsInteger() || x.Kind.IsFloat() && y.Kind.IsFloat()
}

func fillOf(column *schema.Column) schema.Value {
	value, _, _ := schema.ReadValue(column.Fill) // NULL when empty
	value, _ = column.Convert(value)
	return value
}

// Adapt turns a row of one definition of a table into a row of a later one. Nil stays nil.
func Adapt(row schema.Row, from, to *schema.Table) schema.Row {
	if row == nil || from == to {
		return row
	}
	adapted := make(schema.Row, len(to.Columns))
	for position := range to.Columns {
		column := &to.Columns[position]
		if source := from.Position(column.ID); source >= 0 {
			adapted[position], _ = column.Convert(row[source]) // types only ever widen
		} else {
			adapted[position] = fillOf(column)
		}
	}
	return adapted
}

func (t *Table) redefineIndexes(old *schema.Table) {
	indexes := make([]*index, len(t.def.Indexes))
	for i, def := range t.def.Indexes {
		x := t.index(def.ID)
		if x == nil || slices.ContainsFunc(def.Columns, func(c schema.IndexColumn) bool {
			was, is := old.Column(c.Column), t.def.Column(c.Column)
			return !storedAlike(was, is) || !def.IsPlain() && was.Type != is.Type
		}) {
			if x = (&index{table: t, tree: newKeyTree()}); !def.IsPlain() {
				x.extractor = t.store.extractors(t.def, &t.def.Indexes[i])
			}
		}
		if x.def = def; !def.Building && !x.built {
			x.build(math.MaxInt)
		}
		indexes[i] = x
	}
	t.indexes = indexes
}
