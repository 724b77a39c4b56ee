package schema

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// Edit turns one catalog into another.
type Edit struct {
	// Base is the version of the catalog that the edit was made for.
	Base uint64 `json:"base"`
	// Tables and Views replace those of the same id, or are added.
	Tables []*Table `json:"tables,omitempty"`
	Views  []*View  `json:"views,omitempty"`
	// Drop lists the tables and views to remove.
	Drop []TableID `json:"drop,omitempty"`
	// Users replace those of the same name, or are added. EditTo leaves users out.
	Users     []*User  `json:"users,omitempty"`
	DropUsers []string `json:"dropUsers,omitempty"`

	// Version and LastID are set only by EditTo, whose edits may span many versions.
	Version uint64  `json:"version,omitempty"`
	LastID  TableID `json:"lastId,omitempty"`
}

// IsEmpty reports an edit that changes no definition.
func (e *Edit) IsEmpty() bool {
	return len(e.Tables)+len(e.Views)+len(e.Drop)+len(e.Users)+len(e.DropUsers) == 0
}

// Trim returns an edit without the tables that it would leave as they are, since a new
// version of a table ends the transactions that use it.
func (c *Catalog) Trim(edit *Edit) *Edit {
	if edit.Base != c.Version {
		return edit
	}
	trimmed := *edit
	trimmed.Tables = slices.DeleteFunc(slices.Clone(edit.Tables), func(t *Table) bool {
		return !slices.Contains(edit.Drop, t.ID) && bytes.Equal(encodeDefinition(t), encodeDefinition(c.tables[t.ID]))
	})
	return &trimmed
}

// Encode is the edit as it is sent and stored.
func (e *Edit) Encode() []byte { return encodeDefinition(e) }

// DecodeEdit reads what Encode wrote.
func DecodeEdit(encoded []byte) (*Edit, error) {
	edit := &Edit{}
	if err := decodeDefinition(encoded, edit); err != nil {
		return nil, err
	}
	if slices.Contains(edit.Tables, nil) || slices.Contains(edit.Views, nil) || slices.Contains(edit.Users, nil) {
		return nil, Errorf(CodeProtocol, "malformed definition: it is null")
	}
	return edit, nil
}

// Apply returns the edited catalog. It fails with CodeSchemaChanged if the edit was made for another version.
func (c *Catalog) Apply(edit *Edit) (*Catalog, error) {
	if edit.Base != c.Version {
		return nil, Errorf(CodeSchemaChanged, "the catalog changed while the statement ran")
	}
	next := &Catalog{
		Version: cmp.Or(edit.Version, c.Version+1), LastID: max(c.LastID, edit.LastID),
		tables: cloneMap(c.tables), views: cloneMap(c.views), names: cloneMap(c.names), caches: cloneMap(c.caches), users: c.users,
	}
	if err := next.applyUsers(edit); err != nil {
		return nil, err
	}
	for _, id := range edit.Drop {
		next.remove(id)
	}
	for _, table := range edit.Tables {
		next.remove(table.ID)
	}
	for _, view := range edit.Views {
		next.remove(view.ID)
	}
	for _, table := range edit.Tables {
		if err := next.addTable(table.Clone(), edit.Version == 0); err != nil {
			return nil, err
		}
	}
	for _, view := range edit.Views {
		added := *view
		if edit.Version == 0 {
			added.Version = next.Version
		}
		if err := next.claim(added.ID, added.Schema, added.Name); err != nil {
			return nil, err
		}
		next.views[added.ID] = &added
	}
	if edit.Version == 0 {
		if err := next.provideClaims(edit.Tables); err != nil {
			return nil, err
		}
	}
	return next, nil
}

// EditTo is the edit that turns c into a later catalog of the same cluster.
func (c *Catalog) EditTo(later *Catalog) *Edit {
	edit := &Edit{Base: c.Version, Version: later.Version, LastID: later.LastID}
	for _, table := range later.tables {
		if table.Version > c.Version {
			edit.Tables = append(edit.Tables, table)
		}
	}
	slices.SortFunc(edit.Tables, func(a, b *Table) int { return cmp.Compare(a.ID, b.ID) })
	edit.Views = slices.DeleteFunc(later.Views(), func(v *View) bool { return v.Version <= c.Version })
	for _, id := range c.names {
		if later.tables[id] == nil && later.views[id] == nil {
			edit.Drop = append(edit.Drop, id)
		}
	}
	slices.Sort(edit.Drop)
	return edit
}

// Encode is the tables and views, as they are sent and stored.
func (c *Catalog) Encode() []byte { return new(Catalog).EditTo(c).Encode() }

// DecodeCatalog reads what Encode wrote.
func DecodeCatalog(encoded []byte) (*Catalog, error) {
	edit, err := DecodeEdit(encoded)
	if err != nil || edit.Version == 0 {
		return &Catalog{}, err
	}
	return new(Catalog).Apply(edit)
}

func (c *Catalog) remove(id TableID) {
	if table := c.tables[id]; table != nil {
		delete(c.names, qualify(table.Schema, table.Name))
		delete(c.caches, Fold(table.Cache))
	}
	if view := c.views[id]; view != nil {
		delete(c.names, qualify(view.Schema, view.Name))
	}
	delete(c.tables, id)
	delete(c.views, id)
}

func (c *Catalog) addTable(table *Table, isNewVersion bool) error {
	if isNewVersion {
		table.Version = c.Version
	}
	if err := table.Prepare(); err != nil {
		return err
	}
	if err := c.claim(table.ID, table.Schema, table.Name); err != nil {
		return err
	}
	if table.Cache != "" {
		if other := c.Cache(table.Cache); other != nil {
			return Errorf(CodeAlreadyExists, "cache %s already exists, as table %s", table.Cache, other.QualifiedName())
		}
		c.caches[Fold(table.Cache)] = table.ID
	}
	c.tables[table.ID] = table
	return nil
}

func (c *Catalog) claim(id TableID, schema, name string) error {
	switch {
	case id == 0 || c.tables[id] != nil || c.views[id] != nil:
		return Errorf(CodeBadDefinition, "%s.%s needs an id of its own", schema, name)
	case IsSystemSchema(schema):
		return Errorf(CodeBadDefinition, "schema %s is read-only", Fold(schema))
	case c.names[qualify(schema, name)] != 0:
		return Errorf(CodeAlreadyExists, "%s.%s already exists", schema, name)
	}
	c.names[qualify(schema, name)], c.LastID = id, max(c.LastID, id)
	return nil
}

// cloneMap differs from maps.Clone in that a nil map becomes one that can be written.
func cloneMap[K comparable, V any](m map[K]V) map[K]V {
	if m == nil {
		return map[K]V{}
	}
	return maps.Clone(m)
}
