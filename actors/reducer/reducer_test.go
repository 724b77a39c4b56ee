package reducer_test

import (
	"context"
	"io"
	"sync/atomic"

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

// node records what a reducer asks of its node, which has room for two windows of rows.
type node struct {
	credited map[string]uint64
	unread   atomic.Int64
}

func (n *node) Send(address string, message any) {
	n.credited[address] += message.(*messages.RowsCredit).Bytes
}

func (n *node) CountUnread(bytes int) error {
	if n.unread.Add(int64(bytes)) > 2*fragment.CreditWindow {
		return schema.CodeOutOfMemory
	}
	return nil
}

var _ = Describe("A reducer", func() {
	var (
		r    *reducer.Reducer
		home *node
		tell func(message any)
		ctx  context.Context
		fail context.CancelCauseFunc
	)
	BeforeEach(func() {
		system := actor.NewActorSystem()
		home = &node{credited: map[string]uint64{}}
		ctx, fail = context.WithCancelCause(context.Background())
		r = reducer.Spawn(reducer.Config{System: system, Stages: 2, Node: home, Failed: fail})
		tell = func(message any) { system.Root.Send(r.PID(), message) }
		r.Expect(0, 2)
		DeferCleanup(r.Stop)
	})

	It("fails when its node has no room for more unread rows, and gives their room back", func() {
		for range 3 {
			tell(&messages.GatheredRows{Batch: make([]byte, fragment.CreditWindow)})
		}
		Eventually(ctx.Done()).Should(BeClosed())
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeOutOfMemory))
		r.Stop()
		Expect(home.unread.Load()).To(BeZero())
	})

	It("ends a stage only when every node is done", func() {
		tell(&messages.StageDone{ScannedRows: 3})
		tell(&messages.GatheredRows{Batch: []byte("rows")})
		Expect(r.Next(ctx, 0)).To(BeEquivalentTo("rows"))
		Expect(r.IsDone(0)).To(BeFalse())

		tell(&messages.StageDone{ScannedRows: 4})
		Expect(r.Next(ctx, 0)).Error().To(MatchError(io.EOF))
		scanned, _ := r.Figures()
		Expect(scanned).To(BeEquivalentTo(7))
	})

	It("gives credit for what was consumed, to the node that sent it", func() {
		large := make([]byte, fragment.CreditWindow)
		tell(&messages.GatheredRows{Batch: large, Source: "a"})
		tell(&messages.GatheredRows{Batch: large, Source: "b"})
		Expect(r.Next(ctx, 0)).To(HaveLen(len(large)))
		Expect(home.credited).To(Equal(map[string]uint64{"a": fragment.CreditWindow}))
	})

	It("fails every stage when one node fails, so that part of an answer never passes for the whole", func() {
		r.Expect(1, 1)
		tell(&messages.StageDone{Error: messages.FromError(schema.CodeDivisionByZero)})
		tell(&messages.StageDone{})
		Expect(r.Next(ctx, 1)).Error().To(MatchError(schema.CodeDivisionByZero))
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeDivisionByZero))
	})

	It("refuses news of a stage that the plan lacks", func() {
		tell(&messages.GatheredRows{Stage: 9})
		Expect(r.Next(ctx, 0)).Error().To(MatchError(schema.CodeProtocol))
	})

	It("stops waiting when the context ends", func() {
		go fail(schema.CodeTimeout)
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
