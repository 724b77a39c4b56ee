package schema

import (
	"cmp"
	"slices"
	"strings"
)

// Reconcile opens the cache that a program's Go types describe. It looks for a
// cache of that name, then a table, and returns its id with the edit that adds
// whatever it lacks, or that creates it. The edit is empty if nothing is missing.
func Reconcile(catalog *Catalog, wanted *Table, mustExist bool) (TableID, *Edit, error) {
	edit := &Edit{Base: catalog.Version}
	existing, err := catalog.CacheOrTable(wanted.Cache)
	switch {
	case CodeOf(err) == CodeUnknownTable && !mustExist:
		created := wanted.Clone()
		created.ID, created.Owner = catalog.LastID+1, 0
		edit.Tables = []*Table{created}
		return created.ID, edit, nil
	case err != nil:
		return 0, nil, err
	}
	extended, err := existing.extendedFor(wanted)
	if err != nil {
		return 0, nil, Within(err, "cache %s", wanted.Cache)
	}
	if string(extended.Encode()) != string(existing.Encode()) {
		edit.Tables = []*Table{extended}
	}
	return existing.ID, edit, nil
}

// CacheOrTable finds a cache by its name, or else a table by "name" or "schema.name".
func (c *Catalog) CacheOrTable(name string) (*Table, error) {
	schema, table, _ := strings.Cut(name, ".")
	found := cmp.Or(c.Cache(name), c.TableNamed(PublicSchema, name), c.TableNamed(schema, table))
	if found == nil {
		switch schemas := c.SchemasWith(name); {
		case len(schemas) > 1:
			return nil, Errorf(CodeAmbiguous, "schemas %s each have a table %s; name it as schema.table", strings.Join(schemas, " and "), name)
		case len(schemas) == 1:
			found = c.TableNamed(schemas[0], name)
		}
	}
	if found == nil || found.Owner != 0 {
		return nil, Errorf(CodeUnknownTable, "there is no cache or table named %s", name)
	}
	return found, nil
}

// Match finds the column of t that stands for a column of wanted, or returns nil. It goes by name,
// and else by Go field; a key or value that is not a struct takes a lone column of any name.
func (t *Table) Match(wanted *Table, column *Column) *Column {
	if named := t.ColumnNamed(column.Name); named != nil {
		return named
	}
	switch {
	case column.Name == KeyName && len(t.Key) == 1:
		return t.Column(t.Key[0])
	case column.Name == ValueName && t.ValueColumns() == 1:
		return find(t.Columns, func(c Column) bool { return !t.IsKey(c.ID) && c.ID != t.Expiry })
	default:
		return find(t.Columns, func(c Column) bool {
			return c.Field != "" && c.Field == column.Field && t.IsKey(c.ID) == wanted.IsKey(column.ID) && wanted.ColumnNamed(c.Name) == nil
		})
	}
}

func (t *Table) extendedFor(wanted *Table) (*Table, error) {
	extended, ids := t.Clone(), map[ColumnID]ColumnID{}
	for i := range wanted.Columns {
		column := &wanted.Columns[i]
		match := t.Match(wanted, column)
		switch {
		case column.ID == wanted.Expiry: // A time to live applies only to a new cache.
		case wanted.IsKey(column.ID) && (match == nil || !t.IsKey(match.ID)):
			return nil, Errorf(CodeTypeMismatch, "%s is not part of the key, which is %s", column.describe(), t.names(t.Key))
		case match == nil && (column.Name == ValueName || t.ColumnNamed(ValueName) != nil):
			return nil, Errorf(CodeTypeMismatch, "%s does not match the value of table %s: only one of them is a struct", column.describe(), t.Name)
		case match == nil:
			added := *column
			added.NotNull = false // existing rows have no value for it
			ids[column.ID] = extended.AddColumn(added)
		case !canCarry(column.Type, match.Type):
			return nil, Errorf(CodeTypeMismatch, "%s is %s, but column %s is %s", column.describe(), column.Type, match.Name, match.Type)
		default:
			ids[column.ID] = match.ID
			extended.Column(match.ID).follow(column)
		}
	}
	if err := t.checkSameKey(wanted, ids); err != nil {
		return nil, err
	}
	for _, index := range wanted.Indexes {
		extended.ensureIndex(index, ids)
	}
	return extended, nil
}

// follow shows a column whose field has got a tag, and widens one whose field has grown or nests more fields.
func (c *Column) follow(wanted *Column) {
	if c.Hidden && !wanted.Hidden && c.Field != "" {
		c.Name, c.Hidden = wanted.Name, false
	}
	if c.Field != "" && len(wanted.Nested) > len(c.Nested) {
		c.Nested = wanted.Nested
	}
	was, is := c.Type.Kind, wanted.Type.Kind
	if c.Field != "" && is > was && (is.IsInteger() && was.IsInteger() || is.IsFloat() && was.IsFloat()) {
		c.Type = wanted.Type
	}
}

// canCarry reports whether a Go field of one type suits a column of another. Each value is still checked.
func canCarry(field, column Type) bool {
	switch f, c := field.Kind, column.Kind; {
	case f.IsInteger():
		return c.IsInteger() || c == Decimal && column.Scale == 0
	case f == Decimal:
		return c.IsExact()
	case f.IsFloat():
		return c.IsFloat() || c == Decimal
	case f.HasDay():
		return c.HasDay() || c == Time
	default:
		return f == c || f == Varchar && (c == UUID || c == JSON)
	}
}

func (t *Table) checkSameKey(wanted *Table, ids map[ColumnID]ColumnID) error {
	differs := func(theirs, ours []ColumnID) bool {
		return len(theirs) != len(ours) || slices.ContainsFunc(theirs, func(id ColumnID) bool { return !slices.Contains(ours, ids[id]) })
	}
	if differs(wanted.Key, t.Key) {
		return Errorf(CodeTypeMismatch, "the Go key has %s, but the table's key is %s", wanted.names(wanted.Key), t.names(t.Key))
	}
	// A struct need not repeat the affinity that CREATE TABLE gave.
	leftToSQL := len(wanted.Affinity) == len(wanted.Key) && t.Column(t.Key[0]).Field == ""
	if differs(wanted.Affinity, t.Affinity) && !leftToSQL {
		return Errorf(CodeTypeMismatch, "the Go key's affinity is %s, but the table's is %s", wanted.names(wanted.Affinity), t.names(t.Affinity))
	}
	return nil
}

// ensureIndex adds an index of wanted, whose columns have other ids, unless the table has its like.
func (t *Table) ensureIndex(index Index, ids map[ColumnID]ColumnID) {
	index.Columns = slices.Clone(index.Columns)
	for i := range index.Columns {
		index.Columns[i].Column = ids[index.Columns[i].Column]
	}
	if slices.ContainsFunc(t.Indexes, func(other Index) bool {
		return other.Kind == index.Kind && slices.Equal(other.Columns, index.Columns) && (other.Unique || !index.Unique)
	}) {
		return
	}
	for t.IndexNamed(index.Name) != nil {
		index.Name += "_2"
	}
	index.Building, index.Claims = true, 0
	t.AddIndex(index)
}

func (t *Table) names(ids []ColumnID) string {
	names := make([]string, len(ids))
	for i, id := range ids {
		names[i] = t.Column(id).Name
	}
	return "(" + strings.Join(names, ", ") + ")"
}

func (c *Column) describe() string { return "field " + cmp.Or(c.Field, c.Name) }
