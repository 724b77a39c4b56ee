package replica

import (
	"bytes"
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// Replica is one copy of a partition. It is not safe for concurrent use.
//
// Its owner feeds it assignments, messages and ticks, and calls [Replica.Flush]
// whenever it has nothing more to feed: what happened in between leaves as one
// entry, or is answered by one acknowledgement.
type Replica struct {
	config     Config
	assignment Assignment
	ticks      uint64

	log tail
	// open holds the records of the entry being made.
	open []byte
	// durable is the last entry that would outlive a restart.
	durable  uint64
	unsynced queue[queuedWrite]
	// unsaved says that the state came by snapshot and is in no checkpoint yet,
	// so the entries written since are of no use on their own.
	unsaved bool
	// fault is why the state cannot be trusted, or nil.
	fault error

	// primary is nil unless this copy leads.
	primary *primary
	backup  backup
	// proposal is the request to placement that is not yet settled.
	proposal   *messages.ChangePartition
	proposedAt uint64
}

type queuedWrite struct {
	ticket, sequence uint64
}

// New returns an empty copy with no assignment.
func New(config Config) *Replica {
	return &Replica{config: config}
}

// Assign takes placement's latest word. The first call must bring a map at
// least as new as any that an earlier process saw as this member, and no epoch that
// such a process may have led: what it streamed but never wrote is unknown.
func (r *Replica) Assign(next Assignment) {
	previous := r.assignment
	if previous.Epoch != 0 && next.Revision <= previous.Revision {
		return
	}
	r.assignment, r.proposal = next, nil
	if next.Epoch != previous.Epoch || next.Primary != previous.Primary {
		r.stepDown()
		r.abandonImport()
		r.backup = backup{}
	}
	if 0 < r.log.last.Epoch && r.log.last.Epoch < next.Origin {
		r.reset()
	}
	switch {
	case next.Primary == r.config.Self:
		r.lead()
	case r.wanted():
		r.greet()
	case r.log.last != Position{} || r.backup.importing || r.fault != nil:
		r.reset()
		r.backup = backup{}
	}
}

// wanted reports whether this member should hold a copy.
func (r *Replica) wanted() bool {
	return slices.Contains(r.assignment.InSync, r.config.Self) || slices.Contains(r.assignment.Targets, r.config.Self)
}

// Serving reports whether the copy may take requests, provided that its node
// holds a lease. It is false from the start of a hand-over.
func (r *Replica) Serving() bool {
	return r.primary != nil && r.primary.successor == nil
}

// Append logs a record that the primary has applied to its state, and copies
// it. It may be called only while the copy is serving.
func (r *Replica) Append(record []byte) {
	p := r.primary
	if r.config.Disk == nil && len(p.followers) == 0 && r.settled() {
		// Nobody will ever read this record: a later copy starts from a snapshot.
		r.log.last.Sequence++
		r.log.base, r.durable, p.committed = r.log.last, r.log.last.Sequence, r.log.last.Sequence
		return
	}
	r.open = appendRecord(r.open, record)
	if len(r.open) >= entryBytes {
		r.seal()
	}
}

// Flush sends what is due and delivers the replies that have become safe.
func (r *Replica) Flush() {
	if r.primary == nil {
		r.acknowledge()
		return
	}
	// Delivering a reply can make its owner append again.
	for again := true; again; again = len(r.open) > 0 {
		r.seal()
		r.commit()
	}
	r.reconfigure()
	for _, f := range r.primary.followers {
		r.feed(f)
	}
}

// Tick tells the copy that [TickInterval] has passed.
func (r *Replica) Tick() {
	r.ticks++
	if r.proposal != nil && r.ticks-r.proposedAt >= retryTicks {
		r.propose(r.proposal)
	}
	if r.primary != nil {
		for _, f := range r.primary.followers {
			r.watch(f)
		}
	}
}

// seal closes the entry being made, if it has any record.
func (r *Replica) seal() {
	if len(r.open) == 0 {
		return
	}
	records := r.open
	if cap(records) < entryBytes {
		records, r.open = bytes.Clone(records), records[:0]
	} else {
		r.open = nil
	}
	r.add(Entry{r.nextPosition(), records})
}

func (r *Replica) nextPosition() Position {
	return Position{r.assignment.Epoch, r.log.last.Sequence + 1}
}

func (r *Replica) add(entry Entry) {
	r.log.add(entry)
	if r.config.Disk == nil {
		r.durable = entry.Sequence
		return
	}
	r.unsynced.push(queuedWrite{r.config.Disk.Write(entry), entry.Sequence})
}

// reset empties the copy, in memory and on disk.
func (r *Replica) reset() {
	r.config.State.Reset()
	r.log.restart(Position{})
	r.durable, r.unsynced, r.unsaved, r.fault = 0, queue[queuedWrite]{}, false, nil
	if r.config.Disk != nil {
		r.config.Disk.Void()
	}
}

// Fail says that the state can no longer be trusted. The copy gives up its
// place to one that is in sync, and waits to be replaced by a snapshot.
func (r *Replica) Fail(cause error) {
	r.fault, r.open, r.backup.importing = cause, nil, false
	r.stepDown()
	if r.assignment.Epoch != 0 && r.assignment.Primary == r.config.Self {
		r.lead()
	}
}

// Status describes a copy.
type Status struct {
	// Last is the last entry that the state reflects.
	Last Position
	// Importing says that a snapshot is arriving.
	Importing bool
	// Fault is why the state cannot be trusted, or nil.
	Fault error
}

// Status describes the copy.
func (r *Replica) Status() Status {
	return Status{Last: r.log.last, Importing: r.backup.importing, Fault: r.fault}
}

// Reached reports whether the state is whole and holds the log up to a
// position at which some primary's own epoch was committed.
func (r *Replica) Reached(at Position) bool {
	// A later epoch began with all that was committed before it.
	last := r.log.last
	return r.fault == nil && last.Epoch >= at.Epoch && last.Sequence >= at.Sequence
}

// Close fails the parked replies and frees the snapshots being sent.
func (r *Replica) Close() {
	r.stepDown()
}
