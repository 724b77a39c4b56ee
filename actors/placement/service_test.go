package placement_test

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// member is a node with placement and no data.
type member struct {
	*placement.Service
	address string
	clock   *clock.Clock
	crash   func()
}

func open(dir string, expect int, seeds ...string) (*member, error) {
	logger := slog.New(slog.NewTextHandler(GinkgoWriter, nil))
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(slog.DiscardHandler) }))
	identity, err := placement.LoadIdentity(dir)
	if err != nil {
		return nil, err
	}
	server, err := transport.Listen(transport.ServerConfig{Listen: "127.0.0.1:0", System: system, Logger: logger})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(server.Close)
	m := &member{address: server.Address(), clock: clock.New(time.Now)}
	m.Service = placement.New(placement.Config{
		System: system, Network: server, Clock: m.clock, Logger: logger, Identity: identity,
		Settings: placement.Settings{Seeds: seeds, Expect: expect, Partitions: 6, Backups: 1, FailureTimeout: time.Second},
	})
	if err := m.Open(); err != nil {
		return nil, err
	}
	server.Serve(m, nil)
	m.crash = sync.OnceFunc(func() {
		server.Close()
		Expect(m.Close()).To(Succeed())
	})
	DeferCleanup(m.crash)
	return m, nil
}

// startAll starts a member in each folder, at a new address, with the first as the others' seed.
func startAll(ctx context.Context, dirs ...string) (members []*member) {
	GinkgoHelper()
	joined := make(chan error, len(dirs))
	var seeds []string
	for _, dir := range dirs {
		m, err := open(dir, len(dirs), seeds...)
		Expect(err).NotTo(HaveOccurred())
		members = append(members, m)
		seeds = []string{members[0].address}
		go func() { joined <- m.Join(ctx) }()
	}
	for range dirs {
		Expect(<-joined).To(Succeed())
	}
	return members
}

func (m *member) leased() bool {
	_, ok := m.Lease()
	return ok
}

func createTable(catalog *schema.Catalog, name string) *schema.Edit {
	table := &schema.Table{ID: catalog.LastID + 1, Schema: schema.PublicSchema, Name: name}
	table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "id", Type: schema.Type{Kind: schema.BigInt}})}
	return &schema.Edit{Base: catalog.Version, Tables: []*schema.Table{table}}
}

func allVote(cluster *messages.ClusterMap) bool {
	return cluster.Members[0].Voter && cluster.Members[1].Voter && cluster.Members[2].Voter
}

var _ = Describe("Placement", func() {
	patience := SpecTimeout(time.Minute)

	It("shows an edit on every member by the time it returns", func(ctx SpecContext) {
		members := startAll(ctx, "", "", "")
		stale := createTable(members[1].Catalog(), "late")
		Expect(members[2].EditCatalog(ctx, createTable(members[2].Catalog(), "t"))).To(Succeed())
		for _, m := range members {
			Expect(m.Catalog().TableNamed(schema.PublicSchema, "t")).NotTo(BeNil())
		}
		Expect(members[1].EditCatalog(ctx, stale)).To(MatchError(schema.CodeSchemaChanged))
	}, patience)

	It("fails over a dead leader, and grants a minority no lease", func(ctx SpecContext) {
		members := startAll(ctx, "", "", "")
		Eventually(members[1].Map).Should(Satisfy(allVote))
		Eventually(members[2].Map).Should(Satisfy(allVote))
		served := members[0].clock.Now()
		members[0].crash()

		Eventually(func() bool { return members[1].Map().Member(members[0].Self()).IsUp() }).Should(BeFalse())
		Expect(members[1].Map().Partitions).To(HaveEach(HaveField("Primary", BeElementOf(members[1].Self(), members[2].Self()))))
		Expect(members[1].Map().Partitions[0].VersionFloor).To(BeNumerically(">", served))
		Eventually(members[1].leased).Should(BeTrue())

		members[2].crash()
		Eventually(members[1].leased).Should(BeFalse())
	}, patience)

	It("raises the ceiling for a clock that has jumped", func(ctx SpecContext) {
		m := startAll(ctx, "")[0]
		jump := m.clock.Now() + schema.Version(time.Hour)
		m.clock.Observe(jump)
		m.ExtendLease()
		Eventually(func() schema.Version {
			ceiling, _ := m.Lease()
			return ceiling
		}).Should(BeNumerically(">", jump))
	}, patience)

	It("resumes when every member has a new address, with clocks above their old ceilings", func(ctx SpecContext) {
		dirs := []string{GinkgoT().TempDir(), GinkgoT().TempDir(), GinkgoT().TempDir()}
		before := startAll(ctx, dirs...)
		Expect(before[0].EditCatalog(ctx, createTable(before[0].Catalog(), "t"))).To(Succeed())
		Eventually(before[0].leased).Should(BeTrue())
		ceiling, _ := before[0].Lease()
		for _, m := range before {
			m.crash()
		}

		after := startAll(ctx, dirs[2], dirs[1], dirs[0])
		Expect(after[2].Self()).To(Equal(before[0].Self()))
		Expect(after[2].clock.Now()).To(BeNumerically(">=", ceiling))
		Expect(after[0].Sync(ctx)).To(Succeed())
		Expect(after[0].Map().Member(before[0].Self()).Address).To(Equal(after[2].address))
		Expect(after[0].Catalog().Tables()).To(HaveLen(1))
	}, patience)

	DescribeTable("refuses a damaged data folder, naming the file",
		func(ctx SpecContext, name string, damage func(string) error) {
			dir := GinkgoT().TempDir()
			startAll(ctx, dir)[0].crash()
			Expect(damage(filepath.Join(dir, name))).To(Succeed())
			Expect(open(dir, 0)).Error().To(And(MatchError(schema.CodeCorrupt), MatchError(ContainSubstring(name))))
		},
		Entry("without its votes", "raft/raft.db", os.Remove),
		Entry("with a torn Raft file", "raft/raft.db", func(path string) error { return os.Truncate(path, 100) }),
		Entry("without its identity", "identity.json", os.Remove),
		Entry("with a torn identity", "identity.json", func(path string) error { return os.Truncate(path, 10) }),
	)

	It("refuses a Raft file of another format", func(ctx SpecContext) {
		dir := GinkgoT().TempDir()
		startAll(ctx, dir)[0].crash()
		file, err := raftboltdb.NewBoltStore(filepath.Join(dir, "raft", "raft.db"))
		Expect(err).NotTo(HaveOccurred())
		Expect(file.GetUint64([]byte("TroupeFormat"))).To(BeEquivalentTo(1))
		Expect(file.SetUint64([]byte("TroupeFormat"), 2)).To(Succeed())
		Expect(file.Close()).To(Succeed())
		Expect(open(dir, 0)).Error().To(And(MatchError(schema.CodeUnsupported), MatchError(ContainSubstring("raft.db has format 2"))))
	}, patience)

	It("finds a partition's actor from the map", func() {
		local := actor.NewPID("here", "activated")
		lookup := &placement.Lookup{
			Self: "a", Activate: func(int) *actor.PID { return local }, Name: func(int) string { return "named" },
			Map: func() *messages.ClusterMap {
				return &messages.ClusterMap{
					Members:    []*messages.Member{{Id: "a", Address: "here"}, {Id: "b", Address: "there"}},
					Partitions: []*messages.Placement{{Primary: "a"}, {Primary: "b"}, {}},
				}
			},
		}
		get := func(id string) *actor.PID { return lookup.Get(cluster.NewClusterIdentity(id, placement.PartitionKind)) }
		Expect(get("0")).To(BeIdenticalTo(local))
		Expect(get("1")).To(And(HaveField("Address", "there"), HaveField("Id", "named")))
		Expect([]*actor.PID{get("2"), get("3"), get("-1"), get("x")}).To(HaveEach(BeNil()))
	})
})
