package wal

import (
	"errors"
	"os"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

// checkpointSyncBytes is how much of a checkpoint is written between syncs, so
// that the log's own fsync never queues behind a large one.
const checkpointSyncBytes = 8 << 20

// Overgrown reports whether the log is larger than the checkpoints that would
// replace it. Compacting then keeps both the disk used and the bytes written
// within a small multiple of the data.
func (l *Log) Overgrown() bool {
	var saved int64
	for _, checkpoint := range l.manifest.Load().Checkpoints {
		saved += checkpoint.Bytes
	}
	return l.grown.Load() > max(l.config.CompactBytes, saved)
}

// Rotate starts a new log file. The older ones go when no laggard is left.
func (l *Log) Rotate() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.rotating = l.manifest.Load().lastSegment() <= l.synced
	l.grown.Store(0)
	return l.finishRotation()
}

// finishRotation must succeed before anything more is written: after a failure,
// the manifest on disk may name the new file or not.
func (l *Log) finishRotation() error {
	if !l.rotating {
		return nil
	}
	if err := l.segment.cut(); err != nil {
		return err
	}
	next, err := l.startSegment()
	if err != nil {
		return err
	}
	_ = l.segment.file.Close() // cut has synced it
	l.segment, l.rotating = next, false
	return nil
}

// Laggards returns the partitions that need a checkpoint before the older log files can go.
func (l *Log) Laggards() []uint32 {
	m := l.manifest.Load()
	if len(m.Segments) == 1 {
		return nil
	}
	return l.needing(m, m.lastSegment()-1)
}

func (l *Log) startSegment() (*frameWriter, error) {
	first := l.synced + 1
	segment, err := l.create(segmentName(first))
	if err != nil {
		return nil, err
	}
	if err = segment.cut(); err == nil {
		err = l.amend(func(m *manifest) { m.Segments = append(m.Segments, first) })
	}
	if err != nil {
		return nil, errors.Join(err, segment.file.Close())
	}
	return segment, nil
}

// needing returns the partitions that may need a record up to a ticket.
func (l *Log) needing(m *manifest, ticket uint64) []uint32 {
	l.queueing.Lock()
	defer l.queueing.Unlock()
	var partitions []uint32
	for partition, latest := range l.latest {
		if m.Checkpoints[partition].Ticket < min(latest, ticket) {
			partitions = append(partitions, partition)
		}
	}
	slices.Sort(partitions)
	return partitions
}

// Snapshot is a partition's state, to be saved as its checkpoint.
type Snapshot struct {
	Partition uint32
	Position  replica.Position
	// Ticket is what [Log.Ticket] returned when the state was at Position.
	Ticket uint64
	// Next returns the state's next chunk.
	Next func() (chunk []byte, last bool, err error)
}

// Checkpoint saves a snapshot, and deletes the files that it makes needless.
// Writes go on meanwhile. A partition may have only one checkpoint under way.
func (l *Log) Checkpoint(snapshot Snapshot) error {
	if l.manifest.Load().Checkpoints[snapshot.Partition].Ticket == snapshot.Ticket {
		return nil
	}
	file, err := l.create(checkpointName(snapshot.Partition, snapshot.Ticket))
	if err != nil {
		return err
	}
	// The log must reach the ticket too, or a restart would issue it again.
	if err := errors.Join(writeChunks(file, snapshot), file.syncAndClose(), l.flush()); err != nil {
		return errors.Join(err, os.Remove(file.file.Name()))
	}
	return l.amend(func(m *manifest) {
		at := snapshot.Position
		m.Checkpoints[snapshot.Partition] = savedCheckpoint{snapshot.Ticket, at.Epoch, at.Sequence, file.end}
		m.Reached = max(m.Reached, snapshot.Ticket)
		for len(m.Segments) > 1 && len(l.needing(m, m.Segments[1]-1)) == 0 {
			m.Segments = m.Segments[1:]
		}
	})
}

func writeChunks(file *frameWriter, snapshot Snapshot) error {
	var frame []byte
	synced := file.end
	for last := snapshot.Position == (replica.Position{}); !last; {
		var chunk []byte
		var err error
		if chunk, last, err = snapshot.Next(); err != nil {
			return err
		}
		frame = append(newFrame(frame), chunk...)
		if err = file.write(frame); err == nil && file.end-synced >= checkpointSyncBytes {
			synced, err = file.end, file.sync(file.file)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
