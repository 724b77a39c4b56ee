package wal

import (
	"errors"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

const (
	// idleInterval is how often a failed write is tried again, and how soon a
	// quiet log is sealed. No healthy write waits for it.
	idleInterval = 200 * time.Millisecond
	// keptBufferBytes is the largest frame buffer that is used again.
	keptBufferBytes = 4 << 20
)

// Log is a node's write-ahead log. It is safe for concurrent use.
type Log struct {
	config Config
	lock   *flock.Flock
	folder *os.File

	// queueing guards what writers share. It is never held across I/O.
	queueing sync.Mutex
	ticket   uint64
	pending  batch
	// latest is the ticket of each partition's last record.
	latest map[uint32]uint64

	// writing guards the open segment.
	writing sync.Mutex
	segment *frameWriter
	// flight is the batch being written, or one that failed.
	flight batch
	synced uint64
	// sealed says that the segment ends with an empty frame.
	sealed bool
	// rotating says that the segment is to be replaced before the next frame.
	rotating bool

	amending sync.Mutex
	manifest atomic.Pointer[manifest]

	// grown counts the bytes logged since the last [Log.Rotate].
	grown   atomic.Int64
	failure atomic.Pointer[error]

	wake, closing, closed chan struct{}
}

// batch is the records that one fsync serves.
type batch struct {
	frame []byte
	// after is the ticket before its first record.
	after      uint64
	partitions []uint32
}

// Write queues a partition's entry and returns its ticket.
func (l *Log) Write(partition uint32, entry replica.Entry) uint64 {
	l.queueing.Lock()
	first := len(l.pending.partitions) == 0
	if l.latest[partition] <= l.pending.after {
		l.pending.partitions = append(l.pending.partitions, partition)
	}
	l.pending.frame = record{partition, entry}.appendTo(l.pending.frame)
	l.ticket++
	ticket := l.ticket
	l.latest[partition] = ticket
	l.queueing.Unlock()
	if first {
		select {
		case l.wake <- struct{}{}:
		default:
		}
	}
	return ticket
}

// Void disowns a partition's checkpoint and all the entries that it has written.
func (l *Log) Void(partition uint32) {
	l.Write(partition, replica.Entry{})
}

// Ticket returns the ticket of the last record queued.
func (l *Log) Ticket() uint64 {
	l.queueing.Lock()
	defer l.queueing.Unlock()
	return l.ticket
}

// Err returns why the disk is failing, or nil. The log keeps what it could not
// write and tries again, so writers should hold back until the error clears.
func (l *Log) Err() error {
	if failure := l.failure.Load(); failure != nil {
		return *failure
	}
	return nil
}

func (l *Log) run() {
	defer close(l.closed)
	ticker := time.NewTicker(idleInterval)
	defer ticker.Stop()
	var ticketAtTick uint64
	for {
		select {
		case <-l.closing:
			return
		case <-l.wake:
			runtime.Gosched() // writers that are ready to run join this fsync
		case <-ticker.C:
			if ticket := l.Ticket(); ticket != ticketAtTick {
				ticketAtTick = ticket
			} else {
				l.seal()
			}
		}
		_ = l.flush() // reported by Err
	}
}

// flush makes all that is queued durable and tells the partitions that wrote it.
func (l *Log) flush() error {
	var room [64]uint32
	l.writing.Lock()
	partitions, err := l.commitQueued(room[:0])
	synced := l.synced
	l.writing.Unlock()
	for _, partition := range partitions {
		l.config.Synced(partition, synced)
	}
	return err
}

func (l *Log) commitQueued(partitions []uint32) ([]uint32, error) {
	ticket := l.board()
	if len(l.flight.partitions) == 0 {
		return nil, nil
	}
	err := l.finishRotation()
	if err == nil {
		err = l.segment.commit(l.flight.frame)
	}
	if err != nil {
		failure := err
		l.failure.Store(&failure)
		return nil, err
	}
	l.failure.Store(nil)
	l.grown.Add(int64(len(l.flight.frame)))
	l.synced, l.sealed = ticket, false
	partitions = append(partitions, l.flight.partitions...)
	l.flight.partitions = l.flight.partitions[:0]
	if cap(l.flight.frame) > keptBufferBytes {
		l.flight.frame = nil
	}
	return partitions, nil
}

// board moves the queued records into the flight, and returns their last ticket.
func (l *Log) board() uint64 {
	l.queueing.Lock()
	defer l.queueing.Unlock()
	if len(l.flight.partitions) == 0 {
		l.flight, l.pending = l.pending, l.flight
	} else {
		l.flight.frame = append(l.flight.frame, l.pending.frame[frameHeaderSize:]...)
		l.flight.partitions = append(l.flight.partitions, l.pending.partitions...)
	}
	l.pending = batch{newFrame(l.pending.frame), l.ticket, l.pending.partitions[:0]}
	return l.ticket
}

// seal ends a quiet log with an empty frame. Damage to the last records then
// has a whole frame after it, and is not mistaken for a torn tail.
func (l *Log) seal() {
	l.writing.Lock()
	defer l.writing.Unlock()
	if !l.sealed && l.Err() == nil {
		l.sealed = l.segment.commit(newFrame(nil)) == nil
	}
}

// Close writes what is queued and unlocks the folder. No checkpoint may be under way.
func (l *Log) Close() error {
	close(l.closing)
	<-l.closed
	err := l.flush()
	l.seal()
	if err == nil && !l.rotating {
		err = l.amend(func(m *manifest) { m.Reached = l.synced })
	}
	return errors.Join(err, l.segment.syncAndClose(), l.unlockFolder())
}
