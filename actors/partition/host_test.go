package partition

import (
	"runtime"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// buggyTask panics, and reports what becomes of it.
type buggyTask chan error

func (buggyTask) Run(fragment.Partition) { panic("a bug") }
func (buggyTask) Brief() bool            { return true }
func (t buggyTask) Fail(err error)       { t <- err }

var _ = Describe("A host", func() {
	Context("with a backup", func() {
		var r *rig
		var a, b *rigNode
		var key schema.Row
		BeforeEach(func() {
			r = newRig("a", "b")
			b, a = r.start("b", ""), r.start("a", "")
			key = r.keyIn(0, 0)
			Expect(a.put(key)).To(Succeed())
		})

		It("serves only as primary, and only under its lease", func() {
			Expect(b.has(key)).Error().To(MatchError(schema.CodeMoved))
			Expect(a.has(key)).To(BeTrue())
			r.leaseOver.Store(true)
			Expect(a.has(key)).Error().To(MatchError(schema.CodeUnavailable))
		})

		It("replicates the writes of many partitions in few messages", func() {
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // a spare core would send each as it came
			r.bundles.Store(0)
			r.appends.Store(0)
			var puts []*actor.Future
			for i := range 10 * rigPartitions {
				puts = append(puts, a.send(messages.KeyRequest_PUT, r.keyIn(i%rigPartitions, i)))
			}
			for _, put := range puts {
				Expect(countOf(put)).To(BeEquivalentTo(1))
			}
			Expect(r.bundles.Load()).To(BeNumerically("<", r.appends.Load()))
		})

		It("loses one copy to a panic, and gets it back from the other", func() {
			task := make(buggyTask, 1)
			a.Submit(0, task)
			Eventually(task).Should(Receive(MatchError(schema.CodeInternal)))
			Expect(a.put(r.keyIn(1, 0))).To(Succeed())
			Eventually(a.has).WithArguments(key).Should(BeTrue())
			Expect(r.Map().Partitions[0].Epoch).To(BeEquivalentTo(3))
		})

		It("ignores replication that is for another member, or for no partition", func() {
			voiding := &messages.SnapshotChunk{Epoch: 1, Session: 99, Sequence: 99}
			b.courier.SendUserMessage(nil, &messages.Replicate{From: "a", To: "b's predecessor", Chunks: []*messages.SnapshotChunk{voiding}})
			b.courier.SendUserMessage(nil, &messages.Replicate{From: "a", To: "b", Appends: []*messages.LogAppend{{Partition: 1 << 31}}})
			r.Change(&messages.ChangePartition{Primary: "b", InSync: []string{"b"}, NewEpoch: true})
			Eventually(b.has).WithArguments(key).Should(BeTrue())
		})

		It("lets a query read the replicated tables only when its copy has come far enough", func() {
			var now replica.Position
			primary := a.find(rigPartitions)
			primary.call(func() { now = primary.keeper.End() })
			ready := make(chan error, 1)
			b.AwaitReplicated(now.Epoch+1, now.Sequence+1, func(_ *entries.Machine, err error) { ready <- err })
			b.find(rigPartitions).call(func() {})
			Expect(ready).NotTo(Receive())

			r.Change(&messages.ChangePartition{Partition: rigPartitions, Primary: "a", InSync: []string{"a", "b"}, NewEpoch: true})
			Eventually(ready).Should(Receive(BeNil()))
		})

		It("fails what it is given after it has closed", func() {
			Expect(a.close()).To(Succeed())
			task := make(buggyTask, 1)
			a.Submit(0, task)
			Expect(task).To(Receive(MatchError(schema.CodeUnavailable)))
		})
	})

	It("says that a partition is lost when its only copy has failed", func() {
		r := newRig("a")
		a, task := r.start("a", ""), make(buggyTask, 1)
		a.Submit(0, task)
		Expect(a.has(r.keyIn(0, 0))).Error().To(MatchError(schema.CodePartitionLost))
	})

	It("fails writes while its disk is full, keeps what it acknowledged, and goes on when there is room", func() {
		r, dir := newRig("a"), GinkgoT().TempDir()
		a := r.start("a", dir)
		kept, other, doubtful, refused := r.keyIn(0, 0), r.keyIn(1, 0), r.keyIn(0, 1), r.keyIn(1, 1)
		Expect(a.put(kept)).To(Succeed())
		Expect(a.put(other)).To(Succeed())
		Eventually(a.settled).Should(BeTrue())

		r.diskFull.Store(true)
		Expect(a.put(doubtful)).To(And(MatchError(schema.CodeOutcomeUnknown), MatchError(ContainSubstring("no space left"))))
		Expect(a.put(refused)).To(MatchError(schema.CodeDisk))
		Expect(a.has(other)).To(BeTrue())

		r.diskFull.Store(false)
		Eventually(a.put).WithArguments(doubtful).Should(Succeed())
		Expect(a.close()).To(Succeed())
		for partition := range uint32(rigPartitions + 1) {
			r.Change(&messages.ChangePartition{Partition: partition, Primary: "a", InSync: []string{"a"}, NewEpoch: true})
		}
		a = r.start("a", dir)
		Expect(a.has(kept)).To(BeTrue())
		Expect(a.has(doubtful)).To(BeTrue())
		Expect(a.has(refused)).To(BeFalse())
	})
})
