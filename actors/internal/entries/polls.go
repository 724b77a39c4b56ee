package entries

import (
	"slices"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// pollTicks is how long a poll waits for an event. Its empty answer keeps the watcher's token fresh.
	pollTicks = int(2 * time.Second / TickInterval)
	// One answer covers at most so many events, matching or not, and ends once it has so many bytes.
	pollEvents = 1024
	pollBytes  = 256 << 10
)

// poll is a WatchRequest that awaits its answer. It is all that a primary knows of a watcher,
// so a slow one costs nothing here, and one that has gone is forgotten with the answer.
type poll struct {
	sender   any
	request  *messages.WatchRequest
	filter   filter
	next     uint64
	deadline int
}

func (m *Machine) handleWatch(sender any, request *messages.WatchRequest) {
	p := &poll{sender: sender, request: request, next: request.Position.GetNext(), deadline: m.ticks + pollTicks}
	if err := m.admitPoll(p); err != nil {
		m.host.Reply(sender, Refuse(request, err))
	} else if !m.answer(p) {
		m.polls = append(m.polls, p)
	}
}

func (m *Machine) admitPoll(p *poll) error {
	t, err := m.watchedTable(p.request)
	if err != nil {
		return err
	}
	if len(m.polls) >= schema.MaxWatches {
		return schema.Errorf(schema.CodeLimit, "a cluster may have %d watches", schema.MaxWatches)
	}
	if p.filter, err = newFilter(p.request); err != nil {
		return err
	}
	if _, err := p.filter.on(t); err != nil || p.request.Position != nil {
		return err
	}
	if t.feed == nil {
		if !m.host.Serving() {
			return schema.Errorf(schema.CodeUnavailable, "partition %d cannot begin a watch now", m.partition)
		}
		m.log(&messages.Record{Feed: &messages.Feed{Table: uint32(t.ID), Id: uint64(m.clock.Next())}})
	}
	p.next, p.deadline = t.feed.end(), m.ticks
	return nil
}

func (m *Machine) watchedTable(request *messages.WatchRequest) (*table, error) {
	t := m.tables[schema.TableID(request.Table)]
	switch {
	case request.TableVersion > m.catalog.Version:
		return nil, schema.Errorf(schema.CodeUnavailable, "partition %d has no such definition of the table yet", m.partition)
	case t == nil || t.Owner != 0:
		return nil, schema.Errorf(schema.CodeUnknownTable, "the watched table no longer exists")
	}
	return t, nil
}

// answerPolls answers those that have events to be told of, or have waited long enough.
func (m *Machine) answerPolls() { m.polls = slices.DeleteFunc(m.polls, m.answer) }

func (m *Machine) answer(p *poll) (answered bool) {
	reply, err := m.collect(p)
	switch {
	case err != nil:
		m.host.Reply(p.sender, Refuse(p.request, err))
	case reply != nil:
		m.host.Reply(p.sender, reply)
	}
	return reply != nil || err != nil
}

// collect moves a poll past the next events, and returns its answer, or nil if it should wait on.
func (m *Machine) collect(p *poll) (*messages.WatchReply, error) {
	t, err := m.watchedTable(p.request)
	if err != nil {
		return nil, err
	}
	f, from := t.feed, p.request.Position
	if f == nil || from != nil && from.Feed != f.id || p.next < f.first || p.next > f.end() {
		return nil, schema.Errorf(schema.CodeWatchBehind, "partition %d no longer has the next changes of table %s: it keeps those of %v, up to %d MiB",
			m.partition, t.Name, schema.WatchWindow, schema.WatchWindowBytes>>20)
	}
	f.silence = 0
	events, err := p.take(t)
	if err != nil || len(events) == 0 && p.next == f.end() && m.ticks < p.deadline {
		return nil, err
	}
	reached := &messages.FeedPosition{Feed: f.id, Next: p.next, Snapshot: from.GetSnapshot()}
	return &messages.WatchReply{Id: p.request.Id, TableVersion: t.Version, Events: events, Position: reached}, nil
}

func (p *poll) take(t *table) (taken []*messages.WatchedEvent, err error) {
	f := t.feed
	for end, size := min(f.end(), p.next+pollEvents), 0; p.next < end && size < pollBytes; p.next++ {
		event := f.events[p.next-f.first]
		if event.Effective <= p.request.Position.GetSnapshot() {
			continue
		}
		matched, matches, err := p.filter.judge(t, event)
		if err != nil {
			return nil, err
		}
		if matched || matches {
			taken, size = append(taken, &messages.WatchedEvent{Number: p.next, Event: event, Matches: matches}), size+sizeOf(event)
		}
	}
	return taken, nil
}
