package fragment

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Writer turns the rows of a write's plan into changes to its table.
type Writer struct {
	kind    messages.Write_Kind
	table   *schema.Table
	changes *entries.Changes
	rows    uint64

	row schema.Row
	// updated holds the old keys that an upsert has met.
	updated map[string]bool
}

// NewWriter returns a writer for a plan that writes.
func NewWriter(plan *Plan, changes *entries.Changes) Writer {
	return Writer{kind: plan.Write.Kind, table: plan.Target, changes: changes}
}

// Rows counts the rows written.
func (w *Writer) Rows() uint64 { return w.rows }

// WriteBatch writes each row of a batch.
func (w *Writer) WriteBatch(batch *schema.Batch) error {
	return w.writeBatch(batch, func(schema.Row) error { return nil })
}

func (w *Writer) writeBatch(batch *schema.Batch, allow func(schema.Row) error) error {
	for i := range batch.Len {
		w.row = batch.Row(i, schema.Sized(w.row, len(batch.Columns)))
		if err := allow(w.row); err != nil {
			return err
		}
		if err := w.write(w.row); err != nil {
			return err
		}
	}
	return nil
}

func (w *Writer) write(row schema.Row) error {
	w.rows++
	switch columns := len(w.table.Columns); w.kind {
	case messages.Write_INSERT:
		return w.changes.Insert(row)
	case messages.Write_MERGE:
		return w.changes.Put(row)
	case messages.Write_DELETE:
		return w.changes.Delete(row)
	case messages.Write_UPDATE:
		return w.changes.Update(row[columns:], row[:columns])
	default:
		return w.upsert(row[columns:], row[:columns])
	}
}

func (w *Writer) upsert(oldKey, row schema.Row) error {
	if slices.ContainsFunc(oldKey, schema.Value.IsNull) {
		return w.changes.Insert(row)
	}
	identity := string(schema.AppendValues(nil, oldKey))
	if w.updated[identity] {
		return schema.Errorf(schema.CodeCardinality, "ON DUPLICATE KEY UPDATE would change one row of %s twice", w.table.Name)
	}
	if w.updated == nil {
		w.updated = map[string]bool{}
	}
	w.updated[identity] = true
	return w.changes.Update(oldKey, row)
}
