package entries

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

// table is one definition of a table, with its rows here. A schema change replaces it.
type table struct {
	*schema.Table
	rows  *store.Table
	rules rules
	clock *clock.Clock
	// localUnique are the unique indexes that this partition can check alone, and claimed are the rest.
	localUnique, claimed []*schema.Index
	hasUnique            bool
	// counted tells that a put may bring the id of a generated column.
	counted bool
	// conditions are those of its watchers.
	conditions map[string]*condition
	lasting

	// Scratch rows, which may share memory with a request or with the store. Incoming is the row that a
	// request or an image brings, and present is the one that it meets. Checks use probe and before.
	incoming, present, probe, before schema.Row
	// named tells which columns incoming came with.
	named      []bool
	replyBytes int
}

// lasting is what passes from one definition of a table to the next.
type lasting struct {
	// lastWrite is the highest version that has been applied to the rows.
	lastWrite schema.Version
	sweep     sweep
	// usage is nil unless the table is bounded, and feed unless it is watched.
	usage *usage
	feed  *feed
}

func (m *Machine) newTable(rows *store.Table) *table {
	def := rows.Definition()
	row := func() schema.Row { return make(schema.Row, len(def.Columns)) }
	t := &table{
		Table: def, rows: rows, rules: rules{table: def}, clock: m.clock,
		incoming: row(), present: row(), probe: row(), before: row(), named: make([]bool, len(def.Columns)),
	}
	for i := range def.Indexes {
		if index := &def.Indexes[i]; index.Claims != 0 {
			t.claimed = append(t.claimed, index)
		} else if index.Unique {
			t.localUnique = append(t.localUnique, index)
		}
	}
	t.hasUnique = len(t.claimed)+len(t.localUnique) > 0
	t.counted = slices.ContainsFunc(def.Columns, isCounted)
	if previous := m.tables[def.ID]; previous != nil {
		t.lasting = previous.lasting
	} else if def.MaxEntries > 0 {
		t.usage = newUsage()
	}
	return t
}

// relist brings the lists of tables that need more than their writes applied up to date with one that has changed or gone.
func (m *Machine) relist(id schema.TableID) {
	t := m.tables[id]
	update := func(list []*table, belongs bool) []*table {
		at, listed := slices.BinarySearchFunc(list, id, func(t *table, id schema.TableID) int { return cmp.Compare(t.ID, id) })
		if !listed && !belongs {
			return list
		}
		before, after := list[:at], list[at:]
		if listed {
			after = after[1:]
		}
		if !belongs {
			return slices.Concat(before, after) // A copy, since a caller may be walking the list.
		}
		return slices.Concat(before, []*table{t}, after)
	}
	m.expiring = update(m.expiring, t != nil && t.Expiry != 0)
	m.bounded = update(m.bounded, t != nil && t.usage != nil)
	m.watched = update(m.watched, t != nil && t.feed != nil)
}

// tableAt finds the definition that a request was made for, waiting if the request is ahead of the partition.
func (m *Machine) tableAt(id uint32, version uint64) (*table, error) {
	t := m.tables[schema.TableID(id)]
	switch {
	case t != nil && t.Version == version:
		return t, nil
	case version > m.catalog.Version:
		return nil, m.errSchemaBehind()
	case t == nil:
		return nil, schema.Errorf(schema.CodeSchemaChanged, "table %d no longer exists", id)
	}
	return nil, schema.Errorf(schema.CodeSchemaChanged, "table %s has been altered", t.Name)
}

// userTableAt is tableAt for a request that may come from a client.
func (m *Machine) userTableAt(id uint32, version uint64) (*table, error) {
	t, err := m.tableAt(id, version)
	if err == nil && t.Owner != 0 {
		return nil, schema.Errorf(schema.CodeUnknownTable, "table %d is internal", id)
	}
	return t, err
}

func (m *Machine) errSchemaBehind() error {
	return &blocked{overdue: schema.Errorf(schema.CodeSchemaChanged, "partition %d has no such definition of the table", m.partition)}
}

// latest reads the committed row that has a key, unless it has expired.
func (t *table) latest(key, into schema.Row) bool { return t.stored(key, into) && !t.hasExpired(into) }

func (t *table) stored(key, into schema.Row) bool {
	slot, found := t.rows.Find(key)
	if found {
		t.rows.Read(slot, into)
	}
	return found
}

func (t *table) allNamed() bool { return !slices.Contains(t.named, false) }

// mustUnpack reads a row that was packed here, for this definition.
func (t *table) mustUnpack(packed []byte, into schema.Row) schema.Row {
	if _, err := t.Unpack(packed, into, nil); err != nil {
		panic(schema.Within(err, "a row packed for table %s", t.Name))
	}
	return into
}

func (t *table) errDuplicateKey(row schema.Row) error {
	return t.ErrDuplicateKey(row)
}

func (t *table) errChanged() error {
	if t.Owner != 0 {
		return errConflict("another transaction has used the same unique value")
	}
	return errConflict("another transaction has changed rows of table %s that this one read", t.Name)
}
