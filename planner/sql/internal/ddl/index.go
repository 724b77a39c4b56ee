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

// indexSorts are the words that may stand before INDEX.
var indexSorts = []string{"UNIQUE", "HASH", "KEY", "FULLTEXT"}

type indexPart struct {
	column     lex.Token
	descending bool
}

func (r *reader) indexParts() (parts []indexPart) {
	r.parenthesized(func() {
		if r.Sees("(") || r.Ahead(1).Key == "(" {
			r.Fail(r.Peek().Unsupported("an expression anywhere but alone in CREATE INDEX, or an index on the start of a column,"))
		}
		parts = append(parts, indexPart{column: r.Name(), descending: r.AcceptOneOf("ASC", "DESC") == "DESC"})
	})
	return parts
}

// seesIndex reports whether "[UNIQUE | HASH | KEY | FULLTEXT] INDEX" starts a distance ahead.
func (r *reader) seesIndex(distance int) bool {
	if slices.Contains(indexSorts, r.Ahead(distance).Key) {
		distance++
	}
	return r.Ahead(distance).Key == "INDEX"
}

func (r *reader) seesNextIndex() bool { return r.Sees(",") && r.seesIndex(1) }

// createIndex reads one of the indexes of a CREATE. Those of one statement are built together.
func (r *reader) createIndex() {
	sort := r.AcceptOneOf(indexSorts...)
	r.Expect("INDEX")
	ifAbsent := r.Accept("IF", "NOT", "EXISTS")
	var name lex.Token
	if !r.Sees("ON") {
		name = names.Read(r.Cursor).Name
	}
	if r.Expect("ON"); r.Sees("/") && sort != "FULLTEXT" {
		r.regionIndex(name, sort, ifAbsent)
		return
	}
	table, err := r.namespace.Writable(names.Read(r.Cursor))
	if r.Fail(err); r.Err() != nil {
		return
	}
	switch t := r.indexAdder(table, name, ifAbsent); {
	case t == nil:
		r.Expect("(")
		skipToClose(r.Cursor)
	case sort == "FULLTEXT":
		t.addTextIndex(name, r.nameList())
	case sort == "HASH" || sort == "KEY" || r.seesExpression():
		t.expressionIndex(name, sort)
	default:
		t.addIndex(name, r.indexParts(), sort == "UNIQUE")
	}
	for r.AcceptOneOf("INLINE_SIZE", "PARALLEL") != "" { // They tune Ignite's index, and change no answer.
		r.Count()
	}
}

// indexAdder makes a table part of the edit, unless it need not get the index: then it returns nil.
func (r *reader) indexAdder(table *schema.Table, name lex.Token, ifAbsent bool) *tableReader {
	t := &tableReader{reader: r, table: table, existing: true}
	edited := slices.IndexFunc(r.edit.Tables, func(other *schema.Table) bool { return other.ID == table.ID })
	if edited >= 0 {
		t.table = r.edit.Tables[edited]
	}
	if ifAbsent && t.indexExists(name.Text) {
		return nil
	}
	if edited < 0 {
		t.table = r.change(table)
	}
	return t
}

func (t *tableReader) addIndex(name lex.Token, parts []indexPart, unique bool) {
	index := schema.Index{Unique: unique}
	for _, part := range parts {
		index.Columns = append(index.Columns, schema.IndexColumn{Column: t.column(t.table, part.column).ID, Descending: part.descending})
	}
	t.nameAndAdd(name, parts[0].column, index)
}

func (t *tableReader) addTextIndex(name lex.Token, columns []lex.Token) {
	index := schema.Index{Kind: schema.TextIndex}
	for _, column := range columns {
		index.Columns = append(index.Columns, schema.IndexColumn{Column: t.column(t.table, column).ID})
	}
	t.nameAndAdd(name, columns[0], index)
}

// nameAndAdd names an index after its columns if the statement gives it no name.
func (t *tableReader) nameAndAdd(name, at lex.Token, index schema.Index) {
	if t.indexExists(name.Text) {
		t.refuse(name, schema.CodeAlreadyExists, "index %s already exists in schema %s", name.Text, t.table.Schema)
	}
	if len(t.table.Indexes) == schema.MaxIndexes {
		t.refuse(at, schema.CodeLimit, "the limit on a table's indexes is %d", schema.MaxIndexes)
	}
	if t.Err() != nil {
		return
	}
	words := []string{t.table.Name}
	for _, part := range index.Columns {
		words = append(words, t.table.Column(part.Column).Name)
	}
	index.Name, index.Building = cmp.Or(name.Text, unusedName(strings.Join(words, "_")+"_IDX", t.indexExists)), t.existing
	t.table.AddIndex(index)
}

// indexExists looks through the table's whole schema, in which an index's name is unique.
func (t *tableReader) indexExists(name string) bool {
	elsewhere := func(other *schema.Table) bool { return other.ID != t.table.ID }
	gains := func(other *schema.Table) bool { return other.Schema == t.table.Schema && other.IndexNamed(name) != nil }
	return t.table.IndexNamed(name) != nil || slices.ContainsFunc(t.edit.Tables, gains) ||
		slices.ContainsFunc(t.tablesWithIndex(t.table.Schema, name), elsewhere)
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
