package cli

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

const completionKeywords = "SELECT DISTINCT FROM WHERE GROUP HAVING ORDER LIMIT JOIN LEFT INSERT INTO VALUES UPDATE DELETE MERGE " +
	"CREATE ALTER DROP TABLE INDEX PRIMARY EXPLAIN ANALYZE BEGIN COMMIT ROLLBACK BETWEEN EXISTS UNION"

var (
	lastWord      = regexp.MustCompile(`[\pL\d_]*$`)
	plainName     = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
	expectsTable  = regexp.MustCompile(`(?i)(?:\b(?:FROM|JOIN|INTO|UPDATE|TABLE)\s+(?:/|"?[\pL\d_]+"?\.)?|^\\d\s+)$`)
	wordSeparator = regexp.MustCompile(`[^\pL\d_]+`)
)

// complete offers tables where one is due, and elsewhere keywords and the columns of the tables
// that the statement mentions, or of all if it has none yet. at counts characters.
func complete(ctx context.Context, grid *client.Grid, earlier, line string, at int) (head string, choices []string, tail string) {
	head, tail = string([]rune(line)[:at]), string([]rune(line)[at:])
	word := lastWord.FindString(head)
	head = strings.TrimSuffix(head, word)

	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	type column struct{ SchemaName, TableName, ColumnName string }
	columns, _ := client.Select[column](ctx, grid, `SELECT SCHEMA_NAME, TABLE_NAME, COLUMN_NAME FROM SYS.TABLE_COLUMNS`) // keywords still complete
	words := wordSeparator.Split(schema.Fold(earlier+line), -1)
	isMentioned := func(c column) bool { return slices.Contains(words, schema.Fold(c.TableName)) }
	anyMentioned, wantsTable := slices.ContainsFunc(columns, isMentioned), expectsTable.MatchString(earlier+head)

	var names []string
	for _, c := range columns {
		if wantsTable {
			names = append(names, c.TableName, c.SchemaName)
		} else if !anyMentioned || isMentioned(c) {
			names = append(names, c.ColumnName)
		}
	}
	if !wantsTable && word != "" && !strings.HasSuffix(head, ".") {
		names = append(names, strings.Fields(completionKeywords)...)
	}
	for _, name := range names {
		if plainName.MatchString(name) && strings.HasPrefix(schema.Fold(name), schema.Fold(word)) {
			choices = append(choices, name)
		}
	}
	slices.Sort(choices)
	return head, slices.Compact(choices), tail
}
