package ddl

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Fill is the query of CREATE TABLE ... AS, whose rows go into the table once it exists.
type Fill struct {
	Table *schema.Table
	Query string
	// Uses lists the tables and views that the query reads.
	Uses []schema.TableID
}

// queryBehindAs returns a cursor at the query of a CREATE TABLE, or nil if it has none.
func (r *reader) queryBehindAs() *lex.Cursor {
	ahead := *r.Cursor
	for ahead.Peek().Kind != lex.End {
		switch ahead.Next().Key {
		case "(":
			skipToClose(&ahead)
		case "AS":
			return &ahead
		}
	}
	return nil
}

// takeColumns binds the query at a cursor, and gives its columns to a table that has declared none.
func (t *tableReader) takeColumns(at lex.Cursor) {
	first := at.Peek()
	query, err := bind.Statement(t.source, &at, t.namespace, t.parameters)
	switch declared := len(t.table.Columns); {
	case err != nil:
		t.Fail(err)
	case query.Target != nil:
		t.refuse(first, schema.CodeBadDefinition, "AS takes a query, not a write")
	case declared == 0:
		for _, column := range query.Columns {
			first.Text = column.Name
			t.takeColumn(first, column.Type)
		}
	case declared != len(query.Columns):
		t.refuse(first, schema.CodeBadDefinition, "the table has %d columns, but its query has %d", declared, len(query.Columns))
	}
}

func (t *tableReader) takeColumn(name lex.Token, typ schema.Type) {
	if t.checkNewColumn(name); typ.Kind == schema.Null {
		t.refuse(name, schema.CodeBadDefinition, "column %s is always NULL; give it a type with CAST", name.Text)
	}
	if typ.Size == 0 { // A computed decimal has a scale but no precision, which no column has.
		typ = schema.TypeOf(typ.Kind)
	}
	if t.Err() == nil {
		t.table.AddColumn(schema.Column{Name: name.Text, Type: typ})
	}
}

// planFill binds the query as it will run: beside the new table, which must not take over one of its names.
func (t *tableReader) planFill(at lex.Cursor) {
	first, after := at.Peek(), t.namespace
	var err error
	if after.Catalog, err = after.Catalog.Apply(t.edit); err != nil {
		return // Read reports it.
	}
	query, err := bind.Statement(t.source, &at, after, t.parameters)
	if t.Fail(err); err != nil {
		return
	}
	if slices.Contains(query.Plan.Uses, t.table.ID) {
		t.refuse(first, schema.CodeAmbiguous, "in the query, %s would mean the new table; put a schema before it", t.table.Name)
	}
	t.fill = &Fill{Table: t.table, Query: at.Since(first), Uses: query.Plan.Uses}
}
