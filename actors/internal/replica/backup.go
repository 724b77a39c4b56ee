package replica

import (
	"fmt"

	"github.com/troupe-db/troupe/messages"
)

// backup is a copy's end of the stream from its primary. It lasts one epoch.
type backup struct {
	session uint64
	// following says that the last message of the session fitted.
	following bool
	importing bool
	chunks    uint64
	owesAck   bool
}

// heeds reports whether a message comes from the present primary, in its
// present session. This is the fence that keeps a deposed primary from committing.
func (r *Replica) heeds(from Member, epoch, session uint64) bool {
	a := &r.assignment
	if epoch != a.Epoch || from != a.Primary || from == r.config.Self || !r.wanted() || session < r.backup.session {
		return false
	}
	if session > r.backup.session {
		r.abandonImport()
		r.backup = backup{session: session}
	}
	r.backup.owesAck = true
	return true
}

// ReceiveAppend takes an entry, or a probe, from a primary.
func (r *Replica) ReceiveAppend(from Member, message *messages.LogAppend) {
	owed := r.backup.owesAck
	if !r.heeds(from, message.Epoch, message.Session) {
		return
	}
	previous := Position{message.PreviousEpoch, message.PreviousSequence}
	r.backup.following = r.fault == nil && !r.backup.importing && previous == r.log.last
	if !r.backup.following {
		return
	}
	r.log.trim(message.Trimmed)
	if message.EntryEpoch == 0 {
		return
	}
	entry := Entry{Position{message.EntryEpoch, previous.Sequence + 1}, message.Records}
	if err := entry.applyTo(r.config.State); err != nil {
		r.Fail(fmt.Errorf("applying entry %d: %w", entry.Sequence, err))
		return
	}
	r.add(entry)
	if r.config.Disk != nil && !r.unsaved {
		r.backup.owesAck = owed // Synced will have more to say
	}
}

// ReceiveChunk takes a piece of a snapshot from a primary.
func (r *Replica) ReceiveChunk(from Member, chunk *messages.SnapshotChunk) {
	if !r.heeds(from, chunk.Epoch, chunk.Session) {
		return
	}
	b, at := &r.backup, Position{chunk.Epoch, chunk.Sequence}
	if chunk.Index == 0 && !b.importing && !r.Reached(at) {
		r.reset()
		b.importing, b.chunks = true, 0
	}
	switch {
	case !b.importing || chunk.Index < b.chunks:
		return
	case chunk.Index > b.chunks:
		r.abandonImport()
		return
	}
	if err := r.config.State.Import(chunk.Data); err != nil {
		r.Fail(fmt.Errorf("importing a snapshot: %w", err))
		return
	}
	b.chunks++
	if chunk.Last {
		b.importing, b.following = false, true
		r.install(at)
	}
}

func (r *Replica) install(at Position) {
	r.log.restart(at)
	if r.config.Disk == nil {
		r.durable = at.Sequence
		return
	}
	r.unsaved = true
	r.config.Disk.Checkpoint()
}

func (r *Replica) abandonImport() {
	if r.backup.importing {
		r.backup.importing = false
		r.config.State.Reset()
	}
}

// greet tells the primary that this copy has seen a new map, in case it
// ignored the primary's messages until now.
func (r *Replica) greet() {
	if r.assignment.Primary != "" {
		r.config.Peers.SendAck(r.assignment.Primary, &messages.LogAck{Partition: r.config.Partition, Epoch: r.assignment.Epoch})
	}
}

func (r *Replica) acknowledge() {
	b := &r.backup
	if !b.owesAck || b.session == 0 {
		return
	}
	b.owesAck = false
	ack := &messages.LogAck{
		Partition: r.config.Partition, Epoch: r.assignment.Epoch, Session: b.session, Revision: r.assignment.Revision,
		LastEpoch: r.log.last.Epoch, LastSequence: r.log.last.Sequence, Chunks: b.chunks,
	}
	if !r.unsaved {
		ack.Durable = r.durable
	}
	switch {
	case r.fault != nil:
		ack.Fit = messages.LogAck_FIT_BROKEN
	case b.importing:
		ack.Fit = messages.LogAck_FIT_IMPORTING
	case !b.following:
		ack.Fit = messages.LogAck_FIT_GAP
	}
	r.config.Peers.SendAck(r.assignment.Primary, ack)
}
