package flow

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Task is one run of a stage.
type Task struct {
	Host Host
	// Router takes the output in place of the host, if the stage is repartitioned.
	Router Router
	// Query is shared by all the runs of one query on this node.
	Query *Query
	Env   *expr.Env
	// Excluded makes the partition's slice of every table look empty.
	Excluded bool
	// Observe, if set, is told what each scan reads, before it reads.
	Observe func(Read)
	// Profile, if set, is given each operator's figures when the run ends. That slows the run a little.
	Profile func(*messages.OperatorProfile)
}

// Host is the world around a run. Any error that it returns ends the run with that error.
type Host interface {
	// View is the snapshot in which to read a table: that of the partition, or of the replicated copy.
	View(table *schema.Table) store.View
	// SystemView returns the definition and the rows of a view in schema SYS.
	SystemView(name string) (*schema.Table, []schema.Row, error)
	// Input returns the rows that an earlier stage delivers. For a broadcast, each call starts from the first row.
	Input(stage int) Source
	// Emit takes the stage's output. The batch is valid only during the call, in which the host may suspend the run.
	Emit(batch *schema.Batch) error
	// Checkpoint is called every few microseconds of work, for the host to suspend or cancel the run.
	Checkpoint() error
	// Await suspends the run until another run of the query on this node closes done.
	Await(done <-chan struct{}) error
}

// Router sends rows on to the partitions that they belong in.
type Router interface {
	// Partitions is the number of partitions.
	Partitions() int
	// Route is Host.Emit for the rows of one partition.
	Route(partition int, batch *schema.Batch) error
}

// Read describes the rows of a table that a result depends on, whether they exist or not.
type Read struct {
	Table *schema.Table
	// Keys, unless nil, lists the only primary keys that are read.
	Keys []schema.Row
	// Matches, unless nil, reports whether a row of the table would be read. It outlives the run.
	Matches func(schema.Row) bool
}
