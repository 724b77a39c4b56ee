package exec

import (
	"errors"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/memory"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// What a host needs of the packages below.
type (
	// Task is one run of a stage.
	Task = flow.Task
	// Host is the world around a run.
	Host = flow.Host
	// Source yields the rows of an earlier stage.
	Source = flow.Source
	// Read describes the rows of a table that a result depends on.
	Read = flow.Read
	// Query is what the runs of one query share on one node.
	Query = flow.Query
	// Spool stores the rows of a broadcast or a repartition.
	Spool = spill.Spool
)

// ErrEnough, returned by a host, ends a run early and without failure.
var ErrEnough = errors.New("no more rows are wanted")

// Memory is the working memory and the spill folder of a node.
type Memory struct {
	*memory.Pool
	dir     string
	spilled atomic.Int64
}

// NewMemory gives all the queries of a node that many bytes. An empty spillDir means the system's temporary folder.
func NewMemory(bytes int64, spillDir string) *Memory {
	return &Memory{Pool: memory.NewPool(bytes), dir: spillDir}
}

// NewQuery opens a query that may hold that many of the node's bytes. Close it when the query ends.
func (m *Memory) NewQuery(bytes int64) *Query { return flow.NewQuery(m.Pool, bytes, m.dir, &m.spilled) }

// Spilled is the bytes that all queries so far have written to disk.
func (m *Memory) Spilled() int64 { return m.spilled.Load() }

// StringBytes is at least the length of all the strings in a batch.
func StringBytes(batch *schema.Batch) int { return flow.StringBytes(batch, 0, batch.Len) }
