package mysql

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/remote/client"
)

// caselessColumns are those of INFORMATION_SCHEMA that drivers compare without minding case.
var caselessColumns = []string{
	"SCHEMA_NAME", "TABLE_SCHEMA", "TABLE_NAME", "COLUMN_NAME", "INDEX_NAME", "TABLE_TYPE", "DATA_TYPE", "IS_NULLABLE",
}

// catalogQuery respells what drivers write, in MySQL's own dialect, when they query INFORMATION_SCHEMA.
type catalogQuery struct {
	*editor
	// aliases holds the text of each named item of the select list. item is where the current one begins.
	aliases map[string]string
	item    int
	// filtered and grouped say that a WHERE or a GROUP BY has been passed.
	filtered, grouped bool
}

func translateCatalogQuery(text string) string {
	q := catalogQuery{editor: newEditor(text), aliases: map[string]string{}}
	for q.more() {
		if q.depth == 0 {
			q.note()
		}
		q.translateNext()
	}
	return q.String()
}

// note remembers what the next token, which is outside all parentheses, says about the query's shape.
func (q *catalogQuery) note() {
	if before := q.ahead(-1).Key; before == "SELECT" || before == "," {
		q.item = q.Len()
	}
	switch q.ahead(0).Key {
	case "AS":
		q.aliases[q.ahead(1).Key] = q.String()[q.item:]
	case "WHERE":
		q.filtered = true
	case "GROUP":
		q.grouped = true
	}
}

func (q *catalogQuery) translateNext() {
	token, next := q.ahead(0), q.ahead(1)
	isCaseless := slices.Contains(caselessColumns, strings.ToUpper(q.ahead(-1).Text))
	switch {
	case token.Key == "IF" && next.Key == "(":
		q.replace(1, "CASEWHEN")
	case (token.Key == "SIGNED" || token.Key == "UNSIGNED") && next.Key == "INTEGER":
		q.replace(2, "BIGINT")
	case token.Key == "SIGNED" || token.Key == "UNSIGNED":
		q.replace(1, "BIGINT")
	case token.Key == "COLLATE" && next.IsName():
		q.replace(2, "")
	case token.Key == "LIKE" && isCaseless:
		q.replace(1, "ILIKE")
	case token.Key == "=" && next.Kind == lex.String && isCaseless:
		q.replace(2, " ILIKE "+client.QuoteText(next.Text)+" ESCAPE ''")
	case token.Key == "HAVING" && !q.grouped && q.aliases[next.Key] != "":
		// Without groups, MySQL's HAVING is a WHERE that sees the select list's names.
		joint := "WHERE "
		if q.filtered {
			joint = "AND "
		}
		q.replace(2, joint+q.aliases[next.Key])
	default:
		q.keep()
	}
}
