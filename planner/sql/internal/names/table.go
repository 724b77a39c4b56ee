package names

import (
	"strings"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// IsWhole reports whether a name is _key or _val.
func IsWhole(name string) bool {
	return strings.EqualFold(name, schema.KeyName) || strings.EqualFold(name, schema.ValueName)
}

// Parts lists the positions of the columns that make up _key or _val. If
// scalar, the whole is its one part rather than an object of its parts.
func Parts(table *schema.Table, whole string) (positions []int, scalar bool) {
	if strings.EqualFold(whole, schema.KeyName) {
		return table.KeyPositions(), len(table.Key) == 1
	}
	for position, column := range table.Columns {
		if !table.IsKey(column.ID) && !column.Hidden {
			positions = append(positions, position)
		}
	}
	return positions, table.ValueColumns() == 1 && len(positions) == 1 && table.Columns[positions[0]].Field == ""
}

// Column finds a column that SQL can see.
func Column(table *schema.Table, name lex.Token) (*schema.Column, error) {
	if column := table.ColumnNamed(name.Text); column != nil && !column.Hidden {
		return column, nil
	}
	var known []string
	for _, column := range table.Columns {
		if !column.Hidden {
			known = append(known, column.Name)
		}
	}
	return nil, name.Errorf(schema.CodeUnknownColumn, "table %s has no column %s%s", table.Name, name.Text, schema.Suggest(name.Text, known))
}

// Index finds an index of a table.
func Index(table *schema.Table, name lex.Token) (*schema.Index, error) {
	if index := table.IndexNamed(name.Text); index != nil {
		return index, nil
	}
	return nil, name.Errorf(schema.CodeUnknownIndex, "table %s has no index %s%s", table.Name, name.Text, schema.Suggest(name.Text, Indexes(table)))
}

// Indexes lists the names of the tables' indexes.
func Indexes(tables ...*schema.Table) (all []string) {
	for _, table := range tables {
		for _, index := range table.Indexes {
			all = append(all, index.Name)
		}
	}
	return all
}
