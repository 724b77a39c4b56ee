package ddl

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func (r *reader) alterTable() {
	ifPresent := r.Accept("IF", "EXISTS")
	name := names.Read(r.Cursor)
	if found, err := r.namespace.Lookup(name); ifPresent && err == nil && !found.Exists() {
		r.SkipRest()
		return
	}
	t := &tableReader{reader: r, table: r.tableToEdit(name), existing: true}
	if t.table == nil {
		return
	}
	r.List(t.alteration)
	t.addConstraints()
	t.recheck(name.Name)
}

func (t *tableReader) alteration() {
	switch t.ExpectOneOf("ADD", "DROP", "RENAME", "ALTER", "MODIFY", "LOGGING", "NOLOGGING") {
	case "ADD":
		t.add()
	case "DROP":
		t.dropPart()
	case "RENAME":
		t.rename()
	case "ALTER", "MODIFY":
		t.Accept("COLUMN")
		t.alterColumn(t.column(t.table, t.Name()))
	} // Every write is logged, whatever the table asks for.
}

// recheck makes sure that the table's checks still make sense.
func (t *tableReader) recheck(at lex.Token) {
	for _, check := range t.table.Checks {
		if _, err := bind.Check(t.table, check.Condition); err != nil {
			t.refuse(at, schema.CodeBadDefinition, "constraint %s would break: %s", check.Name, schema.AsError(err).Message)
		}
	}
}

// columns reads one item, or several with or without parentheses.
func (t *tableReader) columns(item func()) {
	if t.Sees("(") {
		t.parenthesized(item)
		return
	}
	for item(); t.Sees(",") && !slices.Contains([]string{"ADD", "DROP", "RENAME", "ALTER", "MODIFY"}, t.Ahead(1).Key); item() {
		t.Next()
	}
}

func (t *tableReader) add() {
	if t.seesConstraint() {
		t.tableConstraint()
		return
	}
	t.Accept("COLUMN")
	ifAbsent := t.Accept("IF", "NOT", "EXISTS")
	t.columns(func() {
		if ifAbsent && t.table.ColumnNamed(t.Peek().Text) != nil {
			(&tableReader{reader: t.reader, table: &schema.Table{}}).addColumn() // Read, and forgotten.
		} else {
			t.addColumn()
		}
	})
}

// backfill decides what the rows that exist hold in a new column.
func (t *tableReader) backfill(column *schema.Column, name lex.Token) {
	value, err := bind.Default(column)
	if t.Fail(err); err != nil {
		return
	}
	literal, constant := expr.Fold(value).(*expr.Literal)
	switch {
	case column.Generated || !constant:
		t.Fail(name.Unsupported("adding a column that is generated, or whose default is not a constant,"))
	case !literal.Value.IsNull():
		column.Fill = schema.AppendValue(nil, literal.Value)
	case column.NotNull:
		t.refuse(name, schema.CodeBadDefinition, "a NOT NULL column can be added only with a DEFAULT for the rows that exist")
	}
}

func (t *tableReader) dropPart() {
	switch {
	case t.Sees("PRIMARY", "KEY"):
		t.Fail(t.Peek().Unsupported("dropping a primary key"))
	case t.Ahead(1).IsName() && t.AcceptOneOf("CONSTRAINT", "INDEX", "CHECK") != "":
		t.dropConstraint(t.Accept("IF", "EXISTS"))
	default:
		t.Accept("COLUMN")
		ifPresent := t.Accept("IF", "EXISTS")
		t.columns(func() {
			if name := t.Name(); !ifPresent || t.table.ColumnNamed(name.Text) != nil {
				t.dropColumn(name)
			}
		})
	}
}

func (t *tableReader) dropConstraint(ifPresent bool) {
	name := t.Name()
	if i := checkNamed(t.table, name.Text); i >= 0 {
		t.table.Checks = slices.Delete(t.table.Checks, i, i+1)
	} else if t.table.IndexNamed(name.Text) == nil && !ifPresent {
		t.refuse(name, schema.CodeUnknownIndex, "table %s has no constraint or index %s", t.table.Name, name.Text)
	} else {
		removeIndex(t.table, name.Text)
	}
}

func (t *tableReader) dropColumn(name lex.Token) {
	id := t.column(t.table, name).ID
	if user := t.orderedBy(id); user != "" {
		t.refuse(name, schema.CodeBadDefinition, "column %s cannot be dropped: it is part of %s", name.Text, user)
	}
	t.table.Columns = slices.DeleteFunc(t.table.Columns, func(column schema.Column) bool { return column.ID == id })
	if !slices.ContainsFunc(t.table.Columns, func(column schema.Column) bool { return !column.Hidden }) {
		t.refuse(name, schema.CodeBadDefinition, "column %s cannot be dropped: it is the table's last", name.Text)
	}
}

// orderedBy names the key or an index that has a column, or returns "".
func (t *tableReader) orderedBy(id schema.ColumnID) string {
	if t.table.IsKey(id) {
		return "the primary key"
	}
	for _, index := range t.table.Indexes {
		if index.Covers(id) {
			return "index " + index.Name
		}
	}
	return ""
}

func (t *tableReader) rename() {
	if t.Accept("TO") {
		hasOwnCacheName := t.table.Cache != defaultCacheName(t.table)
		if t.table.Name = t.Name().Text; !hasOwnCacheName {
			t.table.Cache = defaultCacheName(t.table)
		}
		return
	}
	t.Accept("COLUMN")
	column := t.column(t.table, t.Name())
	t.Expect("TO")
	t.renameColumn(column)
}

func (t *tableReader) renameColumn(column *schema.Column) {
	name := t.Name()
	if !strings.EqualFold(name.Text, column.Name) {
		t.checkNewName(name)
	}
	for i, check := range t.table.Checks {
		renamed, err := dialect.RenameColumn(check.Condition, column.Name, name.Text)
		t.Fail(err)
		t.table.Checks[i].Condition = renamed
	}
	column.Name = name.Text
}

func (t *tableReader) alterColumn(column *schema.Column) {
	switch first := t.Peek(); {
	case t.Accept("RENAME", "TO"):
		t.renameColumn(column)
	case t.Accept("SET", "DEFAULT"):
		t.readDefault(column)
	case t.Accept("DROP", "DEFAULT"):
		column.Default = ""
	case t.Accept("DROP", "NOT", "NULL"), t.Accept("SET", "NULL"):
		if column.NotNull = false; t.table.IsKey(column.ID) {
			t.refuse(first, schema.CodeBadDefinition, "column %s is part of the primary key, which is never NULL", column.Name)
		}
	case t.Sees("SET", "NOT", "NULL"):
		t.Fail(first.Unsupported("making an existing column NOT NULL"))
	default:
		_ = t.Accept("SET", "DATA", "TYPE") || t.Accept("TYPE")
		if t.widen(column); t.Accept("NOT", "NULL") && !column.NotNull {
			t.Fail(first.Unsupported("making an existing column NOT NULL"))
		}
	}
}

// widen changes a column's type to one that holds all of its values.
func (t *tableReader) widen(column *schema.Column) {
	at := t.Peek()
	from, to := column.Type, dialect.ReadType(t.Cursor)
	sameKeyBytes := from.Kind == to.Kind || from.Kind.IsInteger() && to.Kind.IsInteger()
	switch user := t.orderedBy(column.ID); {
	case !to.Holds(from):
		t.refuse(at, schema.CodeBadDefinition, "column %s can only be widened, and %s does not hold every %s", column.Name, to, from)
	case user != "" && !sameKeyBytes:
		t.refuse(at, schema.CodeBadDefinition, "column %s cannot become %s while it is part of %s", column.Name, to, user)
	}
	column.Type = to
}
