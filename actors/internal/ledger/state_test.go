package ledger_test

import (
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("The ledger", func() {
	var c *cluster
	partition := func() *messages.Placement { return c.Map.Partitions[0] }
	remove := func(id string) {
		Expect(c.apply(&messages.Command{Action: &messages.Command_Remove_{Remove: &messages.Command_Remove{Member: id}}})).To(Succeed())
	}

	BeforeEach(func() {
		c = found(1, 1, "a", "b", "c")
		Expect(partition().InSync).To(Equal([]string{"a", "b"}))
	})

	Describe("failover", func() {
		It("promotes an in-sync backup above the dead primary's ceiling", func() {
			Expect(c.renew("a", 500)).To(Succeed())
			c.kill("a")
			Expect(partition()).To(And(
				HaveField("Primary", "b"), HaveField("InSync", ConsistOf("b")), HaveField("Target", ConsistOf("b", "c")),
				HaveField("Epoch", uint64(2)), HaveField("VersionFloor", uint64(500))))
		})

		It("spares a member that renewed after the leader gave up on it", func() {
			late := c.expiry("a")
			Expect(c.renew("a", 1)).To(Succeed())
			Expect(c.apply(late)).To(Succeed())
			Expect(partition().Primary).To(Equal("a"))
		})

		It("serves a lost partition again from whichever in-sync copy returns", func() {
			c.kill("a", "b")
			Expect(partition().Lost()).To(BeTrue())
			Expect(c.join("b")).To(Succeed())
			Expect(partition()).To(And(HaveField("Primary", "b"), HaveField("InSync", ConsistOf("b")), HaveField("Origin", uint64(1))))
		})

		It("never promotes a copy that has fallen out of sync", func() {
			c.kill("a")
			c.kill("b")
			Expect(c.join("a")).To(Succeed())
			Expect(partition().Lost()).To(BeTrue())
		})

		It("starts a lost partition empty only when the loss is accepted", func() {
			c.kill("a", "b")
			Expect(c.drain("a")).To(MatchError(schema.CodePartitionLost))
			Expect(c.apply(&messages.Command{Action: &messages.Command_AcceptLoss_{}})).To(Succeed())
			Expect(partition()).To(And(HaveField("Primary", "c"), HaveField("Origin", uint64(2))))
			Expect(c.Map.Partitions[1].Origin).To(Equal(uint64(1)), "the replicated partition was not lost")

			Expect(c.join("a")).To(Succeed())
			Expect(partition().InSync).To(ConsistOf("c"))
		})
	})

	Describe("a primary's request", func() {
		It("applies only to the revision that it saw", func() {
			stale := partition().Revision
			c.change(&messages.ChangePartition{Revision: stale, Primary: "a", InSync: []string{"a"}})
			c.change(&messages.ChangePartition{Revision: stale, Primary: "b", InSync: []string{"a", "b"}, NewEpoch: true})
			Expect(partition()).To(And(HaveField("Primary", "a"), HaveField("InSync", ConsistOf("a")), HaveField("Revision", stale+1)))
		})

		It("hands nothing to a member that is down", func() {
			c.kill("b")
			revision := partition().Revision
			c.change(&messages.ChangePartition{Revision: revision, Primary: "b", InSync: []string{"a", "b"}, NewEpoch: true})
			Expect(partition()).To(And(HaveField("Primary", "a"), HaveField("Revision", revision+1)))
		})
	})

	Describe("a start", func() {
		It("gives a restarted primary a new epoch, and fences its old process", func() {
			old := &messages.Command{Action: &messages.Command_Renew_{Renew: &messages.Command_Renew{Member: "a", Incarnation: 1}}}
			Expect(c.joinAs(&messages.Member{Id: "a", Address: "elsewhere", Durable: true, Incarnation: 2})).To(Succeed())
			Expect(c.Map.Primary(0).Address).To(Equal("elsewhere"))
			Expect(partition().Epoch).To(Equal(uint64(2)))
			Expect(c.apply(old)).To(MatchError(schema.CodeWrongCluster))
		})

		It("waits for the founder's, whose settings are the cluster's", func() {
			Expect(found(1, 1).join("latecomer")).To(MatchError(schema.CodeUnavailable))
		})

		It("changes nothing when it is reported twice", func() {
			before := c.Map
			Expect(c.joinAs(&messages.Member{Id: "a", Address: "a", Durable: true, Incarnation: 1})).To(Succeed())
			Expect(c.Map).To(BeIdenticalTo(before))
		})

		It("is refused to a removed member, and to one of another kind", func() {
			Expect(c.drain("a")).To(Succeed())
			c.move()
			remove("a")
			Expect(c.Map.Member("a")).NotTo(BeNil(), "it still runs")
			c.kill("a")
			remove("a")
			Expect(c.join("a")).To(MatchError(ContainSubstring("was removed")))
			Expect(c.joinAs(&messages.Member{Id: "d", Address: "d", Incarnation: 1})).To(MatchError(ContainSubstring("--in-memory")))
			c.founding.Partitions = 8
			Expect(c.join("d")).To(MatchError(ContainSubstring("has 1 partitions, not 8")))
		})
	})

	It("refuses to drain the last member", func() {
		c.kill("b", "c")
		Expect(c.drain("a")).To(MatchError(ContainSubstring("no other node")))
	})

	It("applies a retried edit once, raises the backups for it, and keeps it in a snapshot", func() {
		table := &schema.Table{ID: 1, Schema: schema.PublicSchema, Name: "t", Backups: 2}
		table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "id", Type: schema.Type{Kind: schema.BigInt}})}
		edit := func(id uint64) error {
			command := &messages.Command_EditCatalog{Id: id, Edit: (&schema.Edit{Tables: []*schema.Table{table}}).Encode()}
			return c.apply(&messages.Command{Action: &messages.Command_EditCatalog_{EditCatalog: command}})
		}
		Expect(edit(7)).To(Succeed())
		Expect(edit(7)).To(Succeed())
		Expect(edit(8)).To(MatchError(schema.CodeSchemaChanged))
		Expect(partition().Target).To(HaveLen(3))

		encoded, err := c.Encode()
		Expect(err).NotTo(HaveOccurred())
		restored, err := ledger.Decode(encoded)
		Expect(err).NotTo(HaveOccurred())
		Expect(proto.Equal(restored.Ledger, c.Ledger)).To(BeTrue())
		Expect(restored.Catalog.Version).To(Equal(uint64(1)))
		Expect(restored.Catalog.Table(1).Name).To(Equal("t"))
	})
})

// A member is written as its letter, in capitals if it votes, and then ! if it is down,
// . if it is stopping, or > if it is leaving.
var _ = DescribeTable("WantedVoters",
	func(members []string, wanted ...string) {
		cluster := &messages.ClusterMap{}
		for _, text := range members {
			member := &messages.Member{Id: text[:1], Voter: text[0] < 'a'}
			member.Intent = messages.Member_Intent(max(0, slices.Index([]string{"", ".", ">"}, text[1:])))
			if text[1:] == "!" {
				member.State = messages.Member_DOWN
			}
			cluster.Members = append(cluster.Members, member)
		}
		Expect(ledger.WantedVoters(cluster, "B")).To(Equal(wanted))
	},
	Entry("two members have one voter", []string{"A", "b"}, "A"),
	Entry("three all vote", []string{"A", "b", "c"}, "A", "b", "c"),
	Entry("a fourth does not", []string{"A", "B", "C", "d"}, "A", "B", "C"),
	Entry("no more than five do", []string{"A", "B", "C", "d", "e", "f", "g"}, "A", "B", "C", "d", "e"),
	Entry("a dead member gets no vote", []string{"A", "b!", "c"}, "A"),
	Entry("a dead voter keeps its vote", []string{"A!", "B", "C"}, "A", "B", "C"),
	Entry("unless another can take it", []string{"A!", "B", "C", "d"}, "B", "C", "d"),
	Entry("the leader keeps the last vote", []string{"A", "B", "C>"}, "B"),
	Entry("a stopping voter keeps its vote", []string{"A.", "B", "C"}, "A", "B", "C"),
	Entry("unless the rest would be no majority", []string{"A!", "B.", "C"}, "C"),
	Entry("the only voter hands its vote on", []string{"A.", "b"}, "b"),
	Entry("nothing changes when all stop", []string{"A.", "B.", "C."}, "A", "B", "C"),
)
