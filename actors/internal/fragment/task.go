package fragment

import (
	"sync"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/schema"
)

// Task is a message that asks a partition's actor for one turn. It never leaves its node.
type Task interface {
	// Run does at most a morsel of work, and never blocks.
	Run(Partition)
	// Fail is called in place of Run if the node has no such actor.
	Fail(error)
	// Brief reports that the task may run on its sender's goroutine.
	Brief() bool
}

// Partition is the actor that a task runs in. Only that actor may call its methods.
type Partition interface {
	// Entries fails unless this copy is the primary and holds its lease.
	Entries() (*entries.Machine, error)
	// Sealed returns what this copy held when it handed over, if that covers a snapshot, or else nil.
	Sealed(at schema.Version) *entries.Machine
	// Settle calls back, on the actor, when all the writes made so far are safe or never will be.
	Settle(func(error))
}

// Partitions is a node's copies of partitions.
type Partitions interface {
	// Submit sends a task to this node's copy of a partition.
	Submit(partition int, task Task)
	// Offer runs a brief task on this goroutine if that copy is idle, and reports whether it did.
	Offer(partition int, task Task) bool
	// AwaitReplicated calls back, on any goroutine, when the log of this node's copy of the
	// replicated partition has come as far as the epoch and sequence.
	AwaitReplicated(epoch, sequence uint64, ready func(*entries.Machine, error))
	// ReplicatedLock keeps that copy from changing while others read it.
	ReplicatedLock() sync.Locker
}

// Reducer is the actor of a query's reducer, as the stages that run in it see it.
type Reducer interface {
	// Submit has the actor run a task, with no Partition.
	Submit(Task)
	// Take returns the next packed batch that a stage has delivered, or io.EOF after its last.
	// If there is none yet it returns nil, and calls wake when it is worth asking again.
	Take(stage int, wake func()) ([]byte, error)
	// SystemView returns the definition and the rows of a view in schema SYS.
	SystemView(name string) (*schema.Table, []schema.Row, error)
}
