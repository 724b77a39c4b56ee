package entries

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Reader is a statement's right to read the partition. It must be closed.
type Reader struct {
	View    store.View
	machine *Machine
	// workspace is that of a transaction whose reads are noted, or nil.
	workspace *workspace
	rehearsal bool
	kept      bool
}

// Read calls ready, now or later, once the tables show the snapshot. With no snapshot they show
// the latest commits, which is right for a statement that reads no other partition.
func (m *Machine) Read(snapshot *messages.Snapshot, tables []schema.TableID, ready func(*Reader, error)) {
	if snapshot == nil {
		m.readLatestOf(tables, ready)
		return
	}
	reader, err := m.grant(snapshot, tables)
	if err != nil {
		m.waitOrFail(err, func() { m.Read(snapshot, tables, ready) }, func(err error) { ready(nil, err) })
		return
	}
	ready(reader, nil)
}

func (m *Machine) grant(snapshot *messages.Snapshot, tables []schema.TableID) (*Reader, error) {
	at := schema.Version(snapshot.At)
	if err := m.admitSnapshot(snapshot.Transaction, at, snapshot.Tracked); err != nil {
		return nil, err
	}
	if err := m.checkReadable(tables, at); err != nil {
		return nil, err
	}
	reader := &Reader{View: store.View{Store: m.store, At: at}, machine: m, rehearsal: snapshot.Rehearsal}
	if !snapshot.Tracked {
		return reader, nil
	}
	if _, ended := m.receipts.outcome(snapshot.Transaction); ended || m.prepared[ownerOf(snapshot.Transaction)] != nil {
		return nil, m.errGivenUp()
	}
	w := m.workspaceOf(snapshot.Transaction)
	w.lingers = true
	if err := m.advance(w, at); err != nil {
		return nil, err
	}
	reader.workspace, reader.View.Overlay = w, w.show()
	w.readers.Add(1)
	return reader, nil
}

// Glance shows the tables at a version that the node's clock holds, for the present turn, unless that means waiting.
// They have been as it shows them at least since the version that it returns.
//
// It refuses a version below a commit that was decided elsewhere: a clock that runs ahead
// may have stamped that, and its client been told, before this node's clock gave the version.
func (m *Machine) Glance(at schema.Version, tables []schema.TableID) (view store.View, since schema.Version, ok bool) {
	if at < max(m.ledSince, m.lastFinish) || m.stayAbove(at) != nil || m.checkReadable(tables, at) != nil {
		return view, 0, false
	}
	since = m.ledSince
	for _, id := range tables {
		if t := m.tables[id]; t == nil || t.Expiry != 0 {
			since = at // Rows expire with no write.
		} else {
			since = max(since, min(t.lastWrite, at))
		}
	}
	return store.View{Store: m.store, At: at}, since, true
}

// admitSnapshot checks that the copy has the undo for a snapshot, and keeps later writes out of it.
func (m *Machine) admitSnapshot(name *messages.Transaction, at schema.Version, tracked bool) error {
	since, err := m.checkPinned(name, at)
	if err != nil {
		return err
	}
	if tracked && since < m.ledSince {
		return m.errGivenUp() // An earlier primary may have noted reads that are lost.
	}
	return m.stayAbove(at)
}

// stayAbove sees to it that every later write lands above a version, whichever primary makes it.
func (m *Machine) stayAbove(at schema.Version) error {
	if m.clock.Observe(at); at > m.ceiling {
		m.ceiling = m.host.Ceiling()
	}
	if at > m.ceiling {
		return &blocked{overdue: errConflict("the node's lease does not reach the snapshot")}
	}
	return nil
}

func (m *Machine) checkPinned(name *messages.Transaction, at schema.Version) (since schema.Version, err error) {
	since, pinned := m.clock.PinnedSince(ownerOf(name))
	if !pinned || at < since || at < m.importedAt {
		return 0, errConflict("partition %d has moved to a node that does not hold the snapshot", m.partition)
	}
	return since, nil
}

// checkReadable blocks while the partition lags behind the node's catalog, or a prepared write may commit within a snapshot.
func (m *Machine) checkReadable(tables []schema.TableID, at schema.Version) error {
	if holder := m.preparedWriterIn(tables, at); holder != nil {
		return blockedBy(holder)
	}
	for _, id := range tables {
		if id > m.catalog.LastID || m.coming != nil && slices.ContainsFunc(m.coming.Tables, func(t *schema.Table) bool { return t.ID == id }) {
			return m.errSchemaBehind()
		}
	}
	return nil
}

func (m *Machine) readLatestOf(tables []schema.TableID, ready func(*Reader, error)) {
	if m.checkReadable(tables, schema.Latest) == nil {
		ready(&Reader{View: m.presentView(), machine: m}, nil)
		return
	}
	// What is prepared now may have been acknowledged, at a time that is not known here yet.
	// Only after that can a snapshot be chosen, which has a finite set of writes to wait for.
	m.whenReadable(tables, m.clock.Now(), func(err error) {
		if err != nil {
			ready(nil, err)
			return
		}
		reader := &Reader{View: store.View{Store: m.store, At: schema.Latest}, machine: m}
		reader.Keep()
		m.whenReadable(tables, reader.View.At, func(err error) {
			if err != nil {
				reader.Close()
				reader = nil
			}
			ready(reader, err)
		})
	})
}

func (m *Machine) whenReadable(tables []schema.TableID, at schema.Version, then func(error)) {
	if err := m.checkReadable(tables, at); err != nil {
		m.waitOrFail(err, func() { m.whenReadable(tables, at, then) }, then)
		return
	}
	then(nil)
}

// Shared gives any goroutine a reader of a copy that is known to be complete up to a snapshot: it is
// sealed, or its primary has vouched. The caller keeps writers out during the call, and whenever it reads.
func (m *Machine) Shared(snapshot *messages.Snapshot) (*Reader, error) {
	at := schema.Version(snapshot.GetAt())
	if _, err := m.checkPinned(snapshot.GetTransaction(), at); err != nil {
		return nil, err
	}
	reader := &Reader{View: store.View{Store: m.store, At: at}, machine: m}
	if len(snapshot.ReplicatedWrites) > 0 {
		reader.View.Overlay = &store.Overlay{}
	}
	for _, change := range snapshot.ReplicatedWrites {
		t := m.tables[schema.TableID(change.Table)]
		if t == nil || t.Version != change.TableVersion {
			return nil, errConflict("a table that the transaction wrote has been altered")
		}
		for rest := change.Rows; len(rest) > 0; {
			var err error
			if rest, err = t.overlay(reader.View.Overlay, change.Kind, rest); err != nil {
				return nil, err
			}
		}
	}
	return reader, nil
}

// overlay adds the first of some packed rows to an overlay.
func (t *table) overlay(overlay *store.Overlay, kind messages.Change_Kind, packed []byte) (rest []byte, err error) {
	row := make(schema.Row, len(t.Columns))
	if rest, err = t.Unpack(packed, row, nil); err != nil {
		return nil, err
	}
	if kind == messages.Change_DELETE {
		overlay.Delete(t.Table, row)
	} else {
		overlay.Put(t.Table, row)
	}
	return rest, nil
}

// show brings the overlay up to date. One that a cursor is still reading is left as it is, and replaced.
func (w *workspace) show() *store.Overlay {
	if w.overlay == nil || w.readers.Load() > 0 && len(w.unshown) > 0 {
		w.overlay, w.unshown = &store.Overlay{}, slices.Collect(w.writes)
	}
	for _, e := range w.unshown {
		kind, packed := e.change()
		_, _ = e.table.overlay(w.overlay, kind, packed) // it was packed here
	}
	w.unshown = nil
	return w.overlay
}

// Keep lets the reader outlast the present turn, whatever is written meanwhile. It must be called in that turn.
func (r *Reader) Keep() {
	if r.kept {
		return
	}
	if r.View.At == schema.Latest {
		r.View.At = r.machine.clock.Now()
	}
	r.kept = true
	r.machine.clock.Hold(r.View.At)
}

// Close ends the reader, on any goroutine.
func (r *Reader) Close() {
	if r.kept {
		r.machine.clock.Release(r.View.At)
	}
	if r.workspace != nil {
		r.workspace.readers.Add(-1)
	}
	r.kept, r.workspace = false, nil
}

// Tracking reports whether the statement must note all that it reads.
func (r *Reader) Tracking() bool { return r.workspace != nil }

// NoteKey notes a look for the row that has this one's key, whether or not there is one.
func (r *Reader) NoteKey(def *schema.Table, row schema.Row) {
	t := r.notable(def)
	if t == nil {
		return
	}
	// A key that the columns cannot hold is one that nobody can write.
	if _, err := t.Unpack(def.PackKey(nil, row), t.probe, nil); err == nil {
		r.workspace.noted(r.rehearsal).include(t, r.machine.keyOf(t, t.probe), t.probe)
	}
}

// NoteScan notes a search for the rows that match, or for all rows if matches is nil.
// It may be called with any row of the table, for as long as the transaction lasts.
func (r *Reader) NoteScan(def *schema.Table, matches func(schema.Row) bool) {
	t := r.notable(def)
	if t == nil {
		return
	}
	if t.Version != def.Version {
		matches = nil
	}
	r.workspace.noted(r.rehearsal).addScan(scan{table: t, matches: matches})
}

// notable finds the table unless it is too late to matter: a fragment may outlive its statement.
func (r *Reader) notable(def *schema.Table) *table {
	if w := r.workspace; w == nil || w.over || w.prepared != nil || r.machine.leadership == nil {
		return nil
	}
	return r.machine.tables[def.ID]
}

func (w *workspace) noted(rehearsal bool) *footprint {
	if rehearsal {
		return &w.wanted
	}
	return &w.reads
}
