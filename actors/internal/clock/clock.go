package clock

import (
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// Clock issues the versions of one node. It is safe for concurrent use.
type Clock struct {
	physical func() time.Time
	last     atomic.Uint64
	pins     pins
}

// New returns a clock that follows physical, which is time.Now outside tests.
func New(physical func() time.Time) *Clock {
	return &Clock{physical: physical}
}

// Now returns a version that is at or above every one issued or observed, and below every later Next.
func (c *Clock) Now() schema.Version {
	return c.advance(c.wall(), 0)
}

// Next returns a version above every one issued, observed or returned by Now.
func (c *Clock) Next() schema.Version {
	return c.advance(c.wall(), 1)
}

// Last returns the highest version so far, without looking at the time.
func (c *Clock) Last() schema.Version { return schema.Version(c.last.Load()) }

// Observe moves the clock up to a version that was issued elsewhere.
func (c *Clock) Observe(version schema.Version) {
	c.advance(uint64(version), 0)
}

func (c *Clock) wall() uint64 {
	return uint64(max(c.physical().UnixNano(), 1))
}

// advance moves the clock by at least step, and at least to floor.
func (c *Clock) advance(floor, step uint64) schema.Version {
	for {
		last := c.last.Load()
		next := max(last+step, floor)
		if next == last || c.last.CompareAndSwap(last, next) {
			return schema.Version(next)
		}
	}
}
