package mysql

import (
	"cmp"
	"fmt"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
)

// definitionLines gives what stands between the parentheses of CREATE TABLE, in MySQL's layout: some tools parse it.
// Its verbs take the condition that finds the table.
const definitionLines = `
	WITH keyed AS (
		SELECT INDEX_NAME, NON_UNIQUE, INDEX_TYPE, GROUP_CONCAT('"' || REPLACE(COLUMN_NAME, '"', '""') || '"'
			|| CASEWHEN(COLLATION = 'D', ' DESC', '') ORDER BY SEQ_IN_INDEX) AS parts
		FROM INFORMATION_SCHEMA.STATISTICS WHERE %[1]s GROUP BY INDEX_NAME, NON_UNIQUE, INDEX_TYPE)
	SELECT 1, ORDINAL_POSITION, '', COLUMN_NAME, COLUMN_TYPE || CASEWHEN(IS_NULLABLE = 'NO', ' NOT NULL', '')
		|| COALESCE(' DEFAULT ' || COLUMN_DEFAULT, '') || CASEWHEN(EXTRA = '', '', ' ' || UPPER(EXTRA))
		FROM INFORMATION_SCHEMA.COLUMNS WHERE %[1]s
	UNION ALL SELECT 2, 0, 'PRIMARY KEY', NULL, '(' || parts || ')' FROM keyed WHERE INDEX_NAME = 'PRIMARY'
	UNION ALL SELECT 3, NON_UNIQUE, CASEWHEN(NON_UNIQUE = 0, 'UNIQUE KEY ', CASEWHEN(INDEX_TYPE = 'FULLTEXT', 'FULLTEXT KEY ', 'KEY ')),
		INDEX_NAME, '(' || parts || ')'
		FROM keyed WHERE INDEX_NAME <> 'PRIMARY'
	UNION ALL SELECT 4, 0, 'CONSTRAINT ', CONSTRAINT_NAME, 'CHECK (' || CHECK_CLAUSE || ')'
		FROM INFORMATION_SCHEMA.CHECK_CONSTRAINTS WHERE %[1]s
	ORDER BY 1, 2, 4`

// showCreate runs what follows SHOW CREATE TABLE or VIEW.
func (c *connection) showCreate(r *lex.Cursor, binary bool) (*wire.Result, error) {
	table := readTable(r, c.schema)
	if err := cmp.Or(r.ExpectEnd(), c.requireTable(table)); err != nil {
		return nil, err
	}
	found, err := c.session.query(`SELECT TABLE_NAME, CREATE_OPTIONS, VIEW_DEFINITION FROM INFORMATION_SCHEMA.TABLES
		LEFT JOIN INFORMATION_SCHEMA.VIEWS USING (TABLE_SCHEMA, TABLE_NAME) WHERE ` + table.condition())
	if err != nil || len(found) == 0 {
		return nil, cmp.Or(err, error(wire.NewDefaultError(wire.ER_NO_SUCH_TABLE, table.schema, table.name)))
	}
	name, options, query := found[0][0].Text(), found[0][1].Text(), found[0][2]
	kind, definition := "View", "CREATE VIEW "+client.QuoteName(name)+" AS "+query.String()
	if query.IsNull() {
		kind = "Table"
		if definition, err = c.defineTable(tableName{table.schema, name}, options); err != nil {
			return nil, err
		}
	}
	text := fmt.Sprintf(`SELECT %s AS "%s", %s AS "Create %[2]s"`, client.QuoteText(name), kind, client.QuoteText(definition))
	return c.forward(statement{text: text, binary: binary})
}

func (c *connection) defineTable(table tableName, options string) (string, error) {
	rows, err := c.session.query(fmt.Sprintf(definitionLines, table.condition()))
	lines := make([]string, len(rows))
	for i, row := range rows {
		before, name, after := row[2].Text(), row[3], row[4].Text()
		if !name.IsNull() {
			before += client.QuoteName(name.Text())
		}
		lines[i] = "  " + before + " " + after
	}
	if options != "" {
		options = " WITH " + client.QuoteText(options)
	}
	return "CREATE TABLE " + client.QuoteName(table.name) + " (\n" + strings.Join(lines, ",\n") + "\n)" + options, err
}
