package replica_test

import (
	"errors"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
)

// patience is more ticks than a primary waits for a backup.
const patience = 35

var _ = Describe("The copies of a partition", func() {
	var g *group
	var a, b, c, d *member
	BeforeEach(func() {
		g, a, b, c, d = newGroup("a", "b", "c")
		a.write("old")
		a.confirmed = nil
	})

	Describe("a write", func() {
		It("shares one entry with all that came in the same turn", func() {
			before := b.entries
			a.write("x", "y", "z")
			Expect(b.entries - before).To(Equal(1))
			Expect(b.records).To(Equal([]string{"old", "x", "y", "z"}))
			Expect(a.confirmed).To(Equal([]string{"x", "y", "z"}))
		})

		It("is confirmed only when it is on every copy's disk, and so is a read after it", func() {
			for _, slow := range []*member{a, b, c} {
				a.confirmed, slow.slowDisk = nil, true
				a.write("write")
				a.Reply(replica.Reply{Message: "read"})
				g.pass(5)
				Expect(a.confirmed).To(BeEmpty())

				slow.slowDisk = false
				g.settle()
				Expect(a.confirmed).To(Equal([]string{"write", "read"}))
			}
		})

		It("does not wait for the one before it", func() {
			b.slowDisk = true
			a.write("x")
			a.write("y")
			Expect(b.records).To(Equal(a.records))
		})

		It("is sent again if it was lost", func() {
			b.cutOff = true
			a.write("x")
			b.cutOff = false
			g.pass(4)
			Expect(a.confirmed).To(Equal([]string{"x"}))
			Expect(b.snapshots).To(BeZero())
		})
	})

	Describe("a backup that stops answering", func() {
		It("holds writes up until placement has dropped it, and later comes back", func() {
			b.cutOff, g.holdProposals = true, true
			a.write("x")
			g.pass(patience)
			Expect(g.proposal.InSync).To(ConsistOf("a", "c"))
			Expect(a.confirmed).To(BeEmpty())

			g.holdProposals = false
			g.settle()
			Expect(a.confirmed).To(Equal([]string{"x"}))

			b.cutOff = false
			g.pass(4)
			Expect(g.assignment.InSync).To(ConsistOf("a", "b", "c"))
			Expect(b.records).To(Equal(a.records))
		})
	})

	Describe("a new copy", func() {
		It("joins only once its snapshot is on disk, and gets the writes made meanwhile", func() {
			d.slowDisk = true
			g.target("a", "b", "d")
			a.write("meanwhile")
			Expect(a.confirmed).To(HaveLen(1))
			Expect(g.assignment.InSync).To(ConsistOf("a", "b", "c"))

			d.slowDisk = false
			g.settle()
			Expect(g.assignment.InSync).To(ConsistOf("a", "b", "d"))
			Expect(d.records).To(Equal([]string{"old", "meanwhile"}))
			Expect(d.snapshots).To(Equal(1))
			Expect(c.records).To(BeEmpty())
		})

		It("waits its turn while the primary's node sends other snapshots", func() {
			a.busy = true
			g.target("a", "d")
			g.pass(patience)
			Expect(d.records).To(BeEmpty())
			a.busy = false
			g.pass(1)
			Expect(g.assignment.InSync).To(ConsistOf("a", "d"))
		})

		It("is waited for from the moment that it is proposed", func() {
			g.holdProposals = true
			g.target("a", "b", "c", "d")
			Expect(g.proposal.InSync).To(ContainElement("d"))
			d.cutOff = true
			a.write("x")
			g.pass(patience)
			Expect(a.confirmed).To(BeEmpty())
		})

		It("is not trusted for what it held before maps that the primary missed", func() {
			g.holdProposals, a.deaf = true, true
			g.assignment.InSync = []string{"a", "b"}
			g.target("a", "b")
			g.target("a", "b", "c")
			Expect(c.records).To(BeEmpty())

			g.holdProposals, a.deaf, c.cutOff = false, false, true
			g.settle()
			Expect(g.assignment.InSync).To(ConsistOf("a", "b"))
		})

		It("is not overwritten by a stray chunk of an older snapshot", func() {
			g.target("a", "d")
			d.ReceiveChunk("a", &messages.SnapshotChunk{Epoch: 1, Session: 99, Sequence: 1})
			Expect(d.records).To(Equal(a.records))
		})
	})

	Describe("a hand-over", func() {
		It("stops serving, confirms all that was taken, and only then moves the lead", func() {
			b.slowDisk = true
			a.write("x")
			g.target("b", "a", "c")
			Expect(a.Serving()).To(BeFalse())
			Expect(g.assignment.Primary).To(Equal("a"))

			b.slowDisk = false
			g.settle()
			Expect(a.confirmed).To(Equal([]string{"x"}))
			Expect(b.Serving()).To(BeTrue())
			Expect(b.floor).To(Equal(a.Floor()))
			b.write("y")
			Expect(a.records).To(Equal([]string{"old", "x", "y"}))
			Expect(a.snapshots + c.snapshots).To(BeZero())
		})

		It("is called off if the heir goes silent", func() {
			b.cutOff = true
			a.write("x")
			g.target("b", "a", "c")
			g.pass(patience)
			Expect(a.Serving()).To(BeTrue())
			Expect(a.confirmed).To(Equal([]string{"x"}))
		})
	})

	Describe("a failover", func() {
		It("fences the old primary, and replaces what it alone wrote", func() {
			a.cutOff = true
			g.promote("b", "c")
			a.write("divergent")
			last := c.Status().Last
			c.ReceiveAppend("a", &messages.LogAppend{
				Epoch: 1, Session: 99, PreviousEpoch: last.Epoch, PreviousSequence: last.Sequence, EntryEpoch: 1, Records: []byte("\x01!"),
			})
			b.write("new")
			Expect(c.records).To(Equal([]string{"old", "new"}))

			a.cutOff = false
			g.target("b", "a")
			Expect(a.confirmed).To(BeEmpty())
			Expect(a.doubtful).To(Equal([]string{"divergent"}))
			Expect(a.records).To(Equal([]string{"old", "new"}))
		})

		DescribeTable("levels backups that had got unequally far", func(promoted, other string, want []string) {
			b.cutOff = true
			a.write("only on c")
			a.cutOff, b.cutOff = true, false
			g.promote(promoted, other)
			Expect(g.assignment.InSync).To(ConsistOf("b", "c"))
			Expect(b.records).To(Equal(want))
			Expect(c.records).To(Equal(want))
		},
			Entry("when the one ahead leads", "c", "b", []string{"old", "only on c"}),
			Entry("when the one behind leads", "b", "c", []string{"old"}),
		)
	})

	It("replace a primary whose state has failed, and rebuild it", func() {
		a.records = []string{"garbage"}
		a.Fail(errors.New("panic"))
		g.settle()
		Expect(a.records).To(Equal([]string{"old"}))
		Expect(a.Serving()).To(BeTrue())
	})

	It("never serve from an only copy that has failed", func() {
		g.promote("a")
		a.Fail(errors.New("panic"))
		g.pass(patience)
		Expect(a.Serving()).To(BeFalse())
	})

	It("fail a backup that is sent a malformed entry, and rebuild it", func() {
		last := b.Status().Last
		b.ReceiveAppend("a", &messages.LogAppend{
			Epoch: 1, Session: 99, PreviousEpoch: last.Epoch, PreviousSequence: last.Sequence, EntryEpoch: 1, Records: []byte{200},
		})
		Expect(b.Status().Fault).To(HaveOccurred())
		g.promote("a", "b")
		Expect(b.Status().Fault).NotTo(HaveOccurred())
		Expect(b.records).To(Equal(a.records))
	})

	It("start empty after an operator has accepted their loss", func() {
		g.assignment.Origin = g.assignment.Epoch + 1
		g.promote("c")
		Expect(c.Serving()).To(BeTrue())
		Expect(c.records).To(BeEmpty())
	})
})
