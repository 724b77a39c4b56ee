package entries

import (
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A table has a feed while somebody watches it. A record opens the feed, and every copy derives the
// same events from the records that follow, so a number means the same to whichever copy is primary.
type feed struct {
	// id is the version at which the feed was opened.
	id uint64
	// first is the number of events[0]. Events never change once they are here.
	first  uint64
	events []*messages.Event
	bytes  int
	// silence counts the ticks since this copy, as primary, last heard from a watcher.
	silence int
}

const (
	// eventOverhead is about what an event takes besides its rows.
	eventOverhead = 128
	windowTicks   = int(schema.WatchWindow / TickInterval)
)

func sizeOf(event *messages.Event) int { return len(event.Old) + len(event.New) + eventOverhead }

func (f *feed) end() uint64 { return f.first + uint64(len(f.events)) }

func (f *feed) add(event *messages.Event) {
	for len(f.events) > 0 && f.bytes > schema.WatchWindowBytes {
		f.dropOldest()
	}
	f.events, f.bytes = append(f.events, event), f.bytes+sizeOf(event)
}

func (f *feed) dropOldest() {
	f.bytes -= sizeOf(f.events[0])
	f.events[0], f.events, f.first = nil, f.events[1:], f.first+1
}

// noteEvents adds what an image is about to do to the table's feed.
func (t *table) noteEvents(image image, version schema.Version) {
	if image.kind == messages.Change_TRUNCATE {
		t.noteTruncation(version)
		return
	}
	var before, after schema.Row
	if t.stored(image.row, t.before) {
		before = t.before
	}
	if image.kind == messages.Change_PUT {
		after = image.row
	}
	t.noteChange(before, after, image.kind, version)
}

// noteTruncation deletes the rows one by one. Copies must agree on the order, which slots do not give.
func (t *table) noteTruncation(version schema.Version) {
	for _, slot := range t.rows.SlotsByKey() {
		t.noteChange(t.rows.Read(slot, t.before), nil, messages.Change_DELETE, version)
	}
}

// noteChange turns one write into events. A nil row is none.
func (t *table) noteChange(before, after schema.Row, cause messages.Change_Kind, version schema.Version) {
	add := func(kind messages.Event_Kind, before, after schema.Row, effective schema.Version) {
		t.feed.add(&messages.Event{Kind: kind, Old: t.packed(before), New: t.packed(after), Version: uint64(version), Effective: uint64(effective)})
	}
	arrivesExpired := after != nil && t.Deadline(after) <= version
	if before != nil && t.Deadline(before) <= version {
		add(messages.Event_EXPIRE, before, nil, t.Deadline(before))
		if before = nil; arrivesExpired {
			return // An UPDATE has come too late for its row.
		}
	}
	switch {
	case before != nil && after != nil:
		add(messages.Event_UPDATE, before, after, version)
	case after != nil:
		add(messages.Event_INSERT, nil, after, version)
	case before != nil && cause == messages.Change_EVICT:
		add(messages.Event_EVICT, before, nil, version)
	case before != nil:
		add(messages.Event_DELETE, before, nil, version)
	}
	if arrivesExpired {
		add(messages.Event_EXPIRE, after, nil, version)
	}
}

func (t *table) packed(row schema.Row) []byte {
	if row == nil {
		return nil
	}
	return t.Pack(nil, row)
}

// applyFeed opens, restores or closes a table's feed.
func (m *Machine) applyFeed(state *messages.Feed) error {
	t := m.tables[schema.TableID(state.Table)]
	if t == nil {
		return errCorrupt("a feed of no known table")
	}
	if t.feed = nil; state.Id != 0 {
		m.clock.Observe(schema.Version(state.Id))
		t.feed = &feed{id: state.Id, first: state.First}
		for _, event := range state.Events {
			t.feed.add(event)
		}
	}
	m.relist(t.ID)
	return nil
}

// feedRecords would rebuild the feeds. They share memory with them.
func (m *Machine) feedRecords() (records []*messages.Record) {
	for _, t := range m.watched {
		records = append(records, &messages.Record{Feed: &messages.Feed{Table: uint32(t.ID), Id: t.feed.id, First: t.feed.first, Events: t.feed.events}})
	}
	return records
}

// trimFeeds drops the events that have left the window.
func (m *Machine) trimFeeds() {
	for _, t := range m.watched {
		now := m.clock.Now()
		for f := t.feed; len(f.events) > 0 && time.Duration(uint64(now)-f.events[0].Version) > schema.WatchWindow; {
			f.dropOldest()
		}
	}
}

// closeSilentFeeds spares writes the cost of a feed that nobody has read for a whole window.
func (m *Machine) closeSilentFeeds() {
	for _, t := range m.watched {
		if t.feed.silence++; t.feed.silence > windowTicks {
			m.log(&messages.Record{Feed: &messages.Feed{Table: uint32(t.ID)}})
		}
	}
}

// FeedBytes is about how much memory the events kept for watchers take.
func (m *Machine) FeedBytes() (size int) {
	for _, t := range m.watched {
		size += t.feed.bytes
	}
	return size
}
