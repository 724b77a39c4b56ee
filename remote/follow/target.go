package follow

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// target is a source table with the Troupe table that follows it.
type target struct {
	source *sourceTable
	table  *client.RawTable
	def    *schema.Table
	// columns has the id of each source column in def; 0 where the user's own table leaves one out.
	columns []schema.ColumnID
	// keyless tables have a hidden key, which the follower numbers.
	keyless bool
}

// schemaName keeps the source's schema; both sides call the default one public.
func schemaName(t *sourceTable) string {
	if t.Schema == "public" {
		return schema.PublicSchema
	}
	return t.Schema
}

func targetSQL(t *sourceTable) string {
	return client.QuoteName(schemaName(t)) + "." + client.QuoteName(t.Name)
}

// createTarget makes the matching table, unless the user has made one.
func createTarget(ctx context.Context, grid *client.Grid, t *sourceTable) error {
	var parts, key []string
	for _, column := range t.Columns {
		parts = append(parts, client.QuoteName(column.Name)+" "+column.Type.column().String())
	}
	for _, name := range t.Key {
		key = append(key, client.QuoteName(name))
	}
	if len(key) > 0 {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(key, ", ")+")")
	}
	_, err := grid.Exec(ctx, fmt.Sprintf("CREATE TABLE IF NOT EXISTS %s (%s)", targetSQL(t), strings.Join(parts, ", ")))
	return blame(t, err)
}

func openTarget(ctx context.Context, grid *client.Grid, source *sourceTable) (*target, error) {
	table, err := grid.OpenTable(ctx, schemaName(source)+"."+source.Name)
	if err != nil {
		return nil, blame(source, err)
	}
	def := table.Definition()
	t := &target{source: source, table: table, def: def, columns: make([]schema.ColumnID, len(source.Columns))}
	for i, column := range source.Columns {
		if match := def.ColumnNamed(column.Name); match != nil {
			t.columns[i] = match.ID
		} else if slices.Contains(source.Key, column.Name) {
			return nil, blame(source, fmt.Errorf("its table in Troupe lacks the key column %s", column.Name))
		}
	}
	for _, id := range def.Key {
		switch column := def.Column(id); {
		case slices.Contains(t.columns, id):
		case column.Generated && len(def.Key) == 1:
			t.keyless = true
		default:
			return nil, blame(source, fmt.Errorf("it has no column %s, which is in the key of its table in Troupe", column.Name))
		}
	}
	if !t.keyless && (len(source.Key) == 0 || slices.ContainsFunc(source.Key, func(name string) bool { return !def.IsKey(def.ColumnNamed(name).ID) })) {
		return nil, blame(source, fmt.Errorf("rows could collide: its key in Troupe must include its key in PostgreSQL, (%s)", strings.Join(source.Key, ", ")))
	}
	return t, nil
}

// fields is some columns of a row.
type fields struct {
	ids    []schema.ColumnID
	values []schema.Value
}

func (f *fields) get(id schema.ColumnID) (schema.Value, bool) {
	if at := slices.Index(f.ids, id); at >= 0 {
		return f.values[at], true
	}
	return schema.Value{}, false
}

func (f *fields) add(id schema.ColumnID, value schema.Value) {
	f.ids, f.values = append(f.ids, id), append(f.values, value)
}

// read adds the value of the source's column number i, given as text.
func (t *target) read(into *fields, i int, text []byte) error {
	if t.columns[i] == 0 {
		return nil
	}
	value, err := t.source.Columns[i].Type.parse(text)
	if err != nil {
		return blame(t.source, fmt.Errorf("column %s: %w", t.source.Columns[i].Name, err))
	}
	into.add(t.columns[i], value)
	return nil
}

// number gives a new row its key, if the table has none of its own.
func (t *target) number(row *fields, position *Position) {
	if t.keyless {
		position.LastRowID++
		row.add(t.def.Key[0], schema.IntValue(position.LastRowID))
	}
}

func blame(t *sourceTable, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("table %s: %w", t, err)
}
