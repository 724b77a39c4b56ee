package client

import (
	"context"

	"github.com/troupe-db/troupe/messages"
)

// Loader puts many entries quickly, in batches that it sends in the background.
// Entries with one key apply in the order added. It is for one goroutine; several may each have their own.
type Loader[K comparable, V any] struct {
	batcher
	op *operation[K, V]
}

// Load starts a Loader, which must be closed. The context bounds all its work.
func (c *Cache[K, V]) Load(ctx context.Context) *Loader[K, V] {
	op := c.begin()
	return &Loader[K, V]{newBatcher(ctx, c.writer(), c.table, op.binding.Table, messages.KeyRequest_PUT), op}
}

// Add queues an entry, and waits when the cluster is behind. It refuses a bad entry and goes
// on. After a batch has failed it returns that error, and nothing more is sent.
func (l *Loader[K, V]) Add(key K, value V) error {
	partition, err := l.op.pack(l.table.grid, key, &value)
	if err != nil {
		return err
	}
	return l.add(partition, l.op.packed)
}
