package replica

import "fmt"

// Synced says that the disk holds every write up to a ticket.
func (r *Replica) Synced(ticket uint64) {
	for r.unsynced.length > 0 && r.unsynced.at(0).ticket <= ticket {
		r.durable, r.backup.owesAck = max(r.durable, r.unsynced.pop().sequence), true
	}
}

// Snapshot starts to export the state for a checkpoint, and returns the
// position that it stands for. A copy that holds nothing yet has no export. It
// must not be called on a copy with a fault.
func (r *Replica) Snapshot() (Position, Export) {
	r.seal()
	if r.log.last == (Position{}) {
		return Position{}, nil
	}
	return r.log.last, r.config.State.Export()
}

// Checkpointed says that the disk holds a snapshot taken at a position, since
// the last call to [Disk.Void].
func (r *Replica) Checkpointed(at Position) {
	if at != (Position{}) {
		r.unsaved, r.durable, r.backup.owesAck = false, max(r.durable, at.Sequence), true
	}
}

// Restore says that the state has imported a checkpoint taken at a position.
// With the zero position it empties the state. Like [Replica.Replay], it is
// for recovery, before the first assignment.
func (r *Replica) Restore(at Position) {
	if at == (Position{}) {
		r.config.State.Reset()
	}
	r.log.restart(at)
	r.durable, r.fault = at.Sequence, nil
}

// Replay applies an entry that was read from disk.
func (r *Replica) Replay(entry Entry) error {
	if entry.Sequence != r.log.last.Sequence+1 {
		if r.log.last == (Position{}) {
			// The entry follows a snapshot that never reached a checkpoint,
			// and so was never acknowledged.
			return nil
		}
		return fmt.Errorf("entry %d follows entry %d", entry.Sequence, r.log.last.Sequence)
	}
	if err := entry.applyTo(r.config.State); err != nil {
		return err
	}
	r.log.add(entry)
	r.durable = entry.Sequence
	// A short tail lets a backup that synced a little less catch up cheaply.
	for r.log.bytesAfter(0) > entryBytes {
		r.log.trim(r.log.base.Sequence + 1)
	}
	return nil
}
