package simulator

import (
	"fmt"
	"time"
)

// stormLength is how long faults go on.
const stormLength = 10 * time.Second

// Besides the nodes, which are numbered from 0, messages pass between these.
const (
	atPlacement = -1 - iota
	atClient
	// atBystander is a client that reaches every node, whatever is cut.
	atBystander
)

// weather is the state of the network.
type weather struct {
	drops, duplicates, delays float64
	// cut counts the faults that stop messages from one place to another.
	cut map[[2]int]int
}

// send carries a message from one place to another: never, once or twice, and in any order.
func (w *world) send(from, to int, deliver func()) {
	if w.weather.cut[[2]int{from, to}] > 0 || w.chance(w.weather.drops) {
		return
	}
	w.after(w.latency(), deliver)
	if w.chance(w.weather.duplicates) {
		w.after(w.latency()+w.upTo(time.Second), deliver)
	}
}

func (w *world) latency() time.Duration {
	if w.chance(w.weather.delays) {
		return w.upTo(3 * time.Second)
	}
	return 500*time.Microsecond + w.upTo(time.Millisecond)
}

// storm starts the cluster and lets faults happen. When it returns, all of them have ended.
func (w *world) storm() {
	for _, n := range w.nodes {
		w.after(w.upTo(100*time.Millisecond), n.start)
	}
	w.weather.cut = map[[2]int]int{}
	if w.chance(0.7) {
		w.weather.drops, w.weather.duplicates, w.weather.delays = w.random.Float64()/20, w.random.Float64()/20, w.random.Float64()/50
	}
	faults := []func(*node, time.Duration){w.crash, w.crash, w.blackout, w.pause, w.isolate, w.cutLink, w.skew, w.restart, w.restart}
	for w.run(300 * time.Millisecond); w.now < stormLength && w.failure == nil; w.run(w.upTo(1500 * time.Millisecond)) {
		pick(w, faults)(pick(w, w.nodes), min(w.upTo(5*time.Second), stormLength-w.now))
	}
	w.weather = weather{}
}

func (w *world) crash(n *node, length time.Duration) {
	// Without disks, only a copy that has a backup can be spared.
	if n.process == nil || !w.durable && !w.atRest() {
		return
	}
	w.trace("%s crashes for %v", n.id, length)
	n.crash()
	w.after(length, n.start)
}

// blackout crashes every node at once, and restarts them in any order.
func (w *world) blackout(_ *node, length time.Duration) {
	for _, n := range w.nodes {
		if w.durable {
			w.crash(n, w.upTo(length+1))
		}
	}
}

func (w *world) pause(n *node, length time.Duration) {
	w.trace("%s pauses for %v", n.id, length)
	n.pausedUntil = w.now + length
}

// isolate cuts a node off from the cluster, and perhaps from clients too.
func (w *world) isolate(n *node, length time.Duration) {
	w.trace("%s is isolated for %v", n.id, length)
	for other := pick(w, []int{atClient, atPlacement}); other < len(w.nodes); other++ {
		w.cut(n.number, other, length)
		w.cut(other, n.number, length)
	}
}

func (w *world) cutLink(n *node, length time.Duration) {
	other := w.random.IntN(len(w.nodes)+1) - 1
	w.trace("%s hears nothing from %d for %v", n.id, other, length)
	w.cut(other, n.number, length)
}

func (w *world) cut(from, to int, length time.Duration) {
	cut, link := w.weather.cut, [2]int{from, to}
	cut[link]++
	w.after(length, func() { cut[link]-- })
}

func (w *world) skew(n *node, _ time.Duration) {
	n.skew = w.upTo(20*time.Second) - 10*time.Second
	w.trace("the clock of %s is off by %v", n.id, n.skew)
}

// restart has a node hand its partitions over, and stops it whether or not it has finished.
func (w *world) restart(n *node, length time.Duration) {
	p := n.process
	if p == nil || !w.placement.Map.Member(n.id).IsUp() {
		return
	}
	w.trace("%s is told to stop in %v", n.id, length)
	w.placement.depart(p.member)
	w.after(length, func() {
		if n.process == p {
			n.crash()
			n.start()
		}
	})
}

// atRest reports whether every node is up and every partition that has survived is in its place.
func (w *world) atRest() bool {
	for _, n := range w.nodes {
		if n.process == nil || !w.placement.Map.Member(n.id).IsActive() {
			return false
		}
	}
	for number, p := range w.placement.Map.Partitions {
		if !w.perished(number) && (!p.Settled() || w.process(p.Primary) == nil) {
			return false
		}
	}
	return true
}

// perished reports a partition whose last copy was in a memory that is gone.
func (w *world) perished(partition int) bool {
	p := w.placement.Map.Partitions[partition]
	return !w.durable && p.Lost() && len(w.inSync(partition)) == 0
}

// calm waits for the cluster to recover and for a workload to finish, and checks that the copies agree.
func (w *world) calm(finished func() bool) error {
	if !w.runUntil(time.Minute, func() bool { return finished() && w.atRest() && w.level() }) && w.failure == nil {
		return fmt.Errorf("no progress a minute after the last fault: workload finished %v, map %v", finished(), w.placement.Map.Partitions)
	}
	w.compareCopies()
	return w.failure
}
