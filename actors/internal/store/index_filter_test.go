package store

import (
	"encoding/binary"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

var _ = Describe("The filter of an index", func() {
	It("never rules out a key of its tree, whenever that came, and rules out most others", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		keyOf := func(n int) []byte { return binary.BigEndian.AppendUint64(make([]byte, n%9), uint64(n)) }
		tree, present, ruledOut := newKeyTree(), map[int]bool{}, 0
		for range 60_000 {
			n := random.IntN(20_000)
			switch mayHave := tree.filter.mayHave(hashKey(keyOf(n))); {
			case present[n]:
				Expect(mayHave).To(BeTrue())
				tree.remove(keyOf(n), Slot(n))
				delete(present, n)
				continue
			case !mayHave:
				ruledOut++
			}
			tree.noteMiss()
			tree.insert(keyOf(n), Slot(n))
			present[n] = true
		}
		Expect(ruledOut).To(BeNumerically(">", 10_000))
	})
})
