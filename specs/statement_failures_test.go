package specs_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("A statement that loses a node", func() {
	It("starts again if its client has seen no row, and otherwise fails by name", func() {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 7, FailureTimeout: harness.SteadyFailure}})
		w := dialWire(cluster.Node(0).Address())
		layPebbles(w)
		reading := w.start(&messages.QueryRequest{Text: endlessResult})
		reading.page()
		orphan := dialWire(cluster.Node(2).Address()).start(&messages.QueryRequest{Text: endlessResult})
		orphan.page()

		cluster.Node(2).Kill()
		Expect(w.rows("SELECT COUNT(*), SUM(id) FROM pebble")).To(Equal([]string{"(10000, 49995000)"}))
		Expect(reading.more().all()).Error().To(MatchError(schema.CodeNodeLost))
		expectNothingHeld(w)
	})

	It("fails on both sides when a silent network parts them", Label("norace"), func() {
		cluster := harness.Start(harness.Options{Nodes: 3, Proxied: true, Config: node.Config{Partitions: 7, FailureTimeout: harness.SteadyFailure}})
		w, cutOff := dialWire(cluster.Node(0).Address()), dialWire(cluster.Node(2).Address())
		layPebbles(w)
		inMajority, inMinority := w.start(&messages.QueryRequest{Text: endlessResult}), cutOff.start(&messages.QueryRequest{Text: endlessResult})
		inMajority.page()
		inMinority.page()

		cluster.Node(2).Isolate()
		Eventually(w.rows).WithArguments("SELECT state FROM SYS.NODES").Should(ContainElement("('DOWN')"))
		expectNothingHeld(w)
		Expect(inMajority.more().all()).Error().To(MatchError(schema.CodeNodeLost))
		Eventually(func() error { return inMinority.more().page().Error.Err() }).WithPolling(time.Second).Should(MatchError(schema.CodeNodeLost))
	})
})

var _ = Describe("A node with time-outs of its own", func() {
	It("ends a statement that names none", func() {
		w := dialWire(harness.Start(harness.Options{Config: node.Config{Partitions: 1, QueryTimeout: 50 * time.Millisecond}}).Addresses()[0])
		Expect(w.rows(endlessNumbers + " WHERE n < 0")).Error().To(MatchError(schema.CodeTimeout))
	})

	It("closes a result that nobody reads", func() {
		w := dialWire(harness.Start(harness.Options{Config: node.Config{Partitions: 1, CursorTimeout: 50 * time.Millisecond}}).Addresses()[0])
		abandoned := w.start(&messages.QueryRequest{Text: endlessNumbers})
		Expect(abandoned.page().Last).To(BeFalse())
		expectNothingHeld(w)
		Expect(abandoned.more().page().Error.Err()).To(MatchError(schema.CodeUnknownCursor))
	})
})
