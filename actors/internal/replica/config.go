package replica

import (
	"time"

	"github.com/troupe-db/troupe/messages"
)

// Member is the id of a node.
type Member = string

// TickInterval is how often [Replica.Tick] should be called. Time is counted in
// ticks, so a process that was paused does not blame the pause on its peers.
const TickInterval = 100 * time.Millisecond

const (
	// retryTicks is how long to wait for an answer before asking again.
	retryTicks = 3
	// heartbeatTicks is how often a backup that lacks nothing is looked in on.
	heartbeatTicks = 10
	// patienceTicks is how long a backup may hold writes up, or a snapshot may
	// stall, before the primary carries on without it.
	patienceTicks = 30

	// entryBytes is the size at which an entry is closed without waiting for Flush.
	entryBytes = 256 << 10
	// windowBytes bounds the entries in flight to one backup.
	windowBytes = 4 << 20
	// windowChunks bounds the snapshot chunks in flight to one backup.
	windowChunks = 2
	// nearBytes is how far behind a copy may be when writes start to wait for it.
	nearBytes = 1 << 20
	// catchUpBytes bounds the log kept for a copy that is not in sync. One that
	// falls further behind starts again from a snapshot.
	catchUpBytes = 64 << 20
)

// Config connects a [Replica] to the world. None of its parts may block.
type Config struct {
	Partition uint32
	Self      Member
	State     State
	Peers     Peers
	// Disk is nil on a node that keeps nothing.
	Disk Disk
	// Propose passes a request to placement. It may be lost.
	Propose func(*messages.ChangePartition)
	// Deliver takes a reply that was given to [Replica.Reply]. If it is not
	// safe, the records that it depends on may or may not survive.
	Deliver func(reply Reply, safe bool)
}

// State is what the log's records describe.
type State interface {
	// Apply carries out a record that a primary made.
	Apply(record []byte) error
	// Export starts to read the state as it is now, whatever is applied later.
	Export() Export
	// Seed is Export for another copy. It returns nil while the node is sending enough.
	Seed() Export
	// Reset empties the state.
	Reset()
	// Import takes the next chunk of an export, the first one after a Reset.
	Import(chunk []byte) error
	// Lead says that the copy is now primary, and must use versions above floor.
	Lead(floor uint64)
	// Follow says that it no longer is.
	Follow()
	// Floor returns a version no lower than any written or read so far.
	Floor() uint64
}

// Export yields a state in chunks.
type Export interface {
	// Next returns a chunk, which is the caller's to keep and may be empty.
	Next() (chunk []byte, last bool)
	// Close frees the export, whether or not it was read to its end.
	Close()
}

// Peers carries messages to the other copies. Any of them may be lost.
type Peers interface {
	SendAppend(to Member, message *messages.LogAppend)
	SendChunk(to Member, message *messages.SnapshotChunk)
	SendAck(to Member, message *messages.LogAck)
}

// Reply is a message and its addressee, both opaque to this package.
type Reply struct {
	To, Message any
}

// Disk keeps a copy across restarts.
type Disk interface {
	// Write queues an entry. [Replica.Synced] follows, with this ticket or a later one.
	Write(entry Entry) (ticket uint64)
	// Void disowns all that was written before, and any checkpoint under way.
	Void()
	// Checkpoint starts to save [Replica.Snapshot]. [Replica.Checkpointed] follows.
	Checkpoint()
}

// Assignment is placement's word on one partition.
type Assignment struct {
	Epoch uint64
	// Revision rises with every change to the assignment.
	Revision uint64
	Primary  Member
	// InSync lists the copies that hold all that is committed, the primary's too.
	InSync []Member
	// Targets lists the members that should hold a copy; the first should be primary.
	Targets []Member
	// Floor is the version above which this epoch's primary starts.
	Floor uint64
	// Origin is the epoch in which the partition started empty: the first, or
	// the one in which an operator accepted its loss.
	Origin uint64
}
