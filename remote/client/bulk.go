package client

import (
	"context"
	"errors"
	"iter"
	"maps"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/messages"
)

// batchBytes is the size at which rows for one partition are sent: large enough to
// hide the round trip, small enough not to hold up that partition's other requests.
const batchBytes = 32 << 10

// GetAll returns the values of those keys that have one. Each is read as Get
// would read it; for one snapshot of them all, use a transaction.
func (c *Cache[K, V]) GetAll(ctx context.Context, keys []K) (map[K]V, error) {
	op := c.begin()
	defer c.end(op)
	// Keys that differ in Go, such as times in two zones, may be one key in the cache.
	spellings := make(map[string][]K, len(keys))
	batches, err := op.batch(c.table.grid, onlyKeys[K, V](keys), func(key K) {
		stored := string(op.binding.Table.AppendRowKey(nil, op.row))
		spellings[stored] = append(spellings[stored], key)
	})
	if err != nil {
		return nil, err
	}
	replies, err := c.runBatches(ctx, op, messages.KeyRequest_GET, batches)
	if errors.Is(err, ErrLimit) && len(keys) > 1 {
		return c.getInHalves(ctx, keys)
	}
	if err != nil {
		return nil, err
	}
	values, stored := make(map[K]V, len(keys)), []byte(nil)
	for _, reply := range replies {
		for rows := reply.Rows; len(rows) > 0; {
			if rows, err = op.unpack(c.table, rows); err != nil {
				return nil, err
			}
			stored = op.binding.Table.AppendRowKey(stored[:0], op.row)
			for _, key := range spellings[string(stored)] {
				if values[key], err = op.readValue(); err != nil {
					return nil, err
				}
			}
		}
	}
	return values, nil
}

// getInHalves serves keys whose values are too large for one reply.
func (c *Cache[K, V]) getInHalves(ctx context.Context, keys []K) (map[K]V, error) {
	values, err := c.GetAll(ctx, keys[:len(keys)/2])
	if err != nil {
		return nil, err
	}
	others, err := c.GetAll(ctx, keys[len(keys)/2:])
	if err != nil {
		return nil, err
	}
	maps.Copy(values, others)
	return values, nil
}

// PutAll puts each entry. If it fails, some may have been put; for all or nothing, use a transaction.
func (c *Cache[K, V]) PutAll(ctx context.Context, entries map[K]V) error {
	_, err := c.writeAll(ctx, messages.KeyRequest_PUT, func(yield func(K, *V) bool) {
		var key K
		var value V
		for key, value = range entries {
			if !yield(key, &value) {
				return
			}
		}
	})
	return err
}

// DeleteAll deletes each key, and counts the entries that there were. If it fails, some may have been deleted.
func (c *Cache[K, V]) DeleteAll(ctx context.Context, keys []K) (int64, error) {
	return c.writeAll(ctx, messages.KeyRequest_DELETE, onlyKeys[K, V](keys))
}

func (c *Cache[K, V]) writeAll(ctx context.Context, kind messages.KeyRequest_Operation, entries iter.Seq2[K, *V]) (count int64, err error) {
	op := c.begin()
	defer c.end(op)
	batches, err := op.batch(c.table.grid, entries, func(K) {})
	if err != nil {
		return 0, err
	}
	replies, err := c.runBatches(ctx, op, kind, batches)
	for _, reply := range replies {
		count += int64(reply.Count)
	}
	return count, err
}

func onlyKeys[K comparable, V any](keys []K) iter.Seq2[K, *V] {
	return func(yield func(K, *V) bool) {
		for i := 0; i < len(keys) && yield(keys[i], nil); i++ {
		}
	}
}

// batch packs all the entries, so that a bad one is found before any is sent. It calls packed after each.
func (op *operation[K, V]) batch(grid *Grid, entries iter.Seq2[K, *V], packed func(K)) (map[int][][]byte, error) {
	batches := map[int][][]byte{}
	for key, value := range entries {
		partition, err := op.pack(grid, key, value)
		if err != nil {
			return nil, err
		}
		list := batches[partition]
		if len(list) == 0 || len(list[len(list)-1]) >= batchBytes {
			list = append(list, nil)
			batches[partition] = list
		}
		list[len(list)-1] = append(list[len(list)-1], op.packed...)
		packed(key)
	}
	return batches, nil
}

// runBatches runs the partitions side by side, and each one's batches in turn.
func (c *Cache[K, V]) runBatches(
	ctx context.Context, op *operation[K, V], kind messages.KeyRequest_Operation, batches map[int][][]byte,
) (replies []*messages.KeyReply, err error) {
	var group errgroup.Group
	var mutex sync.Mutex
	if c.via != runner(c.table.grid) {
		group.SetLimit(1) // a transaction does one thing at a time
	}
	for partition, list := range batches {
		group.Go(func() error {
			var request messages.KeyRequest
			for _, rows := range list {
				address(&request, op.binding.Table, kind, partition, rows)
				reply, err := c.writer().runKeys(ctx, c.table, &request)
				if err != nil {
					return err
				}
				mutex.Lock()
				replies = append(replies, reply)
				mutex.Unlock()
			}
			return nil
		})
	}
	err = group.Wait()
	return replies, err
}
