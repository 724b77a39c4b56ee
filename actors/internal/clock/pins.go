package clock

import (
	"sync"
	"sync/atomic"

	"github.com/troupe-db/troupe/schema"
)

// Owner names the transaction that holds a pin.
type Owner struct{ Origin, Sequence uint64 }

// pins are the versions at which somebody may still read on this node.
//
// A writer takes its version and then asks whether anything is pinned; a reader pins and then
// reads the clock. So a write that kept no undo is at or below the reader's snapshot.
type pins struct {
	count  atomic.Int64
	mutex  sync.Mutex
	owners map[Owner]schema.Version
	holds  map[schema.Version]int
}

// Pin keeps the node's undo until Unpin. Any snapshot at or above the result can be read meanwhile.
// Pinning again keeps the first pin.
func (c *Clock) Pin(owner Owner) schema.Version {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	if _, pinned := c.pins.owners[owner]; !pinned {
		if c.pins.owners == nil {
			c.pins.owners = map[Owner]schema.Version{}
		}
		c.pins.count.Add(1)
		c.pins.owners[owner] = c.Next()
	}
	return c.Now()
}

// Unpin ends the owner's pin, if it has one.
func (c *Clock) Unpin(owner Owner) {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	if _, pinned := c.pins.owners[owner]; pinned {
		delete(c.pins.owners, owner)
		c.pins.count.Add(-1)
	}
}

// PinnedSince returns the version at which the owner pinned this node.
func (c *Clock) PinnedSince(owner Owner) (since schema.Version, pinned bool) {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	since, pinned = c.pins.owners[owner]
	return since, pinned
}

// Hold keeps undo above a version until Release. It cannot bring back what is gone, so it serves
// a reader that has just checked the store that it reads.
func (c *Clock) Hold(at schema.Version) {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	c.pins.count.Add(1)
	c.pins.hold(at)
}

// HoldNow returns a snapshot of the present, and keeps the undo for it until Release.
func (c *Clock) HoldNow() schema.Version {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	c.pins.count.Add(1)
	at := c.Now()
	c.pins.hold(at)
	return at
}

func (p *pins) hold(at schema.Version) {
	if p.holds == nil {
		p.holds = map[schema.Version]int{}
	}
	p.holds[at]++
}

// Release ends one Hold or HoldNow.
func (c *Clock) Release(at schema.Version) {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	if c.pins.holds[at]--; c.pins.holds[at] == 0 {
		delete(c.pins.holds, at)
	}
	c.pins.count.Add(-1)
}

// Pinned reports whether a write must keep undo. Ask after taking or observing the write's version.
func (c *Clock) Pinned() bool {
	return c.pins.count.Load() > 0
}

// Horizon returns a version that no present or future snapshot on this node lies below.
func (c *Clock) Horizon() schema.Version {
	c.pins.mutex.Lock()
	defer c.pins.mutex.Unlock()
	horizon := c.Now()
	for _, since := range c.pins.owners {
		horizon = min(horizon, since)
	}
	for at := range c.pins.holds {
		horizon = min(horizon, at)
	}
	return horizon
}
