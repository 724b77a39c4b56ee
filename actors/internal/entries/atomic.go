package entries

import (
	"github.com/troupe-db/troupe/schema"
)

// Atomically runs a statement that reads and writes only this partition, and commits it in the
// same turn. If a transaction is in the way, run is called again later, with empty changes.
// The changes must need neither claims nor generated ids.
func (m *Machine) Atomically(def *schema.Table, run func(*Reader, *Changes) error, done func(error)) {
	err := m.runAtomically(def, run)
	if err == nil {
		done(nil)
		return
	}
	m.waitOrFail(err, func() { m.Atomically(def, run, done) }, done)
}

func (m *Machine) runAtomically(def *schema.Table, run func(*Reader, *Changes) error) error {
	if _, err := m.tableAt(uint32(def.ID), def.Version); err != nil {
		return err
	}
	images, err := m.imagesAlone(func(w *workspace) error {
		reader, changes := &Reader{View: m.presentView(), machine: m}, NewChanges(def, m.partitions)
		if len(m.prepared) > 0 {
			reader.workspace = w // Only a prepared write can make a read of the latest rows stale.
		}
		if err := run(reader, changes); err != nil {
			if stale := m.yieldTo(w, func(holder *workspace) bool { return holder.prepared != nil && holder.writesInto(&w.reads) }); stale != nil {
				return stale
			}
			return err
		}
		if changes.Unnumbered() > 0 {
			return schema.Errorf(schema.CodeInternal, "table %s needs ids that one partition cannot generate", def.Name)
		}
		return w.stageChanges(changes.List())
	})
	if err != nil || len(images) == 0 {
		return err
	}
	_, err = m.commitAlone(images, nil)
	return err
}
