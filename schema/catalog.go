package schema

import (
	"maps"
	"slices"
	"strings"
)

// The schemas that always exist.
const (
	PublicSchema      = "PUBLIC"
	SystemSchema      = "SYS"
	InformationSchema = "INFORMATION_SCHEMA"
)

// IsSystemSchema reports a schema that holds the cluster's own views, and nothing else.
func IsSystemSchema(name string) bool {
	return strings.EqualFold(name, SystemSchema) || strings.EqualFold(name, InformationSchema)
}

// Fold is the form in which names are compared: they ignore case, and keep their spelling.
func Fold(name string) string { return strings.ToUpper(name) }

// View is a named query. Views take their ids from the same series as tables.
type View struct {
	ID     TableID `json:"id"`
	Schema string  `json:"schema"`
	Name   string  `json:"name"`
	// Version is that of the catalog in which this definition first appeared.
	Version uint64   `json:"version"`
	Columns []string `json:"columns,omitempty"`
	Query   string   `json:"query"`
	// SearchSchema is the schema that was current when Query was written.
	SearchSchema string `json:"searchSchema,omitempty"`
	// Uses lists the tables and views that Query reads.
	Uses []TableID `json:"uses,omitempty"`
}

// Catalog is every definition in a cluster at one moment. It never changes; Apply returns the next one.
// The zero Catalog is empty.
type Catalog struct {
	// Version counts the edits applied.
	Version uint64
	// LastID is the highest id that a table or view has ever had; a new one takes the next.
	LastID TableID

	tables map[TableID]*Table
	views  map[TableID]*View
	names  map[qualifiedName]TableID
	caches map[string]TableID
	users  map[string]*User
}

type qualifiedName struct{ schema, name string }

func qualify(schema, name string) qualifiedName { return qualifiedName{Fold(schema), Fold(name)} }

// Table finds a table by id, or returns nil.
func (c *Catalog) Table(id TableID) *Table { return c.tables[id] }

// TableNamed finds a table by its schema and name, or returns nil.
func (c *Catalog) TableNamed(schema, name string) *Table {
	return c.tables[c.names[qualify(schema, name)]]
}

// ViewNamed finds a view by its schema and name, or returns nil.
func (c *Catalog) ViewNamed(schema, name string) *View {
	return c.views[c.names[qualify(schema, name)]]
}

// Cache finds a table by its cache name, or returns nil.
func (c *Catalog) Cache(name string) *Table { return c.tables[c.caches[Fold(name)]] }

// Tables lists all tables, hidden ones too, by id.
func (c *Catalog) Tables() []*Table { return byID(c.tables) }

// Views lists all views by id.
func (c *Catalog) Views() []*View { return byID(c.views) }

// SchemasWith lists, in order, the schemas that have a table or view of that name.
func (c *Catalog) SchemasWith(name string) (schemas []string) {
	name = Fold(name)
	for qualified := range c.names {
		if qualified.name == name {
			schemas = append(schemas, qualified.schema)
		}
	}
	slices.Sort(schemas)
	return schemas
}

func byID[T any](objects map[TableID]T) []T {
	list := make([]T, 0, len(objects))
	for _, id := range slices.Sorted(maps.Keys(objects)) {
		list = append(list, objects[id])
	}
	return list
}
