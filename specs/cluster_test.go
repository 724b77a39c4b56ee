package specs_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

func primariesByMember(cluster *messages.ClusterMap) map[string]int {
	counts := map[string]int{}
	for _, partition := range cluster.Partitions[:len(cluster.Partitions)-1] {
		counts[partition.Primary]++
	}
	return counts
}

var _ = Describe("A cluster", func() {
	patience := SpecTimeout(2 * time.Minute)
	small := node.Config{Partitions: 12}
	fragile := node.Config{Partitions: 12, FailureTimeout: harness.SteadyFailure}

	It("forms once from nodes that expect each other, whichever starts first", func() {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: small, Adjust: func(_ int, config *node.Config) {
			config.Join[0], config.Join[2] = config.Join[2], config.Join[0]
		}})
		founded := cluster.Map()
		Expect(founded.Healthy()).To(BeTrue())
		Expect(primariesByMember(founded)).To(And(HaveLen(3), HaveEach(4)))
		for _, n := range cluster.Nodes() {
			Expect(n.Status().Map.ClusterId).To(Equal(founded.ClusterId))
		}
	})

	It("gives joining nodes their share while it works", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Config: small})
		finish := fillSquares(ctx, cluster.Client()).keepBusy(ctx)
		for range 3 {
			cluster.Add()
		}
		cluster.AwaitHealthy()
		finish()
		Eventually(cluster.Map).Should(WithTransform(primariesByMember, And(HaveLen(4), HaveEach(3))))
	}, patience)

	DescribeTable("fails no request in a rolling restart",
		func(ctx SpecContext, options harness.Options) {
			cluster := harness.Start(options)
			finish := fillSquares(ctx, cluster.Client()).keepBusy(ctx)
			for _, n := range cluster.Nodes() {
				n.Stop()
				n.Start()
			}
			cluster.AwaitHealthy()
			finish()
			Eventually(cluster.Map).Should(HaveField("Members", HaveLen(options.Nodes)))
		},
		Entry("of three durable nodes", harness.Options{Nodes: 3, Durable: true, Config: small}, patience),
		Entry("of two durable nodes", harness.Options{Nodes: 2, Durable: true, Config: small}, patience),
		Entry("of nodes in memory, even without backups", harness.Options{Nodes: 3, Config: node.Config{Partitions: 12, Backups: node.NoBackups}}, patience),
	)

	It("takes a restarted in-memory node for a new member", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: fragile})
		cache := fillSquares(ctx, cluster.Client())
		for _, n := range cluster.Nodes()[:2] {
			predecessor := n.Embedded().Member()
			n.Kill()
			n.Start()
			Eventually(cluster.Map).Should(HaveField("Members", And(HaveLen(3), HaveEach(HaveField("Voter", true)), Not(ContainElement(HaveField("Id", predecessor))))))
			cluster.AwaitHealthy()
			cache.expectWhole(ctx)
		}
	}, patience)

	It("knows durable nodes again at new addresses", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Durable: true, Config: small})
		fillSquares(ctx, cluster.Client())
		member := cluster.Node(0).Embedded().Member()
		for _, n := range cluster.Nodes() {
			n.Kill()
			n.Move()
		}
		cluster.StartAll()
		Expect(cluster.Map().Members).To(HaveLen(3))
		Expect(cluster.Map().Member(member).Address).To(Equal(cluster.Node(0).Address()))
		openSquares(ctx, cluster.Client()).expectWhole(ctx)
	}, patience)

	It("names a lost partition until its node returns", func(ctx SpecContext) {
		config := fragile
		config.Backups = node.NoBackups
		cluster := harness.Start(harness.Options{Nodes: 3, Durable: true, Config: config})
		cache := fillSquares(ctx, cluster.Client())
		cluster.Node(2).Kill()
		Expect(cache.count(ctx)).Error().To(MatchError(schema.CodePartitionLost))

		cluster.Node(2).Start()
		cluster.AwaitHealthy()
		cache.expectWhole(ctx)
	}, patience)

	It("serves a client that reaches only one of its nodes", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Config: fragile, Proxied: true})
		cluster.Node(1).RefuseClients()
		cluster.Node(2).RefuseClients()
		cache := fillSquares(ctx, harness.Connect(cluster.Node(0).Address()))
		cache.expectWhole(ctx)

		cluster.Node(1).Kill()
		cache.expectWhole(ctx)
	}, patience)

	It("refuses a node whose settings or data are another cluster's", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Durable: true, Config: small})
		config := node.Config{Listen: "127.0.0.1:0", DataDir: GinkgoT().TempDir(), Join: cluster.Addresses(), Partitions: 5}
		Expect(node.Start(ctx, config)).Error().To(MatchError(ContainSubstring("has 12 partitions, not 5")))

		impostor := node.Config{Listen: "127.0.0.1:0", InMemory: true, Advertise: cluster.Node(0).Address()}
		Expect(node.Start(ctx, impostor)).Error().To(MatchError(ContainSubstring("leads to another node")))

		config.Join = nil
		own, err := node.Start(ctx, config)
		Expect(err).NotTo(HaveOccurred())
		Expect(node.Start(ctx, config)).Error().To(MatchError(ContainSubstring(config.DataDir)), "the folder should be locked")
		Expect(own.Stop(ctx)).To(Succeed())

		config.Join = cluster.Addresses()
		Expect(node.Start(ctx, config)).Error().To(MatchError(schema.CodeWrongCluster))
	}, patience)

	It("is not harmed by garbage on its port", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Config: small})
		cache := fillSquares(ctx, cluster.Client())
		for _, garbage := range []string{"GET / HTTP/1.1\r\n\r\n", "TROUPE\r\n\xff\xff\xff\xff", strings.Repeat("\x00", 1<<16)} {
			socket, err := net.Dial("tcp", cluster.Node(0).Address())
			Expect(err).NotTo(HaveOccurred())
			_, _ = fmt.Fprint(socket, garbage)
			Expect(socket.Read(make([]byte, 1))).Error().To(HaveOccurred(), "the node should hang up")
			Expect(socket.Close()).To(Succeed())
		}
		cache.expectWhole(ctx)
	}, patience)

	It("lets a bulk transaction follow another at once without a conflict", func(ctx SpecContext) {
		grid := harness.Start(harness.Options{Nodes: 3, Durable: true, Config: small}).Client()
		cache := openSquares(ctx, grid)
		for range 30 {
			tx := beginTx(ctx, grid, client.Bulk())
			for key := range int64(20) {
				Expect(cache.In(tx).Put(ctx, key, key*key)).To(Succeed())
			}
			Expect(tx.Commit(ctx)).To(Succeed())
		}
	}, patience)
})

var _ = It("A client gives up on a dead cluster when it was told to", func(ctx SpecContext) {
	cluster := harness.Start(harness.Options{})
	grid, err := client.Connect(ctx, cluster.Addresses()[0], client.RetryFor(time.Millisecond))
	Expect(err).NotTo(HaveOccurred())
	defer grid.Close()
	cluster.KillAll()
	// By default it would still be retrying when this ends.
	sooner, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	Expect(client.OpenCache[int, int](sooner, grid, "late")).Error().To(Or(MatchError(client.ErrUnavailable), MatchError(client.ErrNodeLost)))
	Expect(sooner.Err()).NotTo(HaveOccurred())
})
