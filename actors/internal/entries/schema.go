package entries

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// schemaWork is the primary's part in schema changes.
type schemaWork struct {
	// coming is the edit that waits for prepared transactions on its tables to end, or nil.
	coming    *schema.Edit
	backfills map[schema.TableID]*backfill
}

// SchemaVersion is the version of the catalog that the copy has applied.
func (m *Machine) SchemaVersion() uint64 { return m.catalog.Version }

// SetCatalog has the primary adopt a catalog, unless it has that one or a later.
func (m *Machine) SetCatalog(catalog *schema.Catalog) {
	if catalog == nil || catalog.Version <= m.catalog.Version {
		return
	}
	m.coming, m.released = m.catalog.EditTo(catalog), true
	m.wake()
}

// advanceSchema logs the coming edit once no prepared transaction uses its tables,
// and gives up the unprepared ones that do.
func (m *Machine) advanceSchema() {
	if m.coming == nil || slices.ContainsFunc(m.holders, func(w *workspace) bool { return w.prepared != nil && m.awaitsSchemaChange(w) }) {
		return
	}
	for _, owner := range sortedOwners(m.workspaces) {
		if w := m.workspaces[owner]; m.awaitsSchemaChange(w) {
			m.discard(w)
		}
	}
	edit := m.coming
	m.coming = nil
	m.log(&messages.Record{Schema: edit.Encode()})
	if m.recency != nil {
		m.recency.noteAll(m.clock.Next())
	}
}

// awaitsSchemaChange reports whether the coming edit alters or drops a table that a transaction uses.
func (m *Machine) awaitsSchemaChange(w *workspace) bool {
	if m.coming == nil {
		return false
	}
	uses := func(id schema.TableID) bool {
		t := m.tables[id]
		return t != nil && (w.reads.touches(t) || w.locks.touches(t) || w.wanted.touches(t))
	}
	return slices.ContainsFunc(m.coming.Drop, uses) || slices.ContainsFunc(m.coming.Tables, func(t *schema.Table) bool { return uses(t.ID) })
}

func (m *Machine) applySchema(encoded []byte) error {
	edit, err := schema.DecodeEdit(encoded)
	if err != nil {
		return err
	}
	catalog, err := m.catalog.Apply(edit)
	if err != nil {
		return err
	}
	m.catalog = catalog
	for _, id := range edit.Drop {
		m.store.Drop(id)
		delete(m.tables, id)
		delete(m.lastIDs, id)
		m.relist(id)
	}
	for _, edited := range edit.Tables {
		m.tables[edited.ID] = m.newTable(m.store.Define(catalog.Table(edited.ID)))
		m.relist(edited.ID)
	}
	return nil
}

func (m *Machine) handleAwaitSchema(sender any, request *messages.AwaitSchema) {
	reply := &messages.SchemaApplied{}
	if m.catalog.Version < request.Version || request.Builds && m.pursueBuilds(reply) {
		m.waitOrRefuse(&blocked{overdue: schema.Errorf(schema.CodeUnavailable, "partition %d is still changing its schema", m.partition)}, sender, request)
		return
	}
	m.host.Reply(sender, reply)
}
