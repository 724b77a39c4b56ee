package partition

import (
	"slices"
	"sync"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/schema"
)

// readerPatienceTicks is how long a query waits for this node's copy of the
// replicated tables to catch up before it is told to try again.
const readerPatienceTicks = 50

// waitingReader is a query that waits for the replicated partition's copy.
type waitingReader struct {
	until replica.Position
	ticks int
	ready func(*entries.Machine, error)
}

// ReplicatedLock must be held to read this node's copy of the replicated
// partition from any actor but its own.
func (h *Host) ReplicatedLock() sync.Locker {
	return h.replicatedLock.RLocker()
}

// AwaitReplicated calls ready once this node's copy of the replicated partition
// holds its log up to a position: at once if it does, and otherwise later on
// another goroutine. It must not be called from that partition's own actor.
func (h *Host) AwaitReplicated(epoch, sequence uint64, ready func(*entries.Machine, error)) {
	a := h.find(len(h.all()) - 1)
	if a == nil || h.lifetime.Err() != nil {
		ready(nil, errNotRunning())
		return
	}
	until := replica.Position{Epoch: epoch, Sequence: sequence}
	h.replicatedLock.RLock()
	machine, reached := a.keeper.Held(), a.keeper.Reached(until)
	h.replicatedLock.RUnlock()
	if reached {
		ready(machine, nil)
		return
	}
	a.mailbox.PostUserMessage(waitingReader{until: until, ready: ready})
}

func (a *partitionActor) admitReaders() {
	a.readers = slices.DeleteFunc(a.readers, func(reader waitingReader) bool {
		reached := a.keeper.Reached(reader.until)
		if reached {
			go reader.ready(a.keeper.Held(), nil) // it will want the lock that this actor holds
		}
		return reached
	})
}

func (a *partitionActor) expireReaders() {
	for i := range a.readers {
		a.readers[i].ticks++
	}
	for len(a.readers) > 0 && a.readers[0].ticks > readerPatienceTicks {
		go a.readers[0].ready(nil, schema.Errorf(schema.CodeUnavailable, "this node's copy of the replicated tables is still catching up"))
		a.readers = a.readers[1:]
	}
}
