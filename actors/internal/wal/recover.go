package wal

import (
	"context"
	"errors"
	"fmt"
	"io"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

// Copy is what a partition is read back into. Each has a goroutine of its own.
type Copy interface {
	// Import takes the next chunk of a checkpoint.
	Import(chunk []byte) error
	// Restore follows the last chunk. With the zero position it voids all so far.
	Restore(at replica.Position)
	// Replay takes the next entry.
	Replay(entry replica.Entry) error
}

// laneDepth is how many entries may wait for one partition during recovery.
const laneDepth = 64

// recovery reads the log once, and deals its records out to one lane a partition.
type recovery struct {
	*Log
	checkpoints map[uint32]savedCheckpoint
	workers     *errgroup.Group
	failed      <-chan struct{}
	lanes       map[uint32]chan loggedEntry
}

type loggedEntry struct {
	replica.Entry
	file string
}

// recover reads everything back, and returns where the last segment's frames end.
func (l *Log) recover(m *manifest) (end int64, err error) {
	workers, ctx := errgroup.WithContext(context.Background())
	r := &recovery{l, m.Checkpoints, workers, ctx.Done(), map[uint32]chan loggedEntry{}}
	for partition := range m.Checkpoints {
		r.lane(partition)
	}
	end, err = r.readSegments(m)
	for _, lane := range r.lanes {
		close(lane)
	}
	return end, errors.Join(err, workers.Wait())
}

func (r *recovery) readSegments(m *manifest) (end int64, err error) {
	r.ticket = m.Segments[0] - 1
	var path string
	for i, first := range m.Segments {
		if first != r.ticket+1 {
			return 0, r.cutShort(path, first-1)
		}
		path = r.path(segmentName(first))
		if end, err = r.readSegment(path, i == len(m.Segments)-1); err != nil {
			return 0, &DamageError{path, err}
		}
		r.grown.Add(end)
	}
	if r.ticket < m.Reached {
		return 0, r.cutShort(path, m.Reached)
	}
	return end, nil
}

func (r *recovery) cutShort(path string, wanted uint64) error {
	return &DamageError{path, fmt.Errorf("it ends at record %d and should reach record %d", r.ticket, wanted)}
}

func (r *recovery) readSegment(path string, last bool) (end int64, err error) {
	frames, err := openFrames(path)
	if err != nil {
		return 0, err
	}
	defer frames.close()
	for {
		payload, err := frames.next()
		if errors.Is(err, io.EOF) || last && errors.Is(err, errBadFrame) && frames.endsTorn() {
			return frames.offset, nil
		}
		if err == nil {
			err = r.deal(payload, path)
		}
		if err != nil {
			return 0, err
		}
	}
}

func (r *recovery) deal(payload []byte, path string) error {
	for len(payload) > 0 {
		next, rest, err := cutRecord(payload)
		if err != nil {
			return err
		}
		payload = rest
		r.ticket++
		r.latest[next.partition] = r.ticket
		if r.ticket > r.checkpoints[next.partition].Ticket {
			select {
			case r.lane(next.partition) <- loggedEntry{next.Entry, path}:
			case <-r.failed:
			}
		}
	}
	return nil
}

func (r *recovery) lane(partition uint32) chan<- loggedEntry {
	lane, started := r.lanes[partition]
	if !started {
		lane = make(chan loggedEntry, laneDepth)
		r.lanes[partition] = lane
		into := r.config.Recover(partition)
		r.workers.Go(func() error { return r.rebuild(partition, into, lane) })
	}
	return lane
}

func (r *recovery) rebuild(partition uint32, into Copy, lane <-chan loggedEntry) error {
	if saved, found := r.checkpoints[partition]; found {
		path := r.path(checkpointName(partition, saved.Ticket))
		if err := readCheckpoint(path, saved, into); err != nil {
			return &DamageError{path, err}
		}
	}
	for entry := range lane {
		if entry.Position == (replica.Position{}) {
			into.Restore(entry.Position)
		} else if err := into.Replay(entry.Entry); err != nil {
			return &DamageError{entry.file, fmt.Errorf("partition %d: %w", partition, err)}
		}
	}
	return nil
}

func readCheckpoint(path string, saved savedCheckpoint, into Copy) error {
	frames, err := openFrames(path)
	if err != nil {
		return err
	}
	defer frames.close()
	if frames.size != saved.Bytes {
		return fmt.Errorf("it has %d bytes and should have %d", frames.size, saved.Bytes)
	}
	for frames.offset < frames.size {
		chunk, err := frames.next()
		if err == nil {
			err = into.Import(chunk)
		}
		if err != nil {
			return err
		}
	}
	into.Restore(saved.position())
	return nil
}
