package ddl

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/internal/dialect"
	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// seesConstraint tells a constraint or an index from a column with a name such as KEY or CHECK.
func (t *tableReader) seesConstraint() bool {
	switch t.Peek().Key {
	case "CONSTRAINT", "UNIQUE":
		return true
	case "PRIMARY", "FOREIGN":
		return t.Ahead(1).Key == "KEY"
	case "CHECK":
		return t.Ahead(1).Key == "("
	case "FULLTEXT":
		return t.Ahead(1).Key == "KEY" || t.Ahead(1).Key == "INDEX" || t.seesIndexColumns()
	case "KEY", "INDEX":
		return t.seesIndexColumns()
	default:
		return false
	}
}

// seesIndexColumns reports whether the next word is followed by "[name] (column".
func (t *tableReader) seesIndexColumns() bool {
	return t.Ahead(1).Key == "(" || t.Ahead(2).Key == "(" && t.Ahead(3).IsName()
}

func (t *tableReader) constraintName() (name lex.Token) {
	if t.Accept("CONSTRAINT") {
		name = t.Name()
	}
	return name
}

func (t *tableReader) tableConstraint() {
	name := t.constraintName()
	switch first := t.Peek(); {
	case t.Accept("PRIMARY", "KEY"):
		t.primaryKey(first, t.indexParts())
	case t.Accept("FOREIGN", "KEY"):
		t.nameList()
		t.Expect("REFERENCES")
		t.foreignKey(first)
	case t.Accept("CHECK"):
		t.check(first, name)
	default:
		sort := t.ExpectOneOf("UNIQUE", "FULLTEXT", "KEY", "INDEX")
		if t.AcceptOneOf("KEY", "INDEX"); !t.Sees("(") {
			name = t.Name()
		}
		if sort == "FULLTEXT" {
			columns := t.nameList()
			t.pending = append(t.pending, func() { t.addTextIndex(name, columns) })
		} else {
			t.index(name, t.indexParts(), sort == "UNIQUE")
		}
	}
}

// columnConstraint reads a constraint after a column's type, if there is one.
func (t *tableReader) columnConstraint(column lex.Token) bool {
	name := t.constraintName()
	switch first := t.Peek(); {
	case t.Accept("PRIMARY", "KEY"):
		t.primaryKey(first, []indexPart{{column: column}})
	case t.Accept("UNIQUE"):
		t.Accept("KEY")
		t.index(name, []indexPart{{column: column}}, true)
	case t.Accept("REFERENCES"):
		t.foreignKey(first)
	case t.Accept("CHECK"):
		t.check(first, name)
	default:
		return name.IsName()
	}
	return true
}

func (t *tableReader) primaryKey(at lex.Token, parts []indexPart) {
	t.pending = append(t.pending, func() {
		if len(t.table.Key) > 0 {
			t.refuse(at, schema.CodeBadDefinition, "table %s already has a primary key", t.table.Name)
		}
		for _, part := range parts {
			t.table.Key = append(t.table.Key, t.column(t.table, part.column).ID)
		}
	})
}

func (t *tableReader) index(name lex.Token, parts []indexPart, unique bool) {
	t.pending = append(t.pending, func() { t.addIndex(name, parts, unique) })
}

// foreignKey reads what follows REFERENCES. Nothing checks such a key, so the user must say they know.
func (t *tableReader) foreignKey(at lex.Token) {
	if names.Read(t.Cursor); t.Sees("(") {
		t.nameList()
	}
	for t.Accept("ON") {
		t.ExpectOneOf("DELETE", "UPDATE")
		if !t.Accept("NO", "ACTION") && !t.Accept("SET", "NULL") && !t.Accept("SET", "DEFAULT") {
			t.ExpectOneOf("CASCADE", "RESTRICT")
		}
	}
	if !t.Accept("NOT", "ENFORCED") {
		t.refuse(at, schema.CodeUnsupported, "a foreign key is not enforced; write NOT ENFORCED after it to declare it all the same")
	}
}

func (t *tableReader) check(at, name lex.Token) {
	t.Expect("(")
	start := *t.Cursor
	_, _, err := dialect.ParseExpression(t.source, t.Cursor)
	t.Fail(err)
	check := schema.Check{Name: name.Text, Condition: t.Since(start.Peek())}
	t.Expect(")")
	enforced := !t.Accept("NOT", "ENFORCED")
	if enforced && t.existing {
		t.Fail(at.Unsupported("adding a CHECK to an existing table"))
	}
	t.pending = append(t.pending, func() {
		_, err := bind.CheckAt(t.source, &start, t.table)
		t.Fail(err)
		if check.Name == "" {
			check.Name = unusedName(t.table.Name+"_CHECK", func(name string) bool { return checkNamed(t.table, name) >= 0 })
		} else if checkNamed(t.table, check.Name) >= 0 {
			t.refuse(name, schema.CodeAlreadyExists, "constraint %s already exists", check.Name)
		}
		if enforced {
			t.table.Checks = append(t.table.Checks, check)
		}
	})
}

func checkNamed(table *schema.Table, name string) int {
	return slices.IndexFunc(table.Checks, func(check schema.Check) bool { return strings.EqualFold(check.Name, name) })
}
