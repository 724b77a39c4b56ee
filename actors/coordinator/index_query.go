package coordinator

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// primaryKeyName is what an index query calls the primary key, as in Ignite.
const primaryKeyName = "_key_PK"

// criterion is a messages.Criterion, resolved.
type criterion struct {
	column     *schema.Column
	comparison messages.Criterion_Comparison
	// values has all but NULL, and null says that there was one.
	values []schema.Value
	null   bool
}

// addIndex narrows a query to some criteria, and puts it in the order of their index.
func (q *entryQuery) addIndex(command *messages.TableCommand) error {
	criteria := make([]criterion, len(command.Criteria))
	for i, given := range command.Criteria {
		if err := criteria[i].resolve(given, q.table); err != nil {
			return err
		}
	}
	index, err := indexFor(q.table, command.Index, criteria)
	if err != nil {
		return err
	}
	if index.ID != 0 {
		q.hint = " USE INDEX (" + quote(index.Name) + ")"
	}
	for _, c := range criteria {
		// A plain range, which an index serves best, is enough where no NULL can pass anyway.
		excluded := slices.ContainsFunc(criteria, func(other criterion) bool { return other.column == c.column && !other.passesNull() })
		q.conditions = append(q.conditions, c.condition(!excluded && !c.column.NotNull))
	}
	for _, part := range index.Columns {
		key := clause{text: quote(q.table.Column(part.Column).Name)}
		if part.Descending {
			key.text += " DESC"
		}
		q.order = append(q.order, key)
	}
	return nil
}

func (c *criterion) resolve(given *messages.Criterion, table *schema.Table) (err error) {
	if c.column, err = table.FindField(given.Column); err != nil {
		return err
	}
	values, err := schema.ReadArguments(nil, given.Values)
	if err == nil && given.Comparison != messages.Criterion_IN && (len(values) != 1 || comparisonSigns[given.Comparison] == "") {
		err = schema.Errorf(schema.CodeProtocol, "the criterion on %s is malformed", given.Column)
	}
	c.comparison, c.null = given.Comparison, slices.ContainsFunc(values, schema.Value.IsNull)
	c.values = slices.DeleteFunc(values, schema.Value.IsNull)
	return err
}

var comparisonSigns = map[messages.Criterion_Comparison]string{
	messages.Criterion_LESS: "<", messages.Criterion_AT_MOST: "<=", messages.Criterion_GREATER: ">", messages.Criterion_AT_LEAST: ">=",
}

func (c *criterion) passesNull() bool {
	switch c.comparison {
	case messages.Criterion_LESS:
		return !c.null
	case messages.Criterion_AT_MOST:
		return true
	case messages.Criterion_GREATER:
		return false
	default:
		return c.null
	}
}

// condition is the criterion in SQL, which by itself compares nothing with NULL.
func (c *criterion) condition(orNull bool) clause {
	name, test := quote(c.column.Name), clause{text: "FALSE"}
	switch {
	case len(c.values) == 1:
		test = clause{name + " " + cmp.Or(comparisonSigns[c.comparison], "=") + " ?", c.values}
	case len(c.values) > 1:
		test = joined(name+" IN (", placeholders(c.values...), ", ", ")")
	case c.comparison == messages.Criterion_GREATER || c.comparison == messages.Criterion_AT_LEAST:
		test.text = name + " IS NOT NULL"
	}
	if orNull {
		test.text = "(" + test.text + " OR " + name + " IS NULL)"
	}
	return test
}

// indexFor returns the index of a name, or with none the shortest that the criteria are a prefix of.
func indexFor(table *schema.Table, name string, criteria []criterion) (*schema.Index, error) {
	var fields []string
	for _, c := range criteria {
		if !slices.Contains(fields, c.column.Name) {
			fields = append(fields, c.column.Name)
		}
	}
	var best *schema.Index
	var all, unfit []string
	for _, index := range orderedIndexes(table) {
		columns := indexedNames(table, index)
		switch all = append(all, index.Name); {
		case name != "" && !strings.EqualFold(name, index.Name):
		case !isPrefix(fields, columns):
			unfit = append(unfit, fmt.Sprintf("%s is on (%s)", index.Name, strings.Join(columns, ", ")))
		case best == nil || len(fields) > 0 && len(columns) < len(best.Columns):
			best = index
		}
	}
	switch {
	case best != nil:
		return best, nil
	case unfit == nil:
		return nil, schema.Errorf(schema.CodeUnknownIndex, "%s has no ordered index %s%s", table.Name, name, schema.Suggest(name, all))
	default:
		return nil, schema.Errorf(schema.CodeUnknownIndex, "criteria on (%s) must be on the first fields of an index, with none skipped, but %s",
			strings.Join(fields, ", "), strings.Join(unfit, " and "))
	}
}

// isPrefix reports whether some distinct fields are, in any order, the first of the columns.
func isPrefix(fields, columns []string) bool {
	return len(fields) <= len(columns) &&
		!slices.ContainsFunc(fields, func(field string) bool { return !slices.Contains(columns[:len(fields)], field) })
}

// orderedIndexes lists the primary key, which has no id, and then the indexes that can be read in the order of some columns.
func orderedIndexes(table *schema.Table) []*schema.Index {
	indexes := []*schema.Index{{Name: primaryKeyName}}
	for _, id := range table.Key {
		indexes[0].Columns = append(indexes[0].Columns, schema.IndexColumn{Column: id})
	}
	for i := range table.Indexes {
		if index := &table.Indexes[i]; index.IsPlain() && !index.Building {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

func indexedNames(table *schema.Table, index *schema.Index) (names []string) {
	for _, part := range index.Columns {
		names = append(names, table.Column(part.Column).Name)
	}
	return names
}
