package recent_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/recent"
)

func TestRecent(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Recent")
}

var _ = Describe("A cache that is full", func() {
	var cache *recent.Cache[int, string]
	fill := func() {
		for key := range 16 {
			cache.Add(key, "old", 5)
		}
	}
	valueAt := func(key int) string {
		value, _ := cache.Get(key)
		return value
	}
	BeforeEach(func() {
		cache = recent.New[int, string](80)
		fill()
	})

	It("makes room by dropping as many of the least recently used as it must", func() {
		cache.Get(0)
		cache.Add(16, "new", 10)
		Expect([]string{valueAt(0), valueAt(1), valueAt(2), valueAt(3), valueAt(16)}).To(Equal([]string{"old", "", "", "old", "new"}))
	})

	It("gets back the room of what is replaced or cleared", func() {
		fill()
		Expect(cache.Len()).To(Equal(16))
		cache.Clear()
		Expect(cache.Len()).To(BeZero())
		fill()
		Expect(cache.Len()).To(Equal(16))
	})

	It("keeps no value that is too large, nor the one that it replaces", func() {
		cache.Add(7, "new", 11)
		Expect(valueAt(7)).To(BeEmpty())
		Expect(cache.Len()).To(Equal(15))
	})
})
