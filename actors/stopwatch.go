package actors

import (
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/messages"
)

// timedEvery is the share of requests by key that are timed: reading the clock would slow a get noticeably.
const timedEvery = 32

// A stopwatch times a sample of one client's requests by key, one at a time. It poses as the
// sender of such a request, and passes the reply on.
type stopwatch struct {
	system   *actor.ActorSystem
	client   *actor.PID
	requests *metrics.Requests
	pid      *actor.PID // nil until the first request
	// untimed counts down to the next sample, for reads and for writes.
	untimed struct{ reads, writes int }
	running atomic.Pointer[lap]
}

type lap struct {
	began time.Time
	into  *metrics.Latency
}

// senderOf returns the PID to which a partition should reply.
func (w *stopwatch) senderOf(request request) *actor.PID {
	keys, ok := request.(*messages.KeyRequest)
	if !ok {
		return w.client
	}
	untimed, into := &w.untimed.reads, &w.requests.Reads
	if keys.Writes() {
		untimed, into = &w.untimed.writes, &w.requests.Writes
	}
	if *untimed--; *untimed > 0 || w.running.Load() != nil {
		return w.client
	}
	if w.pid == nil {
		w.pid, _ = w.system.ProcessRegistry.Add(w, "stopwatch"+w.system.ProcessRegistry.NextId())
	}
	*untimed = timedEvery
	w.running.Store(&lap{time.Now(), into})
	return w.pid
}

func (w *stopwatch) close() {
	if w.pid != nil {
		w.system.ProcessRegistry.Remove(w.pid)
	}
}

// SendUserMessage implements [actor.Process].
func (w *stopwatch) SendUserMessage(_ *actor.PID, reply any) {
	if ended := w.running.Swap(nil); ended != nil {
		ended.into.Observe(time.Since(ended.began))
	}
	w.system.Root.Send(w.client, reply)
}

// SendSystemMessage implements [actor.Process].
func (*stopwatch) SendSystemMessage(*actor.PID, any) {}

// Stop implements [actor.Process].
func (*stopwatch) Stop(*actor.PID) {}
