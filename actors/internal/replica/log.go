package replica

import (
	"encoding/binary"
	"errors"
)

// Position names an entry of a partition's log. The zero Position is the start.
type Position struct {
	Epoch    uint64
	Sequence uint64
}

// Entry is the unit of the log: the records that a primary made in one go.
type Entry struct {
	Position
	// Records holds each record behind its length. It is shared with messages
	// in flight and never changes.
	Records []byte
}

var errMalformedEntry = errors.New("a record is longer than its log entry")

func appendRecord(records, record []byte) []byte {
	return append(binary.AppendUvarint(records, uint64(len(record))), record...)
}

func (e Entry) applyTo(state State) error {
	for rest := e.Records; len(rest) > 0; {
		size, width := binary.Uvarint(rest)
		if width <= 0 || size > uint64(len(rest)-width) {
			return errMalformedEntry
		}
		end := width + int(size)
		if err := state.Apply(rest[width:end:end]); err != nil {
			return err
		}
		rest = rest[end:]
	}
	return nil
}

// entryOverhead is what an entry costs besides its records, so that limits in
// bytes also bound the number of entries.
const entryOverhead = 64

// tail is the end of the log: the entries that some copy may still need.
type tail struct {
	// base is the last entry that is no longer kept, and last the last of all.
	base, last Position
	entries    queue[keptEntry]
	// bytes counts every entry ever added.
	bytes uint64
}

type keptEntry struct {
	Entry
	bytesBefore uint64
}

func (t *tail) add(entry Entry) {
	t.entries.push(keptEntry{entry, t.bytes})
	t.bytes += uint64(len(entry.Records)) + entryOverhead
	t.last = entry.Position
}

// restart empties the tail and makes the log end at a position.
func (t *tail) restart(at Position) {
	*t = tail{base: at, last: at}
}

// after returns the entry that follows a sequence number from base to last-1.
func (t *tail) after(sequence uint64) *keptEntry {
	return t.entries.at(int(sequence - t.base.Sequence))
}

// continues reports whether a log that ends at a position is a prefix of this
// one, and lacks only entries that are still kept.
func (t *tail) continues(at Position) bool {
	if at.Sequence <= t.base.Sequence || at.Sequence > t.last.Sequence {
		return at == t.base
	}
	return t.after(at.Sequence-1).Position == at
}

// bytesAfter returns the size of the kept entries after a sequence number.
func (t *tail) bytesAfter(sequence uint64) uint64 {
	if sequence = max(sequence, t.base.Sequence); sequence >= t.last.Sequence {
		return 0
	}
	return t.bytes - t.after(sequence).bytesBefore
}

// trim forgets the entries up to a sequence number.
func (t *tail) trim(sequence uint64) {
	for t.base.Sequence < min(sequence, t.last.Sequence) {
		t.base = t.entries.pop().Position
	}
}
