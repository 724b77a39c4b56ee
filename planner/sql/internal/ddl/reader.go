package ddl

import (
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// unsupported names the features of other dialects by the word that gives them away.
var unsupported = map[string]string{
	"AFTER": "placing a column", "BEFORE": "placing a column", "FIRST": "placing a column",
	"AS": "a computed column (use a view)", "LIKE": "CREATE TABLE ... LIKE",
	"CHARACTER": "a character set (all text is UTF-8)", "CHARSET": "a character set (all text is UTF-8)", "COLLATE": "COLLATE",
	"DATABASE": "a database (a schema exists while it has tables)", "SCHEMA": "defining a schema (one exists while it has tables)",
	"DEFERRABLE": "a deferred constraint", "DOMAIN": "a domain", "ENGINE": "ENGINE",
	"FUNCTION": "a stored function", "GLOBAL": "a temporary table", "INCLUDE": "INCLUDE",
	"LOCAL": "a temporary table", "MATERIALIZED": "a materialized view", "PARTITION": `PARTITION BY (use WITH "affinity_key=...")`,
	"PROCEDURE": "a stored procedure", "ROLE": "a role", "SEQUENCE": "a sequence (use AUTO_INCREMENT)", "SPATIAL": "a spatial index",
	"TEMP": "a temporary table", "TEMPORARY": "a temporary table", "TRIGGER": "a trigger",
	"USING": "USING", "WHERE": "a partial index",
}

// reader reads one statement into an edit. Like its cursor it reads on after a failure, to no effect.
type reader struct {
	*lex.Cursor
	source    *lex.Source
	namespace names.Namespace
	// parameters are for the query of CREATE TABLE ... AS, and so is fill.
	parameters []schema.Type
	edit       *schema.Edit
	fill       *Fill
}

// Read reads the CREATE, ALTER or DROP at the cursor. The edit is known to apply to the namespace's catalog.
func Read(source *lex.Source, cursor *lex.Cursor, namespace names.Namespace, parameters []schema.Type) (*schema.Edit, *Fill, error) {
	r := &reader{Cursor: cursor, source: source, namespace: namespace, parameters: parameters, edit: &schema.Edit{Base: namespace.Catalog.Version}}
	r.Unsupported = unsupported
	first := r.Peek()
	switch r.Next().Key {
	case "CREATE":
		r.create()
	case "ALTER":
		r.Expect("TABLE")
		r.alterTable()
	default:
		r.drop()
	}
	if err := r.ExpectEnd(); err != nil {
		return nil, nil, err
	}
	if _, err := namespace.Catalog.Apply(r.edit); err != nil {
		return nil, nil, first.Blame(err)
	}
	return r.edit, r.fill, nil
}

func (r *reader) create() {
	switch {
	case r.Accept("TABLE"):
		r.createTable()
	case r.seesIndex(0):
		r.List(r.createIndex)
	case r.Accept("VIEW"):
		r.createView(false)
	case r.Accept("OR", "REPLACE"):
		r.Expect("VIEW")
		r.createView(true)
	default:
		r.Unexpected("TABLE, INDEX or VIEW")
	}
}

func (r *reader) refuse(at lex.Token, code schema.Code, format string, args ...any) {
	r.Fail(at.Errorf(code, format, args...))
}

// skipToClose passes the parenthesis that closes one just passed, and returns the text between them.
func skipToClose(c *lex.Cursor) (inside string) {
	first := c.Peek()
	for depth := 0; c.Peek().Kind != lex.End && (depth > 0 || !c.Sees(")")); inside = c.Since(first) {
		switch c.Next().Key {
		case "(":
			depth++
		case ")":
			depth--
		}
	}
	c.Expect(")")
	return inside
}

// parenthesized reads a list of items in parentheses.
func (r *reader) parenthesized(item func()) {
	r.Expect("(")
	r.List(item)
	r.Expect(")")
}

func (r *reader) nameList() (list []lex.Token) {
	r.parenthesized(func() { list = append(list, r.Name()) })
	return list
}

// newRelation reads the name of a table or view to create, and says what has that name now.
func (r *reader) newRelation() (schemaName string, name lex.Token, present names.Relation) {
	qualified := names.Read(r.Cursor)
	schemaName = r.namespace.Schema
	if qualified.Schema.Text != "" {
		schemaName = qualified.Schema.Text
		if known, err := r.namespace.FindSchema(qualified.Schema); err == nil {
			schemaName = known
		}
	}
	return schemaName, qualified.Name, r.namespace.In(schemaName, qualified.Name.Text)
}

// tableToEdit returns a copy of a table, which is part of the edit. It returns nil on failure.
func (r *reader) tableToEdit(name names.Qualified) *schema.Table {
	table, err := r.namespace.Writable(name)
	if r.Fail(err); r.Err() != nil {
		return nil
	}
	return r.change(table)
}

func (r *reader) change(table *schema.Table) *schema.Table {
	table = table.Clone()
	r.edit.Tables = append(r.edit.Tables, table)
	return table
}

// column finds a column of a table. On failure it returns one that belongs to no table.
func (r *reader) column(table *schema.Table, name lex.Token) *schema.Column {
	column, err := names.Column(table, name)
	if r.Fail(err); err != nil {
		return &schema.Column{}
	}
	return column
}
