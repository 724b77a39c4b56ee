package metrics

import (
	"math/bits"
	"sync/atomic"
	"time"
)

// Buckets is the number of buckets in a [Latency]. The last one has no bound.
const Buckets = 24

const firstBound = 4 * time.Microsecond

// Bound is the longest time that a bucket counts. Each is twice the one before.
func Bound(bucket int) time.Duration { return firstBound << bucket }

// Latency is a histogram of times. The zero value is ready for concurrent use.
type Latency struct {
	counts [Buckets]atomic.Int64
	total  atomic.Int64
}

// Observe counts one time.
func (l *Latency) Observe(took time.Duration) {
	bucket := bits.Len64(uint64(max(took-1, 0) / firstBound))
	l.counts[min(bucket, Buckets-1)].Add(1)
	l.total.Add(int64(took))
}

// Count is the number of times in one bucket.
func (l *Latency) Count(bucket int) int64 { return l.counts[bucket].Load() }

// Total is the sum of all the times.
func (l *Latency) Total() time.Duration { return time.Duration(l.total.Load()) }

// Requests times the requests of a node's clients.
type Requests struct {
	// Reads and Writes hold a sample of the requests by key, and Statements every statement.
	Reads, Writes, Statements Latency
	// Failed and Slow count statements.
	Failed, Slow atomic.Int64
}

// ByOperation names the histograms.
func (r *Requests) ByOperation() map[string]*Latency {
	return map[string]*Latency{"read": &r.Reads, "write": &r.Writes, "statement": &r.Statements}
}
