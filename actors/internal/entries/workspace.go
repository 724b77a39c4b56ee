package entries

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// workspace is one transaction's reads and private writes at one partition.
type workspace struct {
	machine *Machine
	// name is nil for a workspace that lives within one call.
	name *messages.Transaction
	// at is the snapshot. With none, the transaction reads the latest rows.
	at schema.Version
	// lingers is set if others may write between this transaction's reads and its commit.
	lingers bool
	// readOnly workspaces are never validated.
	readOnly bool

	// reads holds the writes too: nothing is written unread.
	reads     footprint
	truncated []*table
	// uniques maps the values written to unique indexes to their rows.
	uniques map[string]*entry

	// revisions undo the present statement, and stageStart is where those of the present stage begin.
	revisions  []revision
	stageStart int
	stage      int32
	statement  uint32

	// overlay holds the writes for queries, but for unshown. It is nil until one needs it.
	overlay *store.Overlay
	unshown []*entry
	readers atomic.Int32

	// bytes is the memory of the writes. It is also added to account, which is nil
	// unless the workspace outlives a call.
	bytes   int
	account *int

	lockState
	conversation
}

type revision struct {
	entry    *entry
	previous draft
}

func (m *Machine) newWorkspace(name *messages.Transaction) *workspace {
	return &workspace{machine: m, name: name, stage: 1}
}

// touch notes that the transaction reads a key, once no commit of that key is in doubt.
func (w *workspace) touch(t *table, row schema.Row) (*entry, error) {
	m := w.machine
	key := m.keyOf(t, row)
	if holder := m.preparedWriterOf(t, key); holder != nil && (w.at == 0 || holder.proposed() <= w.at) {
		return nil, m.yield(w, holder)
	}
	e, added := w.reads.include(t, key, row)
	if added && w.at == 0 && w.lingers {
		e.fingerprint = string(t.fingerprint(t.latest(row, t.before), t.before))
	}
	return e, nil
}

func (w *workspace) get(t *table, key schema.Row) (bool, error) {
	e, err := w.touch(t, key)
	if err != nil {
		return false, err
	}
	return w.read(e, e.draft, key, t.present), nil
}

// read fills in the row that the transaction sees for an entry, given its draft.
func (w *workspace) read(e *entry, draft draft, key, into schema.Row) (found bool) {
	switch {
	case draft.written && draft.row != nil:
		e.table.mustUnpack(draft.row, into)
		return true
	case draft.written:
		return false
	case w.at != 0:
		_, found = store.View{Store: w.machine.store, At: w.at}.Get(e.table.rows, key, into)
		return found
	}
	return e.table.latest(key, into)
}

func (w *workspace) put(t *table, row schema.Row) error {
	j := &w.machine.journal
	packed, err := t.appendRow(j.row, row)
	j.row = reuse(packed)
	if err == nil && w.account != nil && w.machine.isFull() {
		err = t.refuseGrowth(row)
	}
	if err != nil {
		return err
	}
	return w.write(t, row, packed)
}

func (w *workspace) remove(t *table, key schema.Row) error { return w.write(t, key, nil) }

// write copies the packed row, which is nil for a delete.
func (w *workspace) write(t *table, key schema.Row, packed []byte) error {
	e, err := w.touch(t, key)
	if err != nil {
		return err
	}
	if w.at != 0 && t.rows.ChangedSince(key, w.at) {
		return t.errChanged() // It would fail validation: better to say so now.
	}
	if e.revised != w.stage {
		if len(w.revisions) == cap(w.revisions) {
			w.revisions = slices.Grow(w.revisions, len(w.revisions)) // append would copy a long list five times over
		}
		e.revised, w.revisions = w.stage, append(w.revisions, revision{e, e.draft})
	}
	if packed == nil || e.written {
		packed = slices.Clone(packed) // Drafts that replace each other must not pile up in the set.
	} else {
		packed = w.reads.keep(packed)
	}
	if w.redraft(e, draft{written: true, row: packed}); w.overlay != nil {
		w.unshown = append(w.unshown, e)
	}
	return nil
}

func (w *workspace) redraft(e *entry, next draft) {
	before := e.writtenBytes()
	e.draft = next
	w.charge(e.writtenBytes() - before)
}

func (w *workspace) charge(bytes int) {
	if w.account != nil {
		w.bytes += bytes
		*w.account += bytes
	}
}

// beginStage starts one step's writes.
func (w *workspace) beginStage(statement uint32) {
	if statement != w.statement {
		w.statement, w.revisions = statement, nil
	}
	w.stage++
	w.stageStart = len(w.revisions)
}

// staged lists the rows written in the present stage, each once.
func (w *workspace) staged() []revision { return w.revisions[w.stageStart:] }

// revert undoes all but the first revisions.
func (w *workspace) revert(keep int) {
	for _, r := range slices.Backward(w.revisions[keep:]) {
		w.redraft(r.entry, r.previous)
		r.entry.revised, w.overlay = 0, nil
	}
	w.revisions, w.stageStart = w.revisions[:keep], keep
}

// writes yields the entries that the transaction has written.
func (w *workspace) writes(yield func(*entry) bool) {
	for _, e := range w.reads.entries {
		if e.written && !yield(e) {
			return
		}
	}
}

// images encodes the writes for the log.
func (w *workspace) images() []byte {
	size := 0
	for e := range w.writes {
		_, packed := e.change()
		size += imageHeadBytes + len(packed)
	}
	images := make([]byte, 0, size)
	for _, t := range w.truncated {
		images = beginImage(images, t, messages.Change_TRUNCATE)
	}
	for e := range w.writes {
		kind, packed := e.change()
		images = append(beginImage(images, e.table, kind), packed...)
	}
	return images
}

// change is a written entry as a PUT or a DELETE.
func (e *entry) change() (messages.Change_Kind, []byte) {
	if e.row == nil {
		return messages.Change_DELETE, e.packedKey()
	}
	return messages.Change_PUT, e.row
}

// verify reads a row that a client has read by itself, and fails if it is no longer the same.
func (w *workspace) verify(seen *messages.Seen) error {
	t, err := w.machine.tableAt(seen.Table, seen.TableVersion)
	if err != nil {
		return err
	}
	if _, err := w.machine.unpack(t, seen.Key); err != nil {
		return err
	}
	found, err := w.get(t, t.incoming)
	if err == nil && !bytes.Equal(t.fingerprint(found, t.present), seen.Fingerprint) {
		return t.errChanged()
	}
	return err
}

// fingerprint stands for a row's values; it is empty if there is no row. Rows keep no version,
// and need none: a read is as good as new for as long as the row has the same values.
func (t *table) fingerprint(found bool, row schema.Row) []byte {
	if !found {
		return nil
	}
	packed := t.Pack(make([]byte, 0, sha256.Size), row)
	if len(packed) < sha256.Size {
		return packed
	}
	sum := sha256.Sum256(packed)
	return sum[:]
}
