package store

import (
	"iter"

	"github.com/troupe-db/troupe/schema"
)

// Overlay is a transaction's writes, which only its own views see. The zero Overlay is empty.
type Overlay struct {
	tables map[schema.TableID]*overlayTable
}

type overlayTable struct {
	def     *schema.Table
	byKey   map[string]int
	entries []overlayEntry
}

type overlayEntry struct {
	row     schema.Row // only the key, if deleted
	deleted bool
}

// Put makes a row replace the one with its key. The overlay keeps the row, which must not change afterwards.
func (o *Overlay) Put(def *schema.Table, row schema.Row) { o.set(def, overlayEntry{row: row}) }

// Delete hides the row that has this one's key. The overlay keeps the key row.
func (o *Overlay) Delete(def *schema.Table, key schema.Row) {
	o.set(def, overlayEntry{row: key, deleted: true})
}

// Get reports whether the overlay has written this row's key, and the row, which is nil if deleted.
func (o *Overlay) Get(def *schema.Table, key schema.Row) (row schema.Row, written bool) {
	t := o.table(def)
	if t == nil {
		return nil, false
	}
	at, written := t.byKey[string(def.AppendRowKey(make([]byte, 0, 32), key))]
	if !written || t.entries[at].deleted {
		return nil, written
	}
	return t.entries[at].row, true
}

// Rows yields the latest write to each key of a table, in the order first written, and whether it deletes.
func (o *Overlay) Rows(def *schema.Table) iter.Seq2[schema.Row, bool] {
	return func(yield func(schema.Row, bool) bool) {
		t := o.table(def)
		for i := 0; t != nil && i < len(t.entries) && yield(t.entries[i].row, t.entries[i].deleted); i++ {
		}
	}
}

func (o *Overlay) set(def *schema.Table, entry overlayEntry) {
	t := o.table(def)
	if t == nil {
		if o.tables == nil {
			o.tables = map[schema.TableID]*overlayTable{}
		}
		t = &overlayTable{def: def, byKey: map[string]int{}}
		o.tables[def.ID] = t
	}
	t.set(entry)
}

func (t *overlayTable) set(entry overlayEntry) {
	key := string(t.def.AppendRowKey(nil, entry.row))
	if at, written := t.byKey[key]; written {
		t.entries[at] = entry
		return
	}
	t.byKey[key], t.entries = len(t.entries), append(t.entries, entry)
}

// table is the writes to a table, brought to its given definition; nil if there are none.
func (o *Overlay) table(def *schema.Table) *overlayTable {
	if o == nil {
		return nil
	}
	t := o.tables[def.ID]
	if t == nil || t.def.Version == def.Version {
		return t
	}
	adapted := &overlayTable{def: def, byKey: map[string]int{}}
	for _, entry := range t.entries {
		adapted.set(overlayEntry{Adapt(entry.row, t.def, def), entry.deleted})
	}
	o.tables[def.ID] = adapted
	return adapted
}
