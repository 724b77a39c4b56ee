package client

import (
	"context"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Loader puts many entries quickly, in batches that it sends in the background.
// Entries with one key apply in the order added. It is for one goroutine; several may each have their own.
type Loader[K comparable, V any] struct {
	ctx   context.Context
	cache *Cache[K, V]
	op    *operation[K, V]
	lanes []lane
	err   error
}

// lane is one partition's batch being filled, and the one on its way.
type lane struct {
	filling, sent []byte
	// done has the outcome of sent; nil while nothing is on its way.
	done chan error
}

// Load starts a Loader, which must be closed. The context bounds all its work.
func (c *Cache[K, V]) Load(ctx context.Context) *Loader[K, V] {
	return &Loader[K, V]{ctx: ctx, cache: c, op: c.begin(), lanes: make([]lane, c.table.grid.Partitions()+1)}
}

// Add queues an entry, and waits when the cluster is behind. It refuses a bad entry and goes
// on. After a batch has failed it returns that error, and nothing more is sent.
func (l *Loader[K, V]) Add(key K, value V) error {
	if l.err != nil {
		return l.err
	}
	partition, err := l.op.pack(l.cache.table.grid, key, &value)
	if err != nil {
		return err
	}
	lane := &l.lanes[partition]
	if lane.filling = append(lane.filling, l.op.packed...); len(lane.filling) >= batchBytes {
		l.send(partition)
	}
	return l.err
}

// Flush waits until every entry added so far is acknowledged.
func (l *Loader[K, V]) Flush() error {
	for partition := range l.lanes {
		l.send(partition)
	}
	for partition := range l.lanes {
		l.await(&l.lanes[partition])
	}
	return l.err
}

// Close flushes the loader and ends it.
func (l *Loader[K, V]) Close() error {
	if l.lanes == nil {
		return nil
	}
	err := l.Flush()
	l.lanes, l.err = nil, schema.Errorf(ErrClosed, "the loader is closed")
	return err
}

func (l *Loader[K, V]) send(partition int) {
	lane := &l.lanes[partition]
	if l.await(lane); l.err != nil || len(lane.filling) == 0 {
		return
	}
	lane.sent, lane.filling, lane.done = lane.filling, lane.sent[:0], make(chan error, 1)
	request, done := &messages.KeyRequest{}, lane.done
	l.op.address(request, messages.KeyRequest_PUT, partition, lane.sent)
	go func() {
		_, err := l.cache.via.runKeys(l.ctx, l.cache.table, request)
		done <- err
	}()
}

func (l *Loader[K, V]) await(lane *lane) {
	if lane.done == nil {
		return
	}
	if err := <-lane.done; l.err == nil {
		l.err = err
	}
	lane.done = nil
}
