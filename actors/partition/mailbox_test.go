package partition

import (
	"sync"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// briefErrand is an errand that may run on its sender's goroutine.
type briefErrand func()

// errandRunner stands for an actor.
type errandRunner struct{ actor.MessageInvoker }

func (errandRunner) InvokeUserMessage(message any) {
	if brief, ok := message.(briefErrand); ok {
		brief()
	} else {
		message.(errand)()
	}
}

var _ = Describe("The mailbox", func() {
	var box *mailbox
	BeforeEach(func() {
		box = newMailbox(func(message any) bool {
			_, brief := message.(briefErrand)
			return brief
		})
		box.RegisterHandlers(errandRunner{}, nil)
	})

	It("keeps what comes before the actor has started, and tells it where the batch ends", func() {
		more := make(chan bool, 3)
		for range 3 {
			box.PostUserMessage(briefErrand(func() { more <- box.more }))
		}
		Expect(box.UserMessageCount()).To(Equal(3))
		box.Start()
		Expect([]bool{<-more, <-more, <-more}).To(Equal([]bool{true, true, false}))
	})

	It("runs a brief message on its sender's goroutine, and nobody else's message after it", func() {
		box.drain()
		ran, release := false, make(chan struct{})
		box.PostUserMessage(briefErrand(func() {
			ran = true
			box.PostUserMessage(errand(func() { <-release }))
		}))
		Expect(ran).To(BeTrue())
		release <- struct{}{}
	})

	It("runs one message at a time, in each sender's order", func() {
		const senders, each = 8, 2000
		box.Start()
		var counts [senders]int
		var all sync.WaitGroup
		inOrder := 0
		all.Add(senders * each)
		for sender := range senders {
			go func() {
				for i := range each {
					count := func() {
						if counts[sender]++; counts[sender] == i+1 {
							inOrder++
						}
						all.Done()
					}
					box.PostUserMessage([]any{briefErrand(count), briefErrand(count), errand(count)}[i%3])
				}
			}()
		}
		all.Wait()
		Expect(inOrder).To(Equal(senders * each))
	})
})
