package entries_test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// elsewhere is a partition that the rig stands for, but does not run.
const elsewhere = 7

// tx plays a transaction's driver. Those begun earlier are the elder.
type tx struct {
	*rig
	name  *messages.Transaction
	at    schema.Version
	steps uint32
}

func (r *rig) begin() *tx {
	r.sequence++
	name := &messages.Transaction{Origin: 2, Sequence: r.sequence, Born: r.sequence}
	return &tx{rig: r, name: name, at: r.clock.Pin(clock.Owner{Origin: name.Origin, Sequence: name.Sequence})}
}

func (t *tx) step(goal messages.Step_Goal, requests ...*messages.KeyRequest) *answer[*messages.StepReply] {
	t.steps++
	step := &messages.Step{
		Transaction: t.name, Number: t.steps, Statement: t.steps, Goal: goal, At: uint64(t.at),
		Requests: requests, Decider: elsewhere, Holding: t.steps > 1,
	}
	a := &answer[*messages.StepReply]{}
	t.Handle(a, step)
	return a
}

// write puts a row in a step that must not wait.
func (t *tx) write(goal messages.Step_Goal, written row) error {
	GinkgoHelper()
	reply := t.step(goal, t.request(messages.KeyRequest_PUT, written)).reply
	Expect(reply).NotTo(BeNil(), "the step is waiting")
	return reply.Error.Err()
}

func (t *tx) lock(key int) *answer[*messages.StepReply] {
	return t.step(messages.Step_LOCK, t.request(messages.KeyRequest_GET, row{key}))
}

func (t *tx) finish(version schema.Version) {
	t.Handle(nil, &messages.Finish{Transaction: t.name, Version: uint64(version), Decider: elsewhere})
}

// searchAbove notes a search for the rows whose second column exceeds a bound, and reports whether it could begin.
func (t *tx) searchAbove(bound int64) (begun *bool) {
	begun = new(bool)
	snapshot := &messages.Snapshot{Transaction: t.name, At: uint64(t.at), Tracked: true}
	t.Read(snapshot, []schema.TableID{t.table().ID}, func(reader *entries.Reader, err error) {
		Expect(err).NotTo(HaveOccurred())
		reader.NoteScan(t.table(), func(row schema.Row) bool { return row[1].Int() > bound })
		reader.Close()
		*begun = true
	})
	return begun
}

var _ = Describe("A transaction at a partition", func() {
	var r *rig
	var elder, younger *tx
	BeforeEach(func() {
		r = newRig(`CREATE TABLE t (k INT PRIMARY KEY, n INT)`)
		Expect(r.put(row{1, 10}, row{2, 20})).To(Succeed())
		elder, younger = r.begin(), r.begin()
	})

	It("reads its snapshot and its own writes, which nobody else sees", func() {
		Expect(r.put(row{2, 21})).To(Succeed())
		Expect(elder.write(messages.Step_STAGE, row{1, 11})).To(Succeed())
		reply := elder.step(messages.Step_STAGE, r.request(messages.KeyRequest_GET, row{1}, row{2})).reply
		Expect(r.unpack(reply.Replies[0].Rows)).To(Equal([]row{{1, 11}, {2, 20}}))
		Expect(r.get(1)).To(Equal([]row{{1, 10}}))
	})

	DescribeTable("commits only if what it searched for is unchanged", func(meanwhile row, matcher OmegaMatcher) {
		elder.searchAbove(15)
		Expect(r.put(meanwhile)).To(Succeed())
		Expect(elder.write(messages.Step_DECIDE, row{9, 0})).To(matcher)
	},
		Entry("a phantom", row{3, 30}, MatchError(schema.CodeConflict)),
		Entry("a row that left the result", row{2, 0}, MatchError(schema.CodeConflict)),
		Entry("a row that never matched", row{1, 11}, Succeed()),
	)

	It("is refused after a failover, which has lost its reads", func() {
		elder.searchAbove(15)
		r.failOver()
		Expect(elder.write(messages.Step_DECIDE, row{9, 0})).To(MatchError(schema.CodeConflict))
	})

	Describe("once prepared", func() {
		BeforeEach(func() {
			younger.searchAbove(15)
			Expect(younger.write(messages.Step_PREPARE, row{1, 11})).To(Succeed())
		})

		It("holds up those who read what it wrote or write what it read, and nobody else", func() {
			get, put := r.send(r.request(messages.KeyRequest_GET, row{1})), r.send(r.request(messages.KeyRequest_PUT, row{3, 30}))
			Expect([]*messages.KeyReply{get.reply, put.reply}).To(HaveEach(BeNil()))
			Expect(r.get(2)).To(HaveLen(1))
			Expect(r.put(row{4, 4})).To(Succeed())
			younger.finish(r.clock.Next())
			Expect(r.unpack(get.reply.Rows)).To(Equal([]row{{1, 11}}))
			Expect(put.reply.Error).To(BeNil())
		})

		It("holds up only the snapshots that it may commit into", func() {
			Expect(*elder.searchAbove(0)).To(BeTrue())
			later := r.begin().searchAbove(0)
			Expect(*later).To(BeFalse())
			younger.finish(0)
			Expect(*later).To(BeTrue())
		})

		It("lets no glance miss its commit, which a faster clock may have stamped and acknowledged already", func() {
			allows := func(at schema.Version) bool {
				_, _, ok := r.Glance(at, []schema.TableID{r.table().ID})
				return ok
			}
			at := r.clock.HoldNow()
			Expect(allows(at)).To(BeFalse())
			younger.finish(at + 1000)
			Expect(allows(at)).To(BeFalse())
			Expect(allows(r.clock.HoldNow())).To(BeTrue())
		})

		It("is waited for by an elder that prepares, and fails a younger one unless it is over", func() {
			waiting := elder.step(messages.Step_PREPARE, r.request(messages.KeyRequest_PUT, row{1, 12}))
			Expect(waiting.reply).To(BeNil())
			rival := r.begin()
			asking := rival.step(messages.Step_PREPARE, r.request(messages.KeyRequest_PUT, row{1, 13}))
			Expect(r.sent).To(ContainElement(And(BeAssignableToTypeOf(&messages.Inquire{}), HaveField("Rival", rival.name))))
			r.Handle(nil, &messages.Undecided{Transaction: younger.name, Rival: rival.name})
			Expect(asking.reply.Error.Err()).To(MatchError(schema.CodeConflict))
			younger.finish(0)
			Expect(waiting.reply.Error).To(BeNil())
		})

		It("does not fail one that began after its decision", func() {
			decided := r.clock.Next()
			waiting := r.begin().step(messages.Step_PREPARE, r.request(messages.KeyRequest_PUT, row{1, 12}))
			Expect(waiting.reply).To(BeNil())
			younger.finish(decided)
			Expect(waiting.reply.Error).To(BeNil())
		})

		It("outlives failovers, and asks its decider when its driver falls silent", func() {
			r.failOver()
			r.failOver()
			get := r.send(r.request(messages.KeyRequest_GET, row{1}))
			r.tick(4 * time.Second)
			Expect(r.sent).To(ContainElement(And(BeAssignableToTypeOf(&messages.Inquire{}), HaveField("Partition", BeEquivalentTo(elsewhere)))))
			younger.finish(r.clock.Next())
			Expect(r.unpack(get.reply.Rows)).To(Equal([]row{{1, 11}}))
		})

		It("delays a change of its table", func() {
			r.define(`ALTER TABLE t ADD COLUMN extra INT`)
			Expect(r.SchemaVersion()).To(BeNumerically("<", r.catalog.Version))
			younger.finish(r.clock.Next())
			Expect(r.get(1)).To(Equal([]row{{1, 11, nil}}))
		})
	})

	It("may still commit after its decider was asked for a rival", func() {
		r.Handle(nil, &messages.Inquire{Transaction: elder.name, Participant: elsewhere, Rival: younger.name})
		Expect(r.sent).To(ConsistOf(BeAssignableToTypeOf(&messages.Undecided{})))
		Expect(elder.write(messages.Step_DECIDE, row{1, 11})).To(Succeed())
	})

	It("cannot commit once a participant has asked its decider", func() {
		r.Handle(nil, &messages.Inquire{Transaction: elder.name, Participant: elsewhere})
		r.failOver()
		elder.at = 0
		Expect(elder.write(messages.Step_DECIDE, row{1, 11})).To(MatchError(schema.CodeConflict))
	})

	It("repeats a commit that a participant has yet to learn, even after its client has moved on", func() {
		decide := &messages.Step{Transaction: elder.name, Number: 1, Goal: messages.Step_DECIDE, Prepared: []uint32{elsewhere}}
		first, again := &answer[*messages.StepReply]{}, &answer[*messages.StepReply]{}
		r.Handle(first, decide)
		younger.name.SettledBelow = younger.name.Sequence
		Expect(younger.write(messages.Step_DECIDE, row{2, 21})).To(Succeed())
		r.failOver()
		r.Handle(again, decide)
		Expect(again.reply.Version).To(And(Not(BeZero()), Equal(first.reply.Version)))
	})

	Describe("that holds a lock", func() {
		BeforeEach(func() { Expect(younger.lock(1).reply.Locked).To(BeTrue()) })

		It("lets gets pass, and makes puts wait until its driver is silent too long", func() {
			put := r.send(r.request(messages.KeyRequest_PUT, row{1, 12}))
			r.tick(time.Second)
			Expect(r.get(1)).To(Equal([]row{{1, 10}}))
			r.tick(3 * time.Second)
			Expect(put.reply).NotTo(BeNil())
			r.tick(10 * time.Second)
			Expect(r.Unsettled()).To(BeZero())
		})

		It("is waited for by an elder that holds nothing", func() {
			Expect(elder.lock(1).reply).To(BeNil())
		})

		It("loses it to an elder with which it would deadlock", func() {
			Expect(elder.lock(2).reply.Locked).To(BeTrue())
			waiting := younger.lock(2)
			Expect(elder.lock(1).reply.Locked).To(BeTrue())
			Expect(elder.write(messages.Step_DECIDE, row{1, 11})).To(Succeed())
			Expect(waiting.reply).NotTo(BeNil())
		})
	})
})

var _ = Describe("Building a unique index", func() {
	It("fails on a duplicate that a prepared transaction brings while it runs", func() {
		r := newRig(`CREATE TABLE t (k INT, g INT, u INT, PRIMARY KEY (k, g)) WITH "affinity_key=g"`)
		Expect(r.put(row{1, 0, 1}, row{2, 0, 2})).To(Succeed())
		r.define(`CREATE UNIQUE INDEX one_u ON t (g, u)`)
		t := r.begin()
		Expect(t.write(messages.Step_PREPARE, row{1, 0, 2})).To(Succeed())
		applied := &answer[*messages.SchemaApplied]{}
		r.Handle(applied, &messages.AwaitSchema{Version: r.catalog.Version, Builds: true})
		Expect(r.Step()).To(BeFalse())
		t.finish(r.clock.Next())
		for r.Step() {
		}
		Expect(applied.reply.Error.Err()).To(MatchError(schema.CodeDuplicateKey))
	})
})
