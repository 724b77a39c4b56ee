package client

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"
)

// hotFor is how long after a conflict its keys count as contended.
const hotFor = 50 * time.Millisecond

// hotKeys remembers roughly which keys transactions have just fought over. Transact locks those
// from its first attempt, since waiting for a hot key is cheaper than failing on it.
// Keys share cells by hash; a wrong guess costs only a lock.
type hotKeys [1024]atomic.Int64

func (h *hotKeys) cell(read *keptRequest, key []byte) *atomic.Int64 {
	return &h[(xxhash.Sum64(key)+uint64(read.request.Table))%uint64(len(h))]
}

func (h *hotKeys) note(reads []keptRequest) {
	until := time.Now().Add(hotFor).UnixNano()
	for i := range reads {
		for _, key := range reads[i].keys {
			h.cell(&reads[i], key).Store(until)
		}
	}
}

func (h *hotKeys) has(read *keptRequest, at time.Time) bool {
	return slices.ContainsFunc(read.keys, func(key []byte) bool { return h.cell(read, key).Load() > at.UnixNano() })
}
