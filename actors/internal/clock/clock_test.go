package clock_test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/schema"
)

func TestClock(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Clock")
}

var _ = Describe("A clock", func() {
	var nanos int64
	var c *clock.Clock
	BeforeEach(func() {
		nanos = 1000
		c = clock.New(func() time.Time { return time.Unix(0, nanos) })
	})

	It("follows the time forwards, and never backwards", func() {
		Expect(c.Next()).To(Equal(schema.Version(1000)))
		nanos = 500
		Expect([]schema.Version{c.Now(), c.Next()}).To(Equal([]schema.Version{1000, 1001}))
		c.Observe(5000)
		c.Observe(4000)
		Expect(c.Next()).To(Equal(schema.Version(5001)))
	})

	It("keeps its horizon at the oldest pin or hold", func() {
		owner := clock.Owner{Origin: 1, Sequence: 1}
		first := c.Pin(owner)
		nanos = 2000
		Expect(c.Pin(owner)).To(Equal(schema.Version(2000)))
		c.Hold(1500)
		c.Hold(1500)
		Expect(c.Horizon()).To(Equal(first))
		c.Unpin(owner)
		c.Unpin(owner)
		c.Release(1500)
		Expect(c.Horizon()).To(Equal(schema.Version(1500)))
		Expect(c.Pinned()).To(BeTrue())
		c.Release(1500)
		Expect(c.Horizon()).To(Equal(schema.Version(2000)))
		Expect(c.Pinned()).To(BeFalse())
	})
})
