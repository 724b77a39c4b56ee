package fragment

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

type takerFunc func()

func (f takerFunc) takeTurn() { f() }

var _ = Describe("Turns on the cores", func() {
	var served []string
	taker := func(name string) turnTaker { return takerFunc(func() { served = append(served, name) }) }
	BeforeEach(func() { served = nil })

	It("are as many as the cores, and go to those who waited longest", func() {
		t := &turns{cores: 2}
		Expect([]bool{t.acquire(taker("a")), t.acquire(taker("b")), t.acquire(taker("c")), t.acquire(taker("d"))}).
			To(Equal([]bool{true, true, false, false}))
		t.release()
		Expect(t.acquire(taker("a again"))).To(BeFalse())
		t.release()
		t.release()
		Expect(served).To(Equal([]string{"c", "d", "a again"}))
	})

	It("leave a core free while key requests arrive", func() {
		t := &turns{cores: 2}
		Expect(t.acquire(taker("a")) && t.acquire(taker("b"))).To(BeTrue())
		Expect(t.acquire(taker("c"))).To(BeFalse())
		t.noteKeyRequest()
		t.release()
		Expect(served).To(BeEmpty())
		t.release()
		Expect(served).To(Equal([]string{"c"}))
	})

	It("never leave the only core free", func() {
		t := &turns{cores: 1}
		t.noteKeyRequest()
		Expect(t.acquire(taker("a"))).To(BeTrue())
	})
})

type workerFunc func()

func (f workerFunc) compute() { f() }

var _ = Describe("A coroutine", func() {
	It("pauses where its work says, and is reused for the next work", func() {
		idle := make(coroutines, 1)
		DeferCleanup(idle.stopAll)
		var steps []int
		var first *coroutine
		first = idle.start(workerFunc(func() {
			steps = append(steps, 1)
			first.pause()
			steps = append(steps, 2)
		}))
		Expect(first.resume()).To(BeFalse())
		Expect(steps).To(Equal([]int{1}))
		Expect(first.resume()).To(BeTrue())
		idle.retire(first)

		second := idle.start(workerFunc(func() { steps = append(steps, 3) }))
		Expect(second).To(BeIdenticalTo(first))
		Expect(second.resume()).To(BeTrue())
		Expect(steps).To(Equal([]int{1, 2, 3}))
		idle.retire(second)
	})
})
