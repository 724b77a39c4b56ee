package entries

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// backfillRows is how many rows claim their values in one transaction.
const backfillRows = 1024

// Step does a fraction of a millisecond of sweeping and of index building, and reports whether there is more.
func (m *Machine) Step() (more bool) {
	sweeping := m.sweepSome()
	return m.buildSome() || sweeping
}

// buildSome works on any copy.
func (m *Machine) buildSome() (more bool) {
	if m.isFull() || m.leadership != nil && slices.ContainsFunc(m.holders, (*workspace).holdsUpBuild) {
		return false
	}
	if more = m.store.BuildIndexes(); !more && m.leadership != nil && len(m.waiters) > 0 && m.host.Serving() {
		m.released = true
		m.wake()
	}
	return more
}

func (m *Machine) isFull() bool { return m.full != nil && m.full() }

// holdsUpBuild reports a prepared write that was checked against part of a unique index.
// The build must see that row before it enters the others.
func (w *workspace) holdsUpBuild() bool {
	return slices.ContainsFunc(w.writtenTables, func(t *table) bool {
		return slices.ContainsFunc(t.localUnique, func(index *schema.Index) bool {
			built, _ := t.rows.IndexState(index.ID)
			return !built
		})
	})
}

// restartUniqueBuilds forgets what a backup had built. It may have been ahead of the index that
// the primary checked writes against, and so have let a duplicate pass.
func (m *Machine) restartUniqueBuilds() {
	for _, t := range m.tables {
		without := t.Clone()
		without.Indexes = slices.DeleteFunc(without.Indexes, func(index schema.Index) bool { return index.Building && index.Unique })
		if len(without.Indexes) < len(t.Indexes) {
			m.store.Define(without)
			m.store.Define(t.Table)
		}
	}
}

// pursueBuilds reports whether some index is still being built, unless one has failed, which it puts in the reply.
func (m *Machine) pursueBuilds(reply *messages.SchemaApplied) (building bool) {
	for _, def := range m.catalog.Tables() {
		for i := range def.Indexes {
			built, failure := m.pursueBuild(m.tables[def.ID], &def.Indexes[i])
			if failure != nil {
				reply.Error, reply.FailedTable, reply.FailedIndex = messages.FromError(failure), uint32(def.ID), uint32(def.Indexes[i].ID)
				return false
			}
			building = building || !built
		}
	}
	return building
}

func (m *Machine) pursueBuild(t *table, index *schema.Index) (built bool, failure error) {
	if !index.Building {
		delete(m.backfills, index.Claims)
		return true, nil
	}
	if t.rows.End() == 0 {
		return true, nil // Its first rows will enter the index as they come.
	}
	if built, failure = t.rows.IndexState(index.ID); !built && m.isFull() {
		return false, schema.Errorf(schema.CodeOutOfMemory, "the node reached its --memory limit while building index %s", index.Name)
	}
	if !built || failure != nil || index.Claims == 0 {
		return built, failure
	}
	return m.pursueBackfill(t, index)
}

// backfill claims the values of the rows that are older than their unique index, one batch of
// slots at a time. Rows written meanwhile claim their own. A new primary starts over, since claiming
// is idempotent and its slots are others.
type backfill struct {
	// Slots below done have their claims. Those up to next are in the batch under way, if any.
	done, next, end store.Slot
	batch           uint64
	// resume is the tick at which the batch is sent again.
	resume  int
	failure error
}

func (m *Machine) pursueBackfill(t *table, index *schema.Index) (built bool, failure error) {
	b := m.backfills[index.Claims]
	if b == nil {
		if m.backfills == nil {
			m.backfills = map[schema.TableID]*backfill{}
		}
		b = &backfill{end: t.rows.End()}
		m.backfills[index.Claims] = b
	}
	if b.end = min(b.end, t.rows.End()); b.done >= b.end || b.failure != nil || m.ticks < b.resume {
		return b.done >= b.end, b.failure
	}
	rows := &messages.KeyRequest{Operation: messages.KeyRequest_CONTAINS, Partition: m.partition, Table: uint32(t.ID), TableVersion: t.Version}
	for b.next = b.done; b.next < min(b.end, b.done+backfillRows); b.next++ {
		if t.rows.IsLive(b.next) {
			rows.Rows = t.PackKey(rows.Rows, t.rows.Read(b.next, t.probe))
		}
	}
	b.batch, b.resume = uint64(m.clock.Next()), m.ticks+waitTicks
	m.host.Delegate(nil, &messages.Backfill{Partition: m.partition, Batch: b.batch, Index: uint32(index.ID), Rows: rows})
	return false, nil
}

func (m *Machine) handleBackfilled(outcome *messages.Backfilled) {
	for _, b := range m.backfills {
		if b.batch != outcome.Batch {
			continue
		}
		err := outcome.Error.Err()
		switch code := schema.CodeOf(err); {
		case err == nil:
			b.done, b.resume, m.released = b.next, 0, true
		case code.Retryable() || code == schema.CodeOutcomeUnknown:
			b.resume = m.ticks + 1
		default:
			b.failure, m.released = err, true
		}
		b.batch = 0
	}
}
