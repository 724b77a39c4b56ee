package reducer_test

import (
	"context"
	"io"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/reducer"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// outcome is a task that says what became of it.
type outcome chan error

func (o outcome) Run(fragment.Partition) { o <- nil }
func (o outcome) Fail(err error)         { o <- err }
func (outcome) Brief() bool              { return false }

var _ = Describe("A reducer", func() {
	var (
		r        *reducer.Reducer
		tell     func(message any)
		credited map[string]uint64
	)
	BeforeEach(func() {
		system := actor.NewActorSystem()
		credited = map[string]uint64{}
		r = reducer.Spawn(reducer.Config{System: system, Stages: 2, Send: func(address string, message any) {
			credited[address] += message.(*messages.RowsCredit).Bytes
		}})
		tell = func(message any) { system.Root.Send(r.PID(), message) }
		r.Expect(0, 2)
		DeferCleanup(r.Stop)
	})

	It("ends a stage only when every node is done", func(ctx SpecContext) {
		tell(&messages.StageDone{ScannedRows: 3})
		tell(&messages.GatheredRows{Batch: []byte("rows")})
		Expect(r.Next(ctx, 0)).To(BeEquivalentTo("rows"))
		Expect(r.IsDone(0)).To(BeFalse())

		tell(&messages.StageDone{ScannedRows: 4})
		Expect(r.Next(ctx, 0)).Error().To(MatchError(io.EOF))
		scanned, _ := r.Figures()
		Expect(scanned).To(BeEquivalentTo(7))
	})

	It("gives credit for what was consumed, to the node that sent it", func(ctx SpecContext) {
		large := make([]byte, fragment.CreditWindow)
		tell(&messages.GatheredRows{Batch: large, Source: "a"})
		tell(&messages.GatheredRows{Batch: large, Source: "b"})
		Expect(r.Next(ctx, 0)).To(HaveLen(len(large)))
		Expect(credited).To(Equal(map[string]uint64{"a": fragment.CreditWindow}))
	})

	It("fails every stage when one node fails, so that part of an answer never passes for the whole", func(ctx SpecContext) {
		r.Expect(1, 1)
		tell(&messages.StageDone{Error: messages.FromError(schema.CodeDivisionByZero)})
		tell(&messages.StageDone{})
		Expect(r.Next(ctx, 1)).Error().To(MatchError(schema.CodeDivisionByZero))
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeDivisionByZero))
	})

	It("refuses news of a stage that the plan lacks", func(ctx SpecContext) {
		tell(&messages.GatheredRows{Stage: 9})
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeProtocol))
	})

	It("stops waiting when the context ends", func() {
		ctx, cancel := context.WithCancelCause(context.Background())
		go cancel(schema.CodeTimeout)
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeTimeout))
	})

	It("runs the tasks that precede its end, and fails those that follow", func() {
		before, after := make(outcome, 1), make(outcome, 1)
		r.Submit(before)
		r.Stop()
		r.Submit(after)
		Eventually(before).Should(Receive(Succeed()))
		Expect(after).To(Receive(MatchError(schema.CodeCanceled)))
	})
})
