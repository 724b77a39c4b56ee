package entries

import (
	"time"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A row is invisible from its deadline on, because every read compares the two. The sweep only
// frees its memory and tells the watchers, so nothing is wrong while it is behind.
const (
	// sweepRows is the most rows that one step deletes.
	sweepRows = 256
	// A table rests between sweeps for a tick, and one more for each rowsPerRest rows, up to longestRest.
	rowsPerRest = 16 << 10
	longestRest = 50
)

// sweep is the primary's place in its search for a table's expired rows.
type sweep struct {
	next store.Slot
	// resume is the tick at which the next pass begins.
	resume int
}

// stamp gives the incoming row a deadline, unless it brings one: an UPDATE and a restore do.
func (t *table) stamp(ttl time.Duration) {
	position := t.Position(t.Expiry)
	if !t.incoming[position].IsNull() {
		return
	}
	if ttl == 0 {
		ttl = t.TTL
	}
	t.incoming[position], t.named[position] = schema.IntValue(int64(schema.DeadlineAfter(t.clock.Now(), ttl))), true
}

func (t *table) hasExpired(row schema.Row) bool {
	return t.Expiry != 0 && t.Deadline(row) <= t.clock.Now()
}

// presentView shows the latest rows. It has a time only if some table's deadlines need one.
func (m *Machine) presentView() store.View {
	if len(m.expiring) == 0 {
		return store.View{Store: m.store, At: schema.Latest}
	}
	return store.View{Store: m.store, At: m.clock.Now()}
}

// sweepSome deletes a few expired rows, and reports whether it should be called again before the next tick.
func (m *Machine) sweepSome() (more bool) {
	for _, t := range m.expiring {
		if m.ticks < t.sweep.resume {
			continue
		}
		if m.leadership == nil || !m.host.Serving() {
			return false
		}
		if t.sweep.next >= t.rows.End() {
			t.sweep = sweep{resume: m.ticks + min(1+t.rows.Len()/rowsPerRest, longestRest)}
			continue
		}
		var expired []store.Slot
		var images []byte
		expired, t.sweep.next = t.rows.Expired(t.sweep.next, m.clock.Now(), sweepRows)
		for _, slot := range expired {
			images, _ = m.appendRemoval(images, t, slot, messages.Change_DELETE)
		}
		m.logRemovals(images)
		m.answerPolls()
		return true
	}
	return false
}

// appendRemoval adds the image that removes a row, unless a transaction has that row locked.
func (m *Machine) appendRemoval(images []byte, t *table, slot store.Slot, kind messages.Change_Kind) (_ []byte, added bool) {
	row := t.rows.Read(slot, t.present)
	if (*plainRows)(m).mayWrite(t, row, nil) != nil {
		return images, false
	}
	return t.PackKey(beginImage(images, t, kind), row), true
}

func (m *Machine) logRemovals(images []byte) {
	if len(images) > 0 {
		m.log(&messages.Record{Images: images, Version: uint64(m.clock.Next())})
	}
}
