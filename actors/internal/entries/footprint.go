package entries

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// footprint is a set of rows, present or not: some by key, and some by a condition.
type footprint struct {
	keySet
	scans []scan
}

// entry is one key of a footprint.
type entry struct {
	table *table
	// keys holds the key in footprints, which is keyBytes long, and then the packed one.
	keys     []byte
	keyBytes int32
	// revised is the stage in which draft last changed.
	revised int32
	// fingerprint is that of the row as a transaction with no snapshot first read it.
	fingerprint string
	draft
}

func (e *entry) key() []byte { return e.keys[:e.keyBytes] }

func (e *entry) packedKey() []byte { return e.keys[e.keyBytes:] }

const (
	// entryBytes is about what an entry takes beside its keys and row, with its places in the set and the revisions.
	entryBytes = 192
	// rowCopies keeps room for the commit, which cannot be refused once it is decided. It holds
	// each row in the workspace, in the log and in the table at once.
	rowCopies = 3
)

func (e *entry) writtenBytes() int {
	if !e.written {
		return 0
	}
	return entryBytes + len(e.keys) + rowCopies*len(e.row)
}

// draft is what a transaction has made of a row.
type draft struct {
	written bool
	// row is packed, or nil once deleted.
	row []byte
}

// scan is the rows of a table that match, or all of them if matches is nil.
type scan struct {
	table   *table
	matches func(schema.Row) bool
}

// maxScans is how many conditions a footprint keeps before it takes whole tables instead.
const maxScans = 64

// keyOf returns a row's key in footprints, with room for its packed one. It is good until the next call.
func (m *Machine) keyOf(t *table, row schema.Row) []byte {
	key := t.AppendRowKey(binary.AppendUvarint(m.journal.key[:0], uint64(t.ID)), row)
	m.journal.key = slices.Grow(key, 2*len(key))
	return m.journal.key
}

func (f *footprint) addScan(added scan) {
	if slices.ContainsFunc(f.scans, func(s scan) bool { return s.table == added.table && s.matches == nil }) {
		return
	}
	if len(f.scans) >= maxScans {
		added.matches = nil
	}
	f.scans = append(f.scans, added)
}

func (f *footprint) isEmpty() bool { return len(f.entries)+len(f.scans) == 0 }

func (f *footprint) scansTable(t *table) bool {
	return slices.ContainsFunc(f.scans, func(s scan) bool { return s.table == t })
}

func (f *footprint) touches(t *table) bool {
	return f.scansTable(t) || slices.ContainsFunc(f.entries, func(e *entry) bool { return e.table == t })
}

// covers reports whether a write would change the set's rows. After is nil for a delete.
func (f *footprint) covers(t *table, key []byte, row, after schema.Row) bool {
	if f.find(key) != nil {
		return true
	}
	return f.scansTable(t) && (f.matches(t, after) || t.latest(row, t.before) && f.matches(t, t.before))
}

// coversEntry is covers for a write in a footprint; for a read, it asks about the row as it is.
func (f *footprint) coversEntry(e *entry) bool {
	if found := f.find(e.key()) != nil; found || !f.scansTable(e.table) {
		return found
	}
	if e.row == nil {
		return f.covers(e.table, nil, e.keyRow(), nil)
	}
	after := e.table.mustUnpack(e.row, e.table.probe)
	return f.covers(e.table, nil, after, after)
}

// matches reports whether some scan takes in a row; a nil row is none.
func (f *footprint) matches(t *table, row schema.Row) bool {
	return row != nil && slices.ContainsFunc(f.scans, func(s scan) bool { return s.table == t && (s.matches == nil || s.matches(row)) })
}

// overlaps reports whether two sets may share a row. Any two scans of one table may.
func (f *footprint) overlaps(other *footprint) bool {
	return slices.ContainsFunc(f.scans, func(s scan) bool { return other.scansTable(s.table) }) ||
		slices.ContainsFunc(f.entries, other.coversEntry) || len(f.scans) > 0 && slices.ContainsFunc(other.entries, f.coversEntry)
}

// keyRow unpacks the entry's key in its table's probe row.
func (e *entry) keyRow() schema.Row { return e.table.mustUnpack(e.packedKey(), e.table.probe) }
