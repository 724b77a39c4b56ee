package entries

import (
	"bytes"
	"encoding/binary"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

// uniqueValue appends a row's value in a unique index. It returns nil if part of it is NULL, which equals nothing.
func (t *table) uniqueValue(dst []byte, index *schema.Index, row schema.Row) []byte {
	for _, column := range index.Columns {
		value := row[t.Position(column.Column)]
		if value.IsNull() {
			return nil
		}
		dst = schema.AppendKey(dst, value)
	}
	return dst
}

// checkUnique checks a written row against the unique indexes that lie wholly in this partition.
func (w *workspace) checkUnique(e *entry) error {
	t := e.table
	if e.row == nil || len(t.localUnique) == 0 {
		return nil
	}
	if index := w.noteUniques(e); index != nil {
		return store.ErrDuplicate(t.Table, index, t.present)
	}
	for _, index := range t.localUnique {
		if err := w.checkStored(t, index, t.present); err != nil {
			return err
		}
	}
	return nil
}

// noteUniques unpacks a written row as its table's present one and notes its unique values.
// It stops at an index in which another of the transaction's rows has the same.
func (w *workspace) noteUniques(e *entry) (violated *schema.Index) {
	t := e.table
	row := t.mustUnpack(e.row, t.present)
	for _, index := range t.localUnique {
		prefix := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(t.ID)), uint64(index.ID))
		value := t.uniqueValue(prefix, index, row)
		if value == nil {
			continue
		}
		// The row that had the value may since have been given another.
		if other := w.uniques[string(value)]; other != nil && other != e && other.row != nil &&
			bytes.Equal(t.uniqueValue(nil, index, t.mustUnpack(other.row, t.probe)), value[len(prefix):]) {
			return index
		}
		if w.uniques == nil {
			w.uniques = map[string]*entry{}
		}
		w.uniques[string(value)] = e
	}
	return nil
}

// checkStored fails if a committed row has the same value, unless the transaction rewrites that row.
func (w *workspace) checkStored(t *table, index *schema.Index, row schema.Row) (err error) {
	m := w.machine
	t.rows.Holders(index.ID, row, func(slot store.Slot) bool {
		key := m.keyOf(t, t.rows.Read(slot, t.probe))
		if own := w.reads.find(key); own != nil && own.written {
			return true
		}
		if holder := m.preparedWriterOf(t, key); holder != nil {
			err = m.yield(w, holder)
		} else if t.hasExpired(t.probe) {
			return true
		} else {
			err = store.ErrDuplicate(t.Table, index, row)
		}
		return false
	})
	return err
}

func (w *workspace) sharesUnique(other *workspace) bool {
	for value := range w.uniques {
		if other.uniques[value] != nil {
			return true
		}
	}
	return false
}
