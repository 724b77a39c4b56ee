package client

import (
	"context"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// TTL makes each entry expire so long after it was last put.
func TTL(ttl time.Duration) CacheOption { return func(o *cacheOptions) { o.ttl = ttl } }

// MaxEntries bounds the cache. Each partition holds its share of n, and evicts its least recently used entries to make room.
func MaxEntries(n int) CacheOption { return func(o *cacheOptions) { o.maxEntries = n } }

// Forever is a time to live that never ends.
const Forever = time.Duration(schema.Never)

// WithTTL returns the same cache, except that the entries put through it live so long, whatever
// the cache's own TTL. One put with a time that is not positive has expired at once.
func (c *Cache[K, V]) WithTTL(ttl time.Duration) *Cache[K, V] {
	timed := *c
	timed.ttl = max(ttl, time.Nanosecond)
	return &timed
}

// writer is what carries the cache's requests by key.
func (c *Cache[K, V]) writer() runner {
	if c.ttl == 0 {
		return c.via
	}
	return timedRunner{c.via, c.ttl}
}

// timedRunner gives the rows that it writes a time to live.
type timedRunner struct {
	runner
	ttl time.Duration
}

func (r timedRunner) runKeys(ctx context.Context, table *tableHandle, request *messages.KeyRequest) (*messages.KeyReply, error) {
	if request.Writes() {
		if err := table.allowExpiry(ctx, request); err != nil {
			return nil, err
		}
		request.Ttl = int64(r.ttl)
	}
	return r.runner.runKeys(ctx, table, request)
}

// allowExpiry gives the table its column of deadlines on first use, and brings a request to that definition.
func (t *tableHandle) allowExpiry(ctx context.Context, request *messages.KeyRequest) error {
	if t.binding.Load().Table.Expiry != 0 {
		return nil
	}
	if _, err := t.grid.openTable(ctx, &messages.OpenCacheRequest{Table: request.Table, AllowExpiry: true}); err != nil {
		return schema.Within(err, "cache %s", t.name)
	}
	return t.catchUp(ctx, request)
}
