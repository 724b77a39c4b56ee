package client

import (
	"context"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/schema"
)

// ActorSystem lets the client spawn actors in a program's own system, for Cache.PID and Grid.QueryTo.
func ActorSystem(system *actor.ActorSystem) Option { return func(g *Grid) { g.actors.system = system } }

// PID returns the actor that stands for a key's partition. It stays good through
// failovers and moves. It takes the cache's messages, applies them in the order
// received, and answers each one's sender with a *Reply.
func (c *Cache[K, V]) PID(key K) (*actor.PID, error) {
	partition, err := c.Partition(key)
	if err != nil {
		return nil, err
	}
	return c.table.grid.actors.of(c.table.grid, partition)
}

// Message is a request for a partition's PID.
type Message struct {
	run func(ctx context.Context) (reply any)
}

// Reply answers a Message. Found says whether a get or a delete met an entry.
type Reply[K comparable, V any] struct {
	Key   K
	Value V
	Found bool
	Err   error
}

// GetMessage is Get as a message.
func (c *Cache[K, V]) GetMessage(key K) *Message {
	return &Message{func(ctx context.Context) any {
		value, found, err := c.Get(ctx, key)
		return &Reply[K, V]{Key: key, Value: value, Found: found, Err: err}
	}}
}

// PutMessage is Put as a message.
func (c *Cache[K, V]) PutMessage(key K, value V) *Message {
	return &Message{func(ctx context.Context) any {
		return &Reply[K, V]{Key: key, Value: value, Err: c.Put(ctx, key, value)}
	}}
}

// DeleteMessage is Delete as a message.
func (c *Cache[K, V]) DeleteMessage(key K) *Message {
	return &Message{func(ctx context.Context) any {
		found, err := c.Delete(ctx, key)
		return &Reply[K, V]{Key: key, Found: found, Err: err}
	}}
}

// Page is part of a result, as QueryTo sends it to an actor.
type Page struct {
	Columns []Column
	Rows    [][]any
	// Last is set on the final page, which may have no rows. Err comes only with it.
	Last bool
	Err  error
	demand
}

// demand is how an actor asks for the page after the one that it has.
type demand chan struct{}

// More asks for the next page. None is sent before, so a slow actor's mailbox does not fill up.
func (d demand) More() {
	select {
	case d <- struct{}{}:
	default:
	}
}

// QueryTo runs a query in the background, and sends its result to an actor as
// *Page messages. To stop before the last page, cancel the context.
func (g *Grid) QueryTo(ctx context.Context, receiver *actor.PID, text string, args ...any) error {
	if g.actors.system == nil {
		return errNoActorSystem()
	}
	go func() {
		send := func(page *Page) { g.actors.system.Root.Send(receiver, page) }
		rows, err := g.Query(ctx, text, args...)
		if err != nil {
			send(&Page{Last: true, Err: err})
			return
		}
		defer rows.Close()
		g.sendPages(ctx, rows, send)
	}()
	return nil
}

func (g *Grid) sendPages(ctx context.Context, rows *Rows, send func(*Page)) {
	for {
		wanted := make(demand, 1)
		page := &Page{Columns: rows.Columns(), demand: wanted}
		for (len(page.Rows) == 0 || rows.next < rows.batch.Len) && rows.Next() {
			page.Rows = append(page.Rows, rows.Values())
		}
		last := rows.call == nil
		page.Last, page.Err = last, rows.Err()
		if send(page); last {
			return
		}
		select {
		case <-wanted:
		case <-ctx.Done():
		case <-g.life.Done():
		}
	}
}

// partitionActors are the client's actors in a program's own system, spawned on first use.
type partitionActors struct {
	system *actor.ActorSystem
	mutex  sync.Mutex
	pids   map[int]*actor.PID
}

func (a *partitionActors) of(g *Grid, partition int) (*actor.PID, error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	switch {
	case a.system == nil:
		return nil, errNoActorSystem()
	case g.life.Err() != nil:
		return nil, errClosed()
	case a.pids == nil:
		a.pids = map[int]*actor.PID{}
	}
	if a.pids[partition] == nil {
		a.pids[partition] = a.system.Root.Spawn(actor.PropsFromFunc(func(ctx actor.Context) {
			if message, ok := ctx.Message().(*Message); ok {
				if reply := message.run(context.Background()); ctx.Sender() != nil {
					ctx.Respond(reply)
				}
			}
		}))
	}
	return a.pids[partition], nil
}

func (a *partitionActors) stop() {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	for _, pid := range a.pids {
		a.system.Root.Poison(pid)
	}
	a.pids = nil
}

func errNoActorSystem() error {
	return schema.Errorf(schema.CodeBadArgument, "pass client.ActorSystem to Connect to use actors")
}
