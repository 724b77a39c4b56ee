package store

import (
	"maps"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Store is the tables of one partition copy.
type Store struct {
	tables     map[schema.TableID]*Table
	pinned     func() bool
	extractors Extractors
	// undo lists the changes whose before-images are kept, in the order applied.
	undo      []*change
	undoBytes int
	// building lists the tables that may have an index to build.
	building []*Table
	// tableBytes is the sum of what the tables last measured, and unmeasured lists those that have changed since.
	tableBytes int
	unmeasured []*Table
}

// New returns an empty store. pinned reports whether any snapshot is open or
// about to be: a write keeps its before-image only then. It is called after the
// write's version is chosen, so a snapshot pinned later sees the write anyway.
// extractors may be nil if all indexes are plain.
func New(pinned func() bool, extractors Extractors) *Store {
	return &Store{tables: map[schema.TableID]*Table{}, pinned: pinned, extractors: extractors}
}

// Table finds a table, or returns nil.
func (s *Store) Table(id schema.TableID) *Table { return s.tables[id] }

// Tables lists the tables by id.
func (s *Store) Tables() []*Table {
	tables := make([]*Table, 0, len(s.tables))
	for _, id := range slices.Sorted(maps.Keys(s.tables)) {
		tables = append(tables, s.tables[id])
	}
	return tables
}

// Define creates a table or brings it to a newer, prepared definition. An index
// marked Building is filled by BuildIndexes; any other is whole on return.
func (s *Store) Define(def *schema.Table) *Table {
	t := s.tables[def.ID]
	if t == nil {
		t = &Table{store: s, def: def}
		s.tables[def.ID] = t
	}
	t.mayResize()
	t.redefine(def)
	if t.unbuiltIndexes() != nil && !slices.Contains(s.building, t) {
		s.building = append(s.building, t)
	}
	return t
}

// Drop removes a table. Cursors that are open on it run to their end.
func (s *Store) Drop(id schema.TableID) {
	s.building = slices.DeleteFunc(s.building, func(t *Table) bool { return t.def.ID == id })
	if t := s.tables[id]; t != nil {
		t.dropped, s.tableBytes = true, s.tableBytes-t.measured
	}
	delete(s.tables, id)
}

// BuildIndexes does a fraction of a millisecond of index building, and reports whether there is more.
// The indexes of a table advance side by side, so its rows are fetched from memory once.
func (s *Store) BuildIndexes() (more bool) {
	const rowsInStep = 512
	for len(s.building) > 0 {
		if unbuilt := s.building[0].unbuiltIndexes(); unbuilt != nil {
			s.building[0].mayResize()
			for _, index := range unbuilt {
				index.build(1 + rowsInStep/len(unbuilt))
			}
			return true
		}
		s.building = s.building[1:]
	}
	return false
}

// Check compares every table's rows with its key hash and its indexes.
func (s *Store) Check() error {
	for _, t := range s.Tables() {
		if err := t.check(); err != nil {
			return schema.Within(err, "table %s", t.def.Name)
		}
	}
	return nil
}
