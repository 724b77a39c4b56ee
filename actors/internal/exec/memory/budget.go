package memory

import (
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/schema"
)

// Pool is the working memory of all the queries on a node.
type Pool struct {
	limit int64
	used  atomic.Int64
}

// NewPool returns a pool of that many bytes.
func NewPool(bytes int64) *Pool { return &Pool{limit: bytes} }

// Used is the number of bytes that queries hold now.
func (p *Pool) Used() int64 { return p.used.Load() }

// Budget is the working memory of one query on one node. It is safe for concurrent use.
type Budget struct {
	pool  *Pool
	limit int64

	mu     sync.Mutex
	used   int64
	closed bool
}

// Open starts a budget of at most that many bytes of the pool.
func (b *Budget) Open(pool *Pool, bytes int64) { b.pool, b.limit = pool, min(bytes, pool.limit) }

// Close gives everything back to the pool, whatever accounts are still open.
func (b *Budget) Close() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.closed && b.used != 0 {
		b.pool.used.Add(-b.used)
	}
	b.closed = true
}

// TakeSpare takes memory for data that could as well lie on disk, if half the budget stays free.
func (b *Budget) TakeSpare(bytes int64) bool { return b.take(bytes, b.limit/2) }

// IsLittle reports whether that many bytes are so small a share of the budget that no operator would miss them.
func (b *Budget) IsLittle(bytes int64) bool { return bytes <= b.limit/floorShares }

// Give returns bytes that were taken.
func (b *Budget) Give(bytes int64) { b.force(-bytes) }

// take succeeds if that many bytes can be had with leave bytes still free.
func (b *Budget) take(bytes, leave int64) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if min(b.limit-b.used, b.pool.limit-b.pool.Used())-bytes < leave {
		return false
	}
	b.add(bytes)
	return true
}

func (b *Budget) force(bytes int64) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.add(bytes)
}

func (b *Budget) add(bytes int64) {
	b.used += bytes
	if !b.closed {
		b.pool.used.Add(bytes)
	}
}

func (b *Budget) exhausted(what string) error {
	return schema.Errorf(schema.CodeOutOfMemory,
		"%s does not fit in the memory left to this query, which may use %s on each node (--query-memory)",
		what, humanize.IBytes(uint64(b.limit)))
}
