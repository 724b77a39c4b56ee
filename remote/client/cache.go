package client

import (
	"context"
	"sync"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Cache is a table reached by key. Each operation on one key is linearizable,
// and is applied once even if the client has to retry it.
type Cache[K comparable, V any] struct {
	table *tableHandle
	via   runner
	spare *sync.Pool // of *operation[K, V]
	// ttl is as in a KeyRequest.
	ttl time.Duration
}

// Entry is a key with its value.
type Entry[K comparable, V any] struct {
	Key   K
	Value V
}

// Name is the name that the cache was opened by.
func (c *Cache[K, V]) Name() string { return c.table.name }

// Get returns a key's value, and whether there is one.
func (c *Cache[K, V]) Get(ctx context.Context, key K) (value V, found bool, err error) {
	result, err := c.one(ctx, messages.KeyRequest_GET, key, nil, nil)
	return result.value, result.found, err
}

// Contains reports whether a key has a value.
func (c *Cache[K, V]) Contains(ctx context.Context, key K) (bool, error) {
	result, err := c.one(ctx, messages.KeyRequest_CONTAINS, key, nil, nil)
	return result.found, err
}

// Put sets a key's value. Columns that V has no field for keep theirs.
func (c *Cache[K, V]) Put(ctx context.Context, key K, value V) error {
	_, err := c.one(ctx, messages.KeyRequest_PUT, key, &value, nil)
	return err
}

// PutIfAbsent sets a key's value if it has none, and reports whether it did.
func (c *Cache[K, V]) PutIfAbsent(ctx context.Context, key K, value V) (bool, error) {
	result, err := c.one(ctx, messages.KeyRequest_PUT_IF_ABSENT, key, &value, nil)
	return result.found, err
}

// Replace sets a key's value if it has one, and reports whether it did.
func (c *Cache[K, V]) Replace(ctx context.Context, key K, value V) (bool, error) {
	result, err := c.one(ctx, messages.KeyRequest_REPLACE, key, &value, nil)
	return result.found, err
}

// CompareAndSwap sets a key's value if it equals old in every field, and reports whether it did.
func (c *Cache[K, V]) CompareAndSwap(ctx context.Context, key K, old, value V) (bool, error) {
	result, err := c.one(ctx, messages.KeyRequest_COMPARE_AND_SWAP, key, &value, &old)
	return result.found, err
}

// GetAndPut sets a key's value, and returns the one that it replaced, if any.
func (c *Cache[K, V]) GetAndPut(ctx context.Context, key K, value V) (old V, found bool, err error) {
	result, err := c.one(ctx, messages.KeyRequest_GET_AND_PUT, key, &value, nil)
	return result.value, result.found, err
}

// Delete removes a key's entry, and reports whether there was one.
func (c *Cache[K, V]) Delete(ctx context.Context, key K) (bool, error) {
	result, err := c.one(ctx, messages.KeyRequest_DELETE, key, nil, nil)
	return result.found, err
}

// Partition is the number of the partition that holds a key.
func (c *Cache[K, V]) Partition(key K) (int, error) {
	op := c.begin()
	defer c.end(op)
	return op.pack(c.table.grid, key, nil)
}

// Size counts the entries, in one snapshot.
func (c *Cache[K, V]) Size(ctx context.Context) (size int64, err error) {
	rows, _, err := c.table.command(ctx, c.via, &messages.QueryRequest{Command: &messages.TableCommand{Action: messages.TableCommand_SIZE}})
	err = Row{rows, err}.Scan(&size)
	return size, err
}

// Clear removes every entry, all at once.
func (c *Cache[K, V]) Clear(ctx context.Context) error {
	return c.change(ctx, messages.TableCommand_CLEAR)
}

// Destroy removes the cache with its entries, its indexes and its table.
func (c *Cache[K, V]) Destroy(ctx context.Context) error {
	return c.change(ctx, messages.TableCommand_DESTROY)
}

func (c *Cache[K, V]) change(ctx context.Context, action messages.TableCommand_Action) error {
	rows, _, err := c.table.command(ctx, c.via, &messages.QueryRequest{Command: &messages.TableCommand{Action: action}})
	_, err = finish(rows, err)
	return err
}

// Query is Grid.Query with the cache's schema as the current one.
func (c *Cache[K, V]) Query(ctx context.Context, text string, args ...any) (*Rows, error) {
	return c.statements().Query(ctx, text, args...)
}

// QueryRow is Grid.QueryRow with the cache's schema as the current one.
func (c *Cache[K, V]) QueryRow(ctx context.Context, text string, args ...any) Row {
	return c.statements().QueryRow(ctx, text, args...)
}

// Exec is Grid.Exec with the cache's schema as the current one.
func (c *Cache[K, V]) Exec(ctx context.Context, text string, args ...any) (int64, error) {
	return c.statements().Exec(ctx, text, args...)
}

func (c *Cache[K, V]) statements() statements {
	return statements{via: c.via, schema: c.table.binding.Load().Table.Schema}
}

// isStale reports a refusal that a newer definition of the table would cure.
func isStale(err error) bool { return schema.CodeOf(err) == schema.CodeSchemaChanged }
