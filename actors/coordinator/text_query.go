package coordinator

import (
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/fulltext"
	"github.com/troupe-db/troupe/schema"
)

// scoreName is the alias of a text query's score. No struct tag can give a column such a name.
const scoreName = `"score, by text"`

// addText narrows a query to the entries that match a text query, best first and then by key, each with its score.
func (q *entryQuery) addText(query string) error {
	fields := textFields(q.table)
	if fields == nil {
		return schema.Errorf(schema.CodeUnknownIndex, "%s has no text to search: tag a field with text, or CREATE FULLTEXT INDEX", q.table.Name)
	}
	if _, err := fulltext.NewMatcher(query, fields); err != nil { // Even if there is no entry to try it on.
		return err
	}
	for i, field := range fields {
		fields[i] = quote(field)
	}
	match := clause{"MATCH (" + strings.Join(fields, ", ") + ") AGAINST (?)", []schema.Value{schema.StringValue(query)}}
	q.conditions = append(q.conditions, match)
	q.extras = append(q.extras, clause{match.text + " AS " + scoreName, match.arguments})
	q.order = append(q.order, clause{text: scoreName + " DESC"})
	for _, id := range q.table.Key {
		q.order = append(q.order, clause{text: quote(q.table.Column(id).Name)})
	}
	return nil
}

// textFields names the columns of a table's text indexes, or else a value that is a plain string.
func textFields(table *schema.Table) (names []string) {
	for _, column := range table.Columns {
		indexed := slices.ContainsFunc(table.Indexes, func(index schema.Index) bool {
			return index.Kind == schema.TextIndex && !index.Building && index.Covers(column.ID)
		})
		if indexed || column.Name == schema.ValueName && column.Type.Kind == schema.Varchar {
			names = append(names, column.Name)
		}
	}
	return names
}
