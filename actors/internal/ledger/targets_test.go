package ledger_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("Targets", func() {
	It("places nothing until the expected members are there, and then moves nothing", func() {
		c := found(32, 1)
		c.founding.Expect = 3
		Expect(c.join("a")).To(Succeed())
		Expect(c.join("b")).To(Succeed())
		Expect(c.Placed()).To(BeFalse())

		Expect(c.join("c")).To(Succeed())
		Expect(c.Map.Healthy()).To(BeTrue())
		Expect(c.Map.Partitions[32].InSync).To(ConsistOf("a", "b", "c"))
	})

	It("spreads a member's backups over all the others", func() {
		c := found(32, 1, "a", "b", "c", "d")
		partners := map[string]bool{}
		for _, partition := range c.Map.Partitions[:32] {
			if partition.Primary == "a" {
				partners[partition.InSync[1]] = true
			}
		}
		Expect(partners).To(HaveLen(3))
	})

	It("stays balanced through joins and drains, moving only the copies that must move", func() {
		for seed := range uint64(40) {
			random := rand.New(rand.NewPCG(seed, 0))
			partitions, backups := []int{1, 7, 32, 50}[random.IntN(4)], random.IntN(3)
			c := found(partitions, backups, "first")
			for step := range 12 {
				story := fmt.Sprintf("seed %d, step %d", seed, step)
				before, _ := c.load()
				members := slices.Sorted(maps.Keys(before))
				if len(members) == 1 || random.IntN(3) > 0 {
					joiner := fmt.Sprint("m", step)
					Expect(c.join(joiner)).To(Succeed())
					received := c.move()
					Expect(sumOf(received)).To(Equal(received[joiner]), "only the new member should receive copies: %s", story)
				} else {
					leaver := members[random.IntN(len(members))]
					Expect(c.drain(leaver)).To(Succeed())
					// A copy can go only where there is none yet, which may cost balance another move.
					Expect(sumOf(c.move())).To(BeNumerically("<=", before[leaver]+2), story)
				}
				copies, primaries := c.load()
				Expect(sumOf(copies)).To(Equal(partitions*min(backups+1, len(copies))), story)
				Expect(spreadOf(copies)).To(BeNumerically("<=", 1), story)
				Expect(spreadOf(primaries)).To(BeNumerically("<=", 1), story)
			}
		}
	})
})
