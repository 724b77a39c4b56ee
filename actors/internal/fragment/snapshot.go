package fragment

import (
	"cmp"
	"sync"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/schema"
)

// snapshot is what a run reads: its own partition, and this node's copy of the replicated one.
type snapshot struct {
	own, replicated grant
	// awaited counts the grants still to come. Once it is zero, the run may look at them.
	awaited atomic.Int32
	// shared guards the replicated copy. It is nil if the run does not read that.
	shared sync.Locker
}

// grant is a reader, or the reason why there is none.
type grant struct {
	reader *entries.Reader
	err    error
}

// open asks for what the run's stage reads, and wakes the run as each answer comes.
func (s *snapshot) open(r *run, partition Partition) {
	if len(r.stage.Partitioned) > 0 {
		s.awaited.Add(1)
		s.openOwn(r, partition)
	}
	if len(r.stage.Replicated) > 0 {
		s.awaited.Add(1)
		s.openReplicated(r)
	}
}

// openOwn also waits until all that the snapshot shows is safe. Later writes
// are hidden from it, so the run's rows need not wait for anything again.
func (s *snapshot) openOwn(r *run, partition Partition) {
	at := r.stage.query.snapshot
	if machine := partition.Sealed(schema.Version(at.GetAt())); machine != nil && !at.Tracked {
		reader, err := machine.Shared(at)
		if s.own.reader = reader; err == nil {
			reader.Keep()
		}
		s.answer(r, &s.own, err)
		return
	}
	machine, err := partition.Entries()
	if err != nil {
		s.answer(r, &s.own, err)
		return
	}
	machine.Read(at, r.stage.Partitioned, func(reader *entries.Reader, err error) {
		if err != nil {
			s.answer(r, &s.own, err)
			return
		}
		reader.Keep()
		s.own.reader = reader
		partition.Settle(func(unsafe error) {
			if unsafe != nil {
				unsafe = schema.Errorf(schema.CodeUnavailable, "partition %d cannot be read: %s", r.partition, schema.AsError(unsafe).Message)
			}
			s.answer(r, &s.own, unsafe)
		})
	})
}

func (s *snapshot) openReplicated(r *run) {
	at, partitions := r.stage.query.snapshot, r.stage.query.node.config.Partitions
	s.shared = partitions.ReplicatedLock()
	partitions.AwaitReplicated(at.GetReplicatedEpoch(), at.GetReplicatedSequence(), func(machine *entries.Machine, err error) {
		if err == nil {
			s.lock()
			if s.replicated.reader, err = machine.Shared(at); err == nil {
				s.replicated.reader.Keep()
			}
			s.unlock()
		}
		s.answer(r, &s.replicated, err)
	})
}

func (s *snapshot) answer(r *run, asked *grant, err error) {
	asked.err = err
	s.awaited.Add(-1)
	r.wake()
}

func (s *snapshot) isReady() bool { return s.awaited.Load() == 0 }

func (s *snapshot) err() error { return cmp.Or(s.own.err, s.replicated.err) }

func (s *snapshot) lock() {
	if s.shared != nil {
		s.shared.Lock()
	}
}

func (s *snapshot) unlock() {
	if s.shared != nil {
		s.shared.Unlock()
	}
}

func (s *snapshot) view(table *schema.Table) store.View {
	if table.Replicated {
		return s.replicated.reader.View
	}
	return s.own.reader.View
}

// observer notes what a transaction reads in one partition. It is nil if that need not be noted.
// Replicated tables are noted only by their own partition; for other readers they count as read whole.
func observer(reader *entries.Reader, replicated bool) func(exec.Read) {
	if reader == nil || !reader.Tracking() {
		return nil
	}
	return func(read exec.Read) {
		if read.Table.Replicated != replicated {
			return
		}
		if read.Keys == nil {
			reader.NoteScan(read.Table, read.Matches)
		}
		row := make(schema.Row, len(read.Table.Columns))
		for _, key := range read.Keys {
			for i, position := range read.Table.KeyPositions() {
				row[position] = key[i]
			}
			reader.NoteKey(read.Table, row)
		}
	}
}

func (s *snapshot) close() {
	for _, reader := range []*entries.Reader{s.own.reader, s.replicated.reader} {
		if reader != nil {
			reader.Close()
		}
	}
}
