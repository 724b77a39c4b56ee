package replica

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// phase is how a primary feeds one follower.
type phase int

const (
	// probing asks where the follower stands.
	probing phase = iota
	// seeding sends it a snapshot.
	seeding
	// streaming sends it entries.
	streaming
)

// follower is what a primary knows of another copy.
type follower struct {
	member  Member
	phase   phase
	session uint64
	// counted says that nothing commits without this copy.
	counted bool
	// unfit says that it is counted but cannot keep up, and must leave the set.
	unfit bool

	sent              Position
	received, durable uint64
	// revision is that of the map by which the follower last answered.
	revision uint64

	// snapshot is nil once its last chunk has been sent.
	snapshot                   Export
	chunksSent, chunksReceived uint64

	probedAt, advancedAt uint64
}

func (f *follower) closeSnapshot() {
	if f.snapshot != nil {
		f.snapshot.Close()
		f.snapshot = nil
	}
}

// restartStream opens a new session, which makes the answers in flight void.
func (r *Replica) restartStream(f *follower, next phase) {
	f.closeSnapshot()
	r.primary.sessions++
	f.session, f.phase, f.chunksSent, f.chunksReceived = r.primary.sessions, next, 0, 0
	if next != streaming {
		f.sent, f.received, f.durable, f.advancedAt = r.log.last, r.log.last.Sequence, 0, r.ticks
	}
}

// ReceiveAck takes a backup's answer.
func (r *Replica) ReceiveAck(from Member, ack *messages.LogAck) {
	if r.primary == nil || ack.Epoch != r.assignment.Epoch {
		return
	}
	f := r.primary.follower(from)
	switch {
	case f == nil:
	case ack.Session == 0:
		r.probe(f)
	case ack.Session == f.session && ack.Revision >= f.revision:
		if ack.Revision > f.revision {
			// By a map that this copy never saw, the follower may have discarded its data.
			f.revision, f.durable = ack.Revision, 0
		}
		r.heed(f, ack)
	}
}

func (p *primary) follower(member Member) *follower {
	if i := slices.IndexFunc(p.followers, func(f *follower) bool { return f.member == member }); i >= 0 {
		return p.followers[i]
	}
	return nil
}

func (r *Replica) heed(f *follower, ack *messages.LogAck) {
	last := Position{ack.LastEpoch, ack.LastSequence}
	switch {
	case ack.Fit == messages.LogAck_FIT_IMPORTING && f.phase == seeding:
		if ack.Chunks > f.chunksReceived {
			f.chunksReceived, f.advancedAt = ack.Chunks, r.ticks
		}
	case ack.Fit == messages.LogAck_FIT_FOLLOWING && f.phase == streaming && r.log.continues(f.sent):
		// A counted copy must make entries durable; any other need only take them.
		if ack.Durable > f.durable || !f.counted && last.Sequence > f.received {
			f.advancedAt = r.ticks
		}
		f.received, f.durable = max(f.received, last.Sequence), max(f.durable, ack.Durable)
	case ack.Fit != messages.LogAck_FIT_BROKEN && r.log.continues(last):
		r.restartStream(f, streaming)
		f.sent, f.received, f.durable = last, last.Sequence, ack.Durable
		if last == r.log.last {
			r.probe(f) // there is no entry to tell it of the new session
		}
	case f.counted:
		f.unfit = true
	default:
		r.seed(f)
	}
}

func (r *Replica) seed(f *follower) {
	r.seal()
	snapshot := r.config.State.Seed()
	if snapshot == nil {
		r.restartStream(f, probing)
		return
	}
	r.restartStream(f, seeding)
	f.snapshot, r.primary.entrance = snapshot, r.log.last.Sequence
}

// feed sends a follower what it lacks, as far as its window allows.
func (r *Replica) feed(f *follower) {
	for f.snapshot != nil && f.chunksSent-f.chunksReceived < windowChunks {
		data, last := f.snapshot.Next()
		r.config.Peers.SendChunk(f.member, &messages.SnapshotChunk{
			Partition: r.config.Partition, Epoch: r.assignment.Epoch, Session: f.session,
			Sequence: f.sent.Sequence, Index: f.chunksSent, Data: data, Last: last,
		})
		f.chunksSent++
		if last {
			f.closeSnapshot()
		}
	}
	if f.phase != streaming || !r.log.continues(f.sent) {
		return
	}
	for f.sent != r.log.last && r.log.bytesAfter(f.received)-r.log.bytesAfter(f.sent.Sequence) < windowBytes {
		entry := r.log.after(f.sent.Sequence)
		message := r.appendFor(f)
		message.EntryEpoch, message.Records = entry.Epoch, entry.Records
		f.sent = entry.Position
		r.config.Peers.SendAppend(f.member, message)
	}
}

// probe asks a follower where it stands. That also finds out a lost message.
func (r *Replica) probe(f *follower) {
	f.probedAt = r.ticks
	r.config.Peers.SendAppend(f.member, r.appendFor(f))
}

func (r *Replica) appendFor(f *follower) *messages.LogAppend {
	return &messages.LogAppend{
		Partition: r.config.Partition, Epoch: r.assignment.Epoch, Session: f.session,
		PreviousEpoch: f.sent.Epoch, PreviousSequence: f.sent.Sequence,
		Trimmed: min(r.log.base.Sequence, r.primary.committed),
	}
}

// watch prods a follower that is quiet and gives up on one that is stuck.
func (r *Replica) watch(f *follower) {
	held := f.received
	if f.counted {
		held = f.durable
	}
	interval := uint64(retryTicks)
	if f.phase == probing {
		interval = 1
	} else if f.phase == streaming && held == r.log.last.Sequence {
		f.advancedAt, interval = r.ticks, heartbeatTicks
	}
	if r.ticks-f.advancedAt >= patienceTicks {
		f.unfit = f.counted
		r.restartStream(f, probing)
	}
	if r.ticks-f.probedAt >= interval {
		r.probe(f)
	}
}
