package flow

import (
	"sync"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/exec/memory"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
)

// Query is what the runs of one query share on one node. It is safe for concurrent use.
type Query struct {
	budget  memory.Budget
	file    spill.File
	scanned atomic.Int64

	mu     sync.Mutex
	shared map[uint32]any
}

// NewQuery opens a query that may hold that many bytes of the pool, and spills into the folder dir.
// It adds the bytes that it spills to spilled.
func NewQuery(pool *memory.Pool, bytes int64, dir string, spilled *atomic.Int64) *Query {
	q := &Query{file: spill.File{Dir: dir, Written: spilled}}
	q.budget.Open(pool, bytes)
	return q
}

// Close frees the query's memory and disk space. Runs that are still under way may finish or fail.
func (q *Query) Close() {
	q.budget.Close()
	q.file.Close()
}

// NewSpool returns an empty spool that lasts at most as long as the query.
func (q *Query) NewSpool() *spill.Spool { return spill.NewSpool(&q.budget, &q.file, nil) }

// SpilledBytes is how much the query has written to disk.
func (q *Query) SpilledBytes() int64 { return q.file.Size() }

// ScannedRows is the number of rows that the query's scans have examined.
func (q *Query) ScannedRows() int64 { return q.scanned.Load() }

// Shared returns the one T that all runs of a step's operator share, and whether this call made it.
func Shared[T any](s *Step, create func() *T) (shared *T, first bool) {
	q := s.Query
	q.mu.Lock()
	defer q.mu.Unlock()
	if existing, ok := q.shared[s.Plan.GetId()]; ok {
		return existing.(*T), false
	}
	if q.shared == nil {
		q.shared = map[uint32]any{}
	}
	shared = create()
	q.shared[s.Plan.GetId()] = shared
	return shared, true
}
