package keeper

import (
	"golang.org/x/sync/semaphore"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/schema"
)

// state is the rows' state machine as replication sees it.
type state struct{ *Keeper }

func (s state) Apply(record []byte) error {
	s.unmeasured += len(record)
	return s.entries.Apply(record)
}

func (s state) Export() replica.Export { return s.entries.Export() }

// smallCopyBytes is the size up to which a snapshot need not wait its turn.
const smallCopyBytes = 1 << 20

func (s state) Seed() replica.Export {
	switch {
	case s.Bytes() <= smallCopyBytes:
		return s.Export()
	case s.config.Seeding.TryAcquire(1):
		return turn{s.Export(), s.config.Seeding}
	}
	return nil
}

// turn is an export that holds one of its node's places for sending.
type turn struct {
	replica.Export
	places *semaphore.Weighted
}

func (t turn) Close() {
	t.places.Release(1)
	t.Export.Close()
}

// Reset leaves the old machine as it is, to the queries that are still reading it.
func (s state) Reset() {
	s.entries = entries.New(entries.Config{
		Partition: s.config.Partition,
		Clock:     s.config.Clock,
		Host:      log(s),
		Full:      s.config.Full,
	})
}

func (s state) Lead(floor uint64) {
	s.config.Clock.Observe(schema.Version(floor))
	s.catalog = nil
	s.entries.Lead()
}

func (s state) Follow() { s.entries.Follow() }

func (s state) Floor() uint64 {
	if s.Settled() && s.Status().Fault == nil {
		s.seal()
	}
	return uint64(s.config.Clock.Now())
}

// Import takes the next chunk of a checkpoint or a snapshot.
func (k *Keeper) Import(chunk []byte) error { return k.entries.Import(chunk) }
