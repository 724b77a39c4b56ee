package entries

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// evict removes the least recently used rows of each table that exceeds its share of MaxEntries.
func (m *Machine) evict() {
	for _, t := range m.bounded {
		var images []byte
		excess := t.rows.Len() - m.shareOf(t)
		for slot := range t.usage.oldestFirst {
			if excess <= 0 {
				break
			}
			var added bool
			if images, added = m.appendRemoval(images, t, slot, messages.Change_EVICT); added {
				excess--
			}
		}
		m.logRemovals(images)
	}
}

// shareOf is how many rows of a bounded table this partition may hold. The shares add up
// to the bound, except that none is 0: such a partition could never keep a put.
func (m *Machine) shareOf(t *table) int {
	if t.Replicated {
		return t.MaxEntries
	}
	share := t.MaxEntries / m.partitions
	if int(m.partition) < t.MaxEntries%m.partitions {
		share++
	}
	return max(share, 1)
}

// noteUse makes the row that has a key the last to be evicted.
func (t *table) noteUse(key schema.Row) {
	if t.usage == nil {
		return
	}
	if slot, found := t.rows.Find(key); found {
		t.usage.remove(slot)
		t.usage.insert(slot, t.usage.links[0].older)
	}
}

// noteRemoval must come before the row that has a key is deleted.
func (t *table) noteRemoval(key schema.Row) {
	if t.usage == nil {
		return
	}
	if slot, found := t.rows.Find(key); found {
		t.usage.remove(slot)
	}
}

// adoptImported counts the rows that came with an import, and have not been written since, as the oldest.
func (t *table) adoptImported() {
	for slot := range t.rows.End() {
		if t.rows.IsLive(slot) && !t.usage.has(slot) {
			t.usage.insert(slot, 0)
		}
	}
}

// usage orders a table's rows by their last use. Reads are not logged, so a backup knows only the order of writes.
//
// It is a ring of slots without pointers: slot n has links[n+1], and links[0] lies between the newest and the oldest.
type usage struct{ links []link }

type link struct {
	older, newer uint32
	listed       bool
}

func newUsage() *usage { return &usage{links: make([]link, 1)} }

func (u *usage) has(slot store.Slot) bool {
	return int(slot)+1 < len(u.links) && u.links[slot+1].listed
}

// insert lists a slot as just newer than a link.
func (u *usage) insert(slot store.Slot, older uint32) {
	at := uint32(slot) + 1
	for len(u.links) <= int(at) {
		u.links = append(u.links, link{})
	}
	newer := u.links[older].newer
	u.links[at] = link{older: older, newer: newer, listed: true}
	u.links[older].newer, u.links[newer].older = at, at
}

func (u *usage) remove(slot store.Slot) {
	if u.has(slot) {
		gone := &u.links[slot+1]
		u.links[gone.older].newer, u.links[gone.newer].older, gone.listed = gone.newer, gone.older, false
	}
}

func (u *usage) oldestFirst(yield func(store.Slot) bool) {
	for at := u.links[0].newer; at != 0 && yield(store.Slot(at-1)); at = u.links[at].newer {
	}
}
