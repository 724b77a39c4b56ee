package entries

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// lockState is what a transaction keeps others from doing.
//
// A prepared transaction binds everything that it read or wrote, until it is decided. Before that
// it may take locks, which keep others from writing. Those only make for progress: validation is
// what makes a commit right, so they are not logged and may be taken away.
type lockState struct {
	prepared *messages.Prepared
	// writtenTables is set once prepared.
	writtenTables []*table
	locks         footprint
	// wanted is what rehearsals have read since the last lock.
	wanted footprint
	// releases counts the times that the transaction has let go of what it held.
	releases int
	// holding says that it may hold locks elsewhere, and promised that it may be prepared elsewhere.
	holding, promised bool
	// undecided lists the prepared transactions that it has met, and whose deciders have said that they are not over.
	undecided []clock.Owner
}

func (w *workspace) proposed() schema.Version { return schema.Version(w.prepared.Proposed) }

// guarded is the rows that nobody else may write.
func (w *workspace) guarded() *footprint {
	if w.prepared != nil {
		return &w.reads
	}
	return &w.locks
}

// guards reports whether the transaction stands in the way of a write.
func (w *workspace) guards(t *table, key []byte, row, after schema.Row) bool {
	return w.guarded().covers(t, key, row, after)
}

// preparedWriterOf finds the prepared transaction that writes a key. It may have committed
// elsewhere already, so the row's value is unknown until this partition hears.
func (m *Machine) preparedWriterOf(t *table, key []byte) *workspace {
	for _, holder := range m.holders {
		if e := holder.reads.find(key); holder.prepared != nil && (e != nil && e.written || slices.Contains(holder.truncated, t)) {
			return holder
		}
	}
	return nil
}

// preparedWriterIn finds a transaction that writes one of the tables, and may commit at or before a version.
func (m *Machine) preparedWriterIn(tables []schema.TableID, at schema.Version) *workspace {
	for _, holder := range m.holders {
		if holder.prepared != nil && holder.proposed() <= at &&
			slices.ContainsFunc(holder.writtenTables, func(t *table) bool { return slices.Contains(tables, t.ID) }) {
			return holder
		}
	}
	return nil
}

// yield settles a meeting with a holder: it returns a *blocked to wait, a conflict to give up,
// or nil after taking the holder's locks away.
//
// Waits cannot form a circle. One that may be prepared elsewhere waits only for a younger prepared
// one. One that holds locks waits only for the prepared, and for its elders. Nobody waits for the rest.
func (m *Machine) yield(w, holder *workspace) error {
	isElder := w.name != nil && cmp.Or(
		cmp.Compare(w.name.Born, holder.name.Born), compareOwners(ownerOf(w.name), ownerOf(holder.name))) < 0
	switch {
	case holder.prepared == nil && w.holding && isElder:
		m.release(holder)
		return nil
	case w.promised && holder.prepared != nil && !isElder && !slices.Contains(w.undecided, ownerOf(holder.name)):
		// The holder may have been acknowledged before this transaction began, with the news still on its way.
		decider := holder.prepared.Decider
		m.host.Send(int(decider), &messages.Inquire{Partition: decider, Transaction: holder.name, Participant: m.partition, Rival: w.name})
		return &blocked{}
	case w.promised && (holder.prepared == nil || !isElder):
		return errConflict("another transaction is using the same rows")
	}
	return blockedBy(holder)
}

// yieldTo is yield for each other holder that is in the way.
func (m *Machine) yieldTo(w *workspace, inTheWay func(holder *workspace) bool) error {
	for _, holder := range slices.Clone(m.holders) {
		if holder != w && inTheWay(holder) {
			if err := m.yield(w, holder); err != nil {
				return err
			}
		}
	}
	return nil
}

// lock takes all that the transaction wants, or nothing.
func (m *Machine) lock(w *workspace) error {
	if w.wanted.isEmpty() {
		return nil
	}
	if err := m.yieldTo(w, func(holder *workspace) bool { return w.wanted.overlaps(holder.guarded()) }); err != nil {
		return err
	}
	for _, e := range w.wanted.entries {
		w.locks.add(e)
	}
	for _, s := range w.wanted.scans {
		w.locks.addScan(s)
	}
	w.wanted = footprint{}
	m.hold(w)
	return nil
}

// want adds packed keys to what the next lock takes.
func (m *Machine) want(w *workspace, id uint32, version uint64, keys []byte) error {
	t, err := m.tableAt(id, version)
	for err == nil && len(keys) > 0 {
		if keys, err = m.unpack(t, keys); err == nil {
			w.wanted.include(t, m.keyOf(t, t.incoming), t.incoming)
		}
	}
	return err
}

func (m *Machine) hold(w *workspace) {
	if !slices.Contains(m.holders, w) {
		m.holders = append(m.holders, w)
	}
}

func (m *Machine) release(w *workspace) {
	if i := slices.Index(m.holders, w); i >= 0 {
		m.holders = slices.Delete(m.holders, i, i+1)
		w.locks = footprint{}
		w.releases++
		m.released = true
	}
}
