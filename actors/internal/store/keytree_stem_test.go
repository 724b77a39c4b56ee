package store

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("A tree of keys that begin alike", func() {
	It("keeps every key and its order, with the stem or without", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		strays := []string{"", "c", "customer", "customer-", "customer.", "z", strings.Repeat("y", 100)}
		draw := func(below int) string {
			if random.IntN(50) == 0 {
				return strays[random.IntN(len(strays))] + fmt.Sprint(random.IntN(99))[:random.IntN(2)]
			}
			return fmt.Sprintf("customer-%06d", random.IntN(below))
		}
		tree, present, stems := newKeyTree(), map[string]bool{}, map[string]bool{}
		visitFrom := func(walk func([]byte, Slot, func(item) bool), from string) (keys []string) {
			walk([]byte(from), 0, func(it item) bool {
				keys = append(keys, string(tree.appendKey([]byte("kept"), it)[len("kept"):]))
				return true
			})
			return keys
		}
		for step := range 12_000 {
			key := draw(2*step + 1)
			if present[key] {
				tree.remove([]byte(key), 0)
				delete(present, key)
			} else {
				tree.insert([]byte(key), 0)
				present[key] = true
			}
			if stems[string(tree.stem)] = true; step%600 != 0 {
				continue
			}
			sorted := slices.Sorted(maps.Keys(present))
			for _, from := range []string{key, strays[random.IntN(len(strays))]} {
				at, found := slices.BinarySearch(sorted, from)
				Expect(slices.Equal(visitFrom(tree.ascend, from), sorted[at:])).To(BeTrue(), "up from %q", from)
				Expect(visitFrom(tree.descend, from)).To(HaveLen(at+oneIf(found)), "down from %q", from)
			}
		}
		Expect(stems).To(HaveLen(3), "none, the first, and a shorter one")
	})
})
