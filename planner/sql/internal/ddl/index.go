package ddl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

type indexPart struct {
	column     lex.Token
	descending bool
}

func (r *reader) indexParts() (parts []indexPart) {
	r.parenthesized(func() {
		if r.Sees("(") || r.Ahead(1).Key == "(" {
			r.Fail(r.Peek().Unsupported("an index on an expression or on the start of a column"))
		}
		parts = append(parts, indexPart{column: r.Name(), descending: r.AcceptOneOf("ASC", "DESC") == "DESC"})
	})
	return parts
}

func (r *reader) createIndex(unique bool) {
	ifAbsent := r.Accept("IF", "NOT", "EXISTS")
	var name lex.Token
	if !r.Sees("ON") {
		name = names.Read(r.Cursor).Name
	}
	r.Expect("ON")
	table := r.tableToEdit(names.Read(r.Cursor))
	parts := r.indexParts()
	for r.AcceptOneOf("INLINE_SIZE", "PARALLEL") != "" { // They tune Ignite's index, and change no answer.
		r.Count()
	}
	if r.Err() != nil {
		return
	}
	t := &tableReader{reader: r, table: table, existing: true}
	if ifAbsent && t.indexExists(name.Text) {
		r.edit.Tables = nil
		return
	}
	t.addIndex(name, parts, unique)
}

func (t *tableReader) addIndex(name lex.Token, parts []indexPart, unique bool) {
	if t.indexExists(name.Text) {
		t.refuse(name, schema.CodeAlreadyExists, "index %s already exists in schema %s", name.Text, t.table.Schema)
	}
	if len(t.table.Indexes) == schema.MaxIndexes {
		t.refuse(parts[0].column, schema.CodeLimit, "the limit on a table's indexes is %d", schema.MaxIndexes)
	}
	index := schema.Index{Unique: unique, Building: t.existing}
	words := []string{t.table.Name}
	for _, part := range parts {
		column := t.column(t.table, part.column)
		index.Columns = append(index.Columns, schema.IndexColumn{Column: column.ID, Descending: part.descending})
		words = append(words, column.Name)
	}
	index.Name = cmp.Or(name.Text, unusedName(strings.Join(words, "_")+"_IDX", t.indexExists))
	t.table.AddIndex(index)
}

// indexExists looks through the table's whole schema, in which an index's name is unique.
func (t *tableReader) indexExists(name string) bool {
	elsewhere := func(other *schema.Table) bool { return other.ID != t.table.ID }
	return t.table.IndexNamed(name) != nil || slices.ContainsFunc(t.tablesWithIndex(t.table.Schema, name), elsewhere)
}

// tablesWithIndex lists the tables that have an index of some name, in one schema or, given "", in all.
func (r *reader) tablesWithIndex(schemaName, index string) []*schema.Table {
	return slices.DeleteFunc(r.namespace.Catalog.Tables(), func(table *schema.Table) bool {
		return table.Owner != 0 || table.IndexNamed(index) == nil || schemaName != "" && !strings.EqualFold(table.Schema, schemaName)
	})
}

// unusedName returns a name, with a number after it if it is taken.
func unusedName(wanted string, taken func(string) bool) string {
	name := wanted
	for number := 2; taken(name); number++ {
		name = wanted + "_" + strconv.Itoa(number)
	}
	return name
}

func (r *reader) dropIndex() {
	ifPresent := r.Accept("IF", "EXISTS")
	name := names.Read(r.Cursor)
	owners := r.tablesWithIndex(cmp.Or(name.Schema.Text, r.namespace.Schema), name.Name.Text)
	if len(owners) == 0 {
		owners = r.tablesWithIndex(name.Schema.Text, name.Name.Text)
	}
	if r.Accept("ON") {
		table, err := r.namespace.Writable(names.Read(r.Cursor))
		r.Fail(err)
		owners = slices.DeleteFunc(r.tablesWithIndex("", name.Name.Text), func(owner *schema.Table) bool { return owner != table })
	}
	switch {
	case len(owners) == 1:
		removeIndex(r.change(owners[0]), name.Name.Text)
	case len(owners) > 1:
		r.refuse(name.Name, schema.CodeAmbiguous, "%s and %s each have an index %s; say which with ON",
			owners[0].QualifiedName(), owners[1].QualifiedName(), name)
	case !ifPresent:
		r.refuse(name.Name, schema.CodeUnknownIndex, "there is no index %s%s",
			name, schema.Suggest(name.Name.Text, names.Indexes(r.namespace.Catalog.Tables()...)))
	}
}

func removeIndex(table *schema.Table, name string) {
	table.Indexes = slices.DeleteFunc(table.Indexes, func(index schema.Index) bool { return strings.EqualFold(index.Name, name) })
}
