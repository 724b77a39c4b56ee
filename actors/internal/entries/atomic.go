package entries

import (
	"cmp"
	"errors"

	"github.com/troupe-db/troupe/messages"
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
	reader, changes := &Reader{View: m.presentView(), machine: m}, NewChanges(def, m.partitions)
	if len(m.prepared) > 0 {
		reader.workspace = m.newWorkspace(nil) // Only a prepared write can make a read of the latest rows stale.
	}
	if err := run(reader, changes); err != nil {
		return cmp.Or(m.yieldToWriters(reader.workspace), err)
	}
	if changes.Unnumbered() > 0 {
		return schema.Errorf(schema.CodeInternal, "table %s needs ids that one partition cannot generate", def.Name)
	}
	j := &m.journal
	defer func() { j.images = reuse(j.images) }()
	if err := m.imagesOf(changes.List(), reader.workspace); err != nil || len(j.images) == 0 {
		return err
	}
	_, err := m.commitAlone(j.images, nil)
	return err
}

// yieldToWriters waits for the prepared transactions that write what a workspace has read, if there is one.
func (m *Machine) yieldToWriters(w *workspace) error {
	if w == nil {
		return nil
	}
	return m.yieldTo(w, func(holder *workspace) bool { return holder.prepared != nil && holder.writesInto(&w.reads) })
}

// imagesOf leaves a statement's writes in the journal. Where w is nil, its reads need no check.
func (m *Machine) imagesOf(changes []*messages.Change, w *workspace) (err error) {
	if w == nil && len(changes) == 1 {
		if err := m.runChange((*plainRows)(m), changes[0]); !errors.Is(err, errNeedsWorkspace) {
			return err
		}
	}
	if w == nil {
		w = m.newWorkspace(nil)
	}
	if err := w.stageChanges(changes); err != nil {
		return err
	}
	m.journal.images, err = m.imagesAlone(w)
	return err
}
