package mysql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
)

// listing is the query that answers a SHOW.
type listing struct {
	// columns has the name and then the expression of each column. LIKE tests the one called subject.
	columns []string
	subject string
	// from and order are what follows FROM and ORDER BY.
	from, order string
	// about is the table that it describes, if any.
	about tableName
}

type tableName struct{ schema, name string }

// condition finds the table in a view of INFORMATION_SCHEMA.
func (t tableName) condition() string {
	return isNamed("TABLE_SCHEMA", t.schema) + " AND " + isNamed("TABLE_NAME", t.name)
}

func isNamed(column, name string) string {
	return fmt.Sprintf("UPPER(%s) = UPPER(%s)", column, client.QuoteText(name))
}

// show runs what follows SHOW.
func (c *connection) show(r *lex.Cursor, binary bool) (*wire.Result, error) {
	if r.Accept("CREATE") {
		r.ExpectOneOf("TABLE", "VIEW")
		return c.showCreate(r, binary)
	}
	full := r.AcceptOneOf("FULL", "SESSION", "GLOBAL") == "FULL"
	var l listing
	switch r.ExpectOneOf("DATABASES", "SCHEMAS", "TABLES", "COLUMNS", "FIELDS", "INDEX", "INDEXES", "KEYS",
		"FUNCTION", "PROCEDURE", "VARIABLES", "WARNINGS") {
	case "DATABASES", "SCHEMAS":
		l = listing{columns: []string{"Database", "SCHEMA_NAME"}, subject: "Database", from: "INFORMATION_SCHEMA.SCHEMATA", order: "SCHEMA_NAME"}
	case "TABLES":
		l = showTables(readSchema(r, c.schema), full)
	case "COLUMNS", "FIELDS":
		r.ExpectOneOf("FROM", "IN")
		l = showColumns(r, c.schema, full)
	case "INDEX", "INDEXES", "KEYS":
		r.ExpectOneOf("FROM", "IN")
		l = showIndexes(readTable(r, c.schema))
	case "FUNCTION", "PROCEDURE":
		r.Expect("STATUS")
		l = listing{
			columns: []string{"Db", "ROUTINE_SCHEMA", "Name", "ROUTINE_NAME", "Type", "ROUTINE_TYPE", "Comment", "ROUTINE_COMMENT"},
			subject: "Name", from: "INFORMATION_SCHEMA.ROUTINES", order: "ROUTINE_NAME",
		}
	case "VARIABLES":
		l = c.showVariables()
	case "WARNINGS": // What would be a warning in MySQL is an error here.
		l = listing{columns: []string{"Level", "''", "Code", "0", "Message", "''"}, subject: "Level", from: "DUAL WHERE FALSE", order: "NULL"}
	}
	return c.answerWith(r, l, binary)
}

// answerWith runs a listing, narrowed by the LIKE or WHERE that ends the statement.
func (c *connection) answerWith(r *lex.Cursor, l listing, binary bool) (*wire.Result, error) {
	condition := "TRUE"
	if r.Accept("LIKE") {
		condition = client.QuoteName(l.subject) + " ILIKE " + client.QuoteText(nameOrString(r))
	} else if r.Accept("WHERE") {
		condition = readExpression(r)
	}
	if err := cmp.Or(r.ExpectEnd(), c.requireTable(l.about)); err != nil {
		return nil, err
	}
	var names, items []string
	for column := range slices.Chunk(l.columns, 2) {
		name := client.QuoteName(column[0])
		names, items = append(names, name), append(items, column[1]+" AS "+name)
	}
	text := fmt.Sprintf("SELECT %s FROM (SELECT %s, ROW_NUMBER() OVER (ORDER BY %s) AS place FROM %s) listed WHERE %s ORDER BY place",
		strings.Join(names, ", "), strings.Join(items, ", "), l.order, l.from, condition)
	return c.forward(statement{text: text, binary: binary})
}

// requireTable fails as a query would if there is no such table, and so brings this node's catalog up to date.
func (c *connection) requireTable(table tableName) error {
	if table.name == "" {
		return nil
	}
	_, err := c.session.describe("SELECT 1 FROM "+client.QuoteName(table.schema)+"."+client.QuoteName(table.name), 0)
	return withoutPosition(err)
}

func readSchema(r *lex.Cursor, current string) string {
	if r.AcceptOneOf("FROM", "IN") != "" {
		return r.Name().Text
	}
	return current
}

func readTable(r *lex.Cursor, current string) tableName {
	first := r.Name().Text
	if r.Accept(".") {
		return tableName{first, r.Name().Text}
	}
	return tableName{readSchema(r, current), first}
}

func showTables(schemaName string, full bool) listing {
	l := listing{subject: "Tables_in_" + schemaName, from: "INFORMATION_SCHEMA.TABLES WHERE " + isNamed("TABLE_SCHEMA", schemaName), order: "TABLE_NAME"}
	if l.columns = []string{l.subject, "TABLE_NAME"}; full {
		l.columns = append(l.columns, "Table_type", "TABLE_TYPE")
	}
	return l
}

func showColumns(r *lex.Cursor, current string, full bool) listing {
	table := readTable(r, current)
	basics := []string{"Field", "COLUMN_NAME", "Type", "COLUMN_TYPE"}
	rules := []string{"Null", "IS_NULLABLE", "Key", "COLUMN_KEY", "Default", "COLUMN_DEFAULT", "Extra", "EXTRA"}
	if full {
		basics, rules = append(basics, "Collation", "COLLATION_NAME"), append(rules, "Privileges", "''", "Comment", "COLUMN_COMMENT")
	}
	return listing{
		columns: slices.Concat(basics, rules),
		subject: "Field", from: "INFORMATION_SCHEMA.COLUMNS WHERE " + table.condition(), order: "ORDINAL_POSITION", about: table,
	}
}

func showIndexes(table tableName) listing {
	return listing{
		columns: []string{
			"Table", "TABLE_NAME", "Non_unique", "NON_UNIQUE", "Key_name", "INDEX_NAME", "Seq_in_index", "SEQ_IN_INDEX",
			"Column_name", "COLUMN_NAME", "Collation", "COLLATION", "Cardinality", "CARDINALITY", "Sub_part", "SUB_PART",
			"Packed", "NULL", "Null", "NULLABLE", "Index_type", "INDEX_TYPE", "Comment", "''", "Index_comment", "INDEX_COMMENT",
		},
		subject: "Key_name", from: "INFORMATION_SCHEMA.STATISTICS WHERE " + table.condition(), order: indexOrder, about: table,
	}
}

// indexOrder puts the primary key first.
const indexOrder = "INDEX_NAME <> 'PRIMARY', INDEX_NAME, SEQ_IN_INDEX"

func (c *connection) showVariables() listing {
	var rows []string
	for _, name := range variableNames() {
		rows = append(rows, "("+client.QuoteText(name)+", "+client.QuoteText(c.variables.get(name).String())+")")
	}
	return listing{
		columns: []string{"Variable_name", "name", "Value", "setting"}, subject: "Variable_name",
		from: "(VALUES " + strings.Join(rows, ", ") + ") AS known (name, setting)", order: "name",
	}
}
