package client

import (
	"context"
	"errors"
	"iter"
	"reflect"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// EventKind says what an Event tells of.
type EventKind string

// The kinds of event.
const (
	// Existing is an entry of the snapshot, and CaughtUp follows the last of those.
	Existing EventKind = "existing"
	CaughtUp EventKind = "caught_up"

	Inserted EventKind = "insert"
	Updated  EventKind = "update"
	Deleted  EventKind = "delete"
	Expired  EventKind = "expire"
	Evicted  EventKind = "evict"
)

var eventKinds = map[messages.Event_Kind]EventKind{
	messages.Event_INSERT: Inserted, messages.Event_UPDATE: Updated, messages.Event_DELETE: Deleted,
	messages.Event_EXPIRE: Expired, messages.Event_EVICT: Evicted,
}

// Event is one committed change of an entry.
type Event[K, V any] struct {
	Kind EventKind
	Key  K
	// Old and New are the values before and after; zero where there is none.
	Old, New V
	// Matches says that the entry now exists and passes the watch's Where. An update
	// that takes it out of the result is told of too, with Matches false.
	Matches bool
}

// WatchOption adjusts Watch. A [Where] is one.
type WatchOption interface {
	adjustWatch(options *watchOptions)
}

type watchOptions struct {
	conditions []ScanOption
	snapshot   bool
	token      string
}

type watchOption func(*watchOptions)

func (o watchOption) adjustWatch(options *watchOptions) { o(options) }

func (c Condition) adjustWatch(options *watchOptions) {
	options.conditions = append(options.conditions, c)
}

// Snapshot makes a watch begin with the entries that exist. Its events then take up exactly where those leave off.
func Snapshot() WatchOption { return watchOption(func(o *watchOptions) { o.snapshot = true }) }

// Resume goes on after a [Watch.Token], with no snapshot. An empty token is a fresh start.
func Resume(token string) WatchOption { return watchOption(func(o *watchOptions) { o.token = token }) }

// Watch is a continuous query. It must be closed. Except for Close, it is for one goroutine.
type Watch[K, V any] struct {
	stream *stream
	read   func(binding *mapping.Binding, row schema.Row, key *K, value *V) error
	row    schema.Row
}

// Watch starts a continuous query. It tells of every change that commits after it returns, once, and
// in order for each key. The context bounds its whole life.
func (c *Cache[K, V]) Watch(ctx context.Context, options ...WatchOption) (*Watch[K, V], error) {
	s, err := openStream(ctx, c.table, options)
	if err != nil {
		return nil, err
	}
	return &Watch[K, V]{stream: s, read: func(binding *mapping.Binding, row schema.Row, key *K, value *V) error {
		if err := binding.ReadKey(row, reflect.ValueOf(key).Elem()); err != nil {
			return err
		}
		return binding.ReadValue(row, reflect.ValueOf(value).Elem())
	}}, nil
}

// Watch is [Cache.Watch] by column names. A value has every column that SQL sees, the key's too.
func (t *RawTable) Watch(ctx context.Context, options ...WatchOption) (*Watch[[]schema.Member, []schema.Member], error) {
	s, err := openStream(ctx, t.table, options)
	if err != nil {
		return nil, err
	}
	return &Watch[[]schema.Member, []schema.Member]{stream: s, read: readMembers}, nil
}

func readMembers(binding *mapping.Binding, row schema.Row, key, value *[]schema.Member) error {
	*key = nil
	for position, column := range binding.Table.Columns {
		member := schema.Member{Name: column.Name, Value: row[position]}
		if binding.Table.IsKey(column.ID) {
			*key = append(*key, member)
		}
		if !column.Hidden {
			*value = append(*value, member)
		}
	}
	return nil
}

// Events yields events as they come, until Close or an error, which is yielded last. After a loop
// that breaks, the next goes on from there. One that falls too far behind gets ErrWatchBehind.
func (w *Watch[K, V]) Events() iter.Seq2[Event[K, V], error] {
	return func(yield func(Event[K, V], error) bool) {
		for {
			event, err := w.next()
			if errors.Is(err, errWatchClosed) || !yield(event, err) || err != nil {
				return
			}
		}
	}
}

func (w *Watch[K, V]) next() (event Event[K, V], err error) {
	change, err := w.stream.next()
	if err != nil {
		return event, err
	}
	event.Kind, event.Matches = change.kind, change.matches
	if err := errors.Join(w.unpack(change.old, &event.Key, &event.Old), w.unpack(change.new, &event.Key, &event.New)); err != nil {
		return Event[K, V]{}, err
	}
	return event, nil
}

func (w *Watch[K, V]) unpack(packed []byte, key *K, value *V) error {
	if len(packed) == 0 {
		return nil
	}
	binding := w.stream.table.binding.Load()
	w.row = schema.Sized(w.row, len(binding.Table.Columns))
	if _, err := binding.Table.UnpackOlder(packed, w.row); err != nil {
		return err
	}
	return w.read(binding, w.row, key, value)
}

// Token stands for the place after the last event given out, for [Resume] by any client. It is good while
// the partitions keep the events that follow it; see [schema.WatchWindow]. During a snapshot it is empty.
func (w *Watch[K, V]) Token() string { return w.stream.token() }

// Close ends the watch, and any loop over its events.
func (w *Watch[K, V]) Close() { w.stream.end(errWatchClosed) }

// EventPage is some events, as SendTo sends them to an actor.
type EventPage[K, V any] struct {
	Events []Event[K, V]
	// Token resumes after these events.
	Token string
	// Err is set on the last page of a watch that has failed.
	Err error
	demand
}

// SendTo sends the events to an actor as *EventPage messages, in the background. From then on the watch may only be closed.
func (w *Watch[K, V]) SendTo(receiver *actor.PID) error {
	system := w.stream.table.grid.actors.system
	if system == nil {
		return errNoActorSystem()
	}
	go func() {
		for {
			page := w.nextPage()
			if errors.Is(page.Err, errWatchClosed) {
				return
			}
			wanted, failed := page.demand, page.Err != nil
			if system.Root.Send(receiver, page); failed {
				return
			}
			select {
			case <-wanted:
			case <-w.stream.ctx.Done():
			}
		}
	}()
	return nil
}

// nextPage waits for one event, and adds those that have come with it.
func (w *Watch[K, V]) nextPage() *EventPage[K, V] {
	page := &EventPage[K, V]{demand: make(demand, 1)}
	for len(page.Events) == 0 || len(page.Events) < schema.DefaultPageRows && len(w.stream.pending) > 0 {
		event, err := w.next()
		if page.Err = err; err != nil {
			break
		}
		page.Events = append(page.Events, event)
	}
	page.Token = w.Token()
	return page
}
