package entries

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// certify checks that a transaction could commit now: nobody holds what it needs, all that it read
// is unchanged, and its rows are unique. Preparing keeps that true until the commit.
func (m *Machine) certify(w *workspace) error {
	w.uniques = nil
	for e := range w.writes {
		if err := w.checkUnique(e); err != nil {
			return err
		}
	}
	if err := m.validate(w); err != nil {
		return err
	}
	return m.yieldTo(w, func(holder *workspace) bool {
		return w.writesInto(holder.guarded()) || holder.prepared != nil && (holder.writesInto(&w.reads) || w.sharesUnique(holder))
	})
}

// writesInto reports whether the transaction's writes would change a set of rows.
func (w *workspace) writesInto(f *footprint) bool {
	if slices.ContainsFunc(w.truncated, f.touches) {
		return true
	}
	if len(f.scans) == 0 && len(f.entries) < len(w.reads.entries) {
		return slices.ContainsFunc(f.entries, func(e *entry) bool { own := w.reads.find(e.key()); return own != nil && own.written })
	}
	return slices.ContainsFunc(w.reads.entries, func(e *entry) bool { return e.written && f.coversEntry(e) })
}

// validate fails if anything that the transaction read, or would now read, has changed.
func (m *Machine) validate(w *workspace) error {
	if !w.lingers {
		return nil
	}
	for _, e := range w.reads.entries {
		if w.isStale(e) {
			return e.table.errChanged()
		}
	}
	if w.at == 0 {
		return nil // Its only scans are of the tables that it truncates, unread.
	}
	var checked []*table
	for _, s := range w.reads.scans {
		if slices.Contains(checked, s.table) {
			continue
		}
		checked = append(checked, s.table)
		for change := range s.table.rows.ChangesSince(w.at) {
			if w.reads.matches(s.table, change.Before) || w.reads.matches(s.table, change.After) {
				return s.table.errChanged()
			}
		}
	}
	return nil
}

func (w *workspace) isStale(e *entry) bool {
	t := e.table
	if w.at != 0 {
		return t.rows.ChangedSince(e.keyRow(), w.at)
	}
	return e.fingerprint != string(t.fingerprint(t.latest(e.keyRow(), t.before), t.before))
}

// advance moves the transaction's snapshot forward, provided that it would have read the same there.
func (m *Machine) advance(w *workspace, at schema.Version) error {
	if at <= w.at {
		return nil
	}
	for _, holder := range m.holders {
		if holder.prepared != nil && holder.proposed() <= at && holder.writesInto(&w.reads) {
			return m.yield(w, holder)
		}
	}
	if err := m.validate(w); err != nil {
		return err
	}
	w.at = at
	return nil
}
