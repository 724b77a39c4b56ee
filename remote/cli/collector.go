package cli

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets Go's garbage collector, unless GOGC does.
//
// Go lets garbage grow to the size of the live heap, on the grounds that a collection costs that
// much. Stored rows hold no pointers and cost nothing to collect, so here garbage may grow only to
// a small share of them, plus what the collector does have to walk. A command that streams
// rows has next to no live heap, and by Go's rule would be collecting all the time.
func paceCollector() {
	const leastGarbage, shareOfLive, goMinimumHeap = 64 << 20, 8, 4 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(samples)
	live, walked := max(samples[0].Value.Uint64(), goMinimumHeap), samples[1].Value.Uint64()
	garbage := max(leastGarbage, live/shareOfLive+walked)
	debug.SetGCPercent(int(100 * garbage / live))
	// The next collection frees this object, and so brings us back.
	runtime.AddCleanup(new(*byte), func(struct{}) { paceCollector() }, struct{}{})
}
