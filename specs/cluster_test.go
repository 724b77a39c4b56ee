package specs_test

import (
	"context"
	"fmt"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// squares is a cache in which each key maps to its square, so that any entry can be checked.
type squares struct {
	*client.Cache[int64, int64]
	grid *client.Grid
}

const squareCount = 200

func openSquares(ctx context.Context, grid *client.Grid) squares {
	GinkgoHelper()
	cache, err := client.OpenCache[int64, int64](ctx, grid, "squares")
	Expect(err).NotTo(HaveOccurred())
	return squares{cache, grid}
}

func fillSquares(ctx context.Context, grid *client.Grid) squares {
	GinkgoHelper()
	s := openSquares(ctx, grid)
	for key := range int64(squareCount) {
		Expect(s.Put(ctx, key, key*key)).To(Succeed())
	}
	return s
}

// count is the number of right entries, by SQL.
func (s squares) count(ctx context.Context) (count int, err error) {
	err = s.grid.QueryRow(ctx, `SELECT COUNT(*) FROM squares WHERE _val = _key * _key`).Scan(&count)
	return count, err
}

func (s squares) expectWhole(ctx context.Context) {
	GinkgoHelper()
	for key := range int64(squareCount) {
		value, found, err := s.Get(ctx, key)
		Expect(err).NotTo(HaveOccurred())
		Expect([]any{value, found}).To(Equal([]any{key * key, true}))
	}
	Expect(s.count(ctx)).To(Equal(squareCount))
}

// keepBusy runs puts, inserts, updates and queries that must all succeed, until the returned function
// is called. That checks that each insert and update was applied once.
func (s squares) keepBusy(ctx context.Context) (finish func()) {
	GinkgoHelper()
	Expect(s.grid.Exec(ctx, `CREATE TABLE events (n BIGINT)`)).Error().NotTo(HaveOccurred())
	mustExec(ctx, s.grid, `CREATE TABLE counters (id BIGINT PRIMARY KEY, n BIGINT)`)
	mustExec(ctx, s.grid, `INSERT INTO counters SELECT _key, 0 FROM squares`)
	var stopped atomic.Bool
	var workers sync.WaitGroup
	var inserted, updated int64
	repeat := func(step func(round int64)) {
		workers.Go(func() {
			defer GinkgoRecover()
			for round := int64(0); !stopped.Load(); round++ {
				step(round)
			}
		})
	}
	repeat(func(round int64) {
		key := round % squareCount
		Expect(s.Put(ctx, key, key*key)).To(Succeed())
	})
	repeat(func(round int64) {
		Expect(s.grid.Exec(ctx, `INSERT INTO events VALUES (?), (?)`, round, -round)).To(BeEquivalentTo(2))
		inserted += 2
	})
	repeat(func(round int64) {
		Expect(s.grid.Exec(ctx, `UPDATE counters SET n = n + 1 WHERE id = ?`, round%squareCount)).To(BeEquivalentTo(1))
		updated++
	})
	repeat(func(int64) { Expect(s.count(ctx)).To(Equal(squareCount)) })
	stop := func() {
		stopped.Store(true)
		workers.Wait()
	}
	DeferCleanup(stop)
	return func() {
		GinkgoHelper()
		stop()
		var events int64
		Expect(s.grid.QueryRow(ctx, `SELECT COUNT(*) FROM events`).Scan(&events)).To(Succeed())
		Expect(events).To(Equal(inserted))
		Expect(numberOf(ctx, s.grid, `SELECT SUM(n) FROM counters`)).To(BeEquivalentTo(updated))
		s.expectWhole(ctx)
	}
}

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
	fragile := node.Config{Partitions: 12, FailureTimeout: harness.QuickFailure}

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
		Expect(primariesByMember(cluster.Map())).To(And(HaveLen(4), HaveEach(3)))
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
			Expect(cluster.Map().Members).To(HaveLen(options.Nodes))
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

	It("refuses to grow past its memory, and uses again what deletes free", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Config: node.Config{Partitions: 4, Memory: 4 << 20}})
		cache, err := client.OpenCache[int, string](ctx, cluster.Client(), "pages")
		Expect(err).NotTo(HaveOccurred())
		page := func(key int) string { return fmt.Sprintf("%10000d", key) }
		fill := func(first int) (stored int) {
			for ; stored < 2000; stored++ {
				if err := cache.Put(ctx, first+stored, page(first+stored)); err != nil {
					Expect(err).To(MatchError(schema.CodeOutOfMemory))
					break
				}
			}
			return stored
		}
		stored := fill(0)
		Expect(stored).To(BeNumerically("~", 300, 150))
		for key := range stored {
			value, _, err := cache.Get(ctx, key)
			Expect(value, err).To(Equal(page(key)))
			Expect(cache.Delete(ctx, key)).Error().NotTo(HaveOccurred())
		}
		Eventually(fill).WithArguments(stored).Should(BeNumerically(">", stored/2))
	}, patience)

	It("counts an open transaction's writes against its memory, until they are rolled back", func(ctx SpecContext) {
		grid := harness.Start(harness.Options{Config: node.Config{Partitions: 4, Memory: 4 << 20}}).Client()
		pages, page := openCache[int, string](ctx, grid, "pages"), strings.Repeat("x", 100_000)
		tx := beginTx(ctx, grid, client.Bulk())
		var err error
		written := 0
		for ; err == nil && written < 100; written++ {
			err = pages.In(tx).Put(ctx, written, page)
		}
		Expect(err).To(MatchError(schema.CodeOutOfMemory))
		Expect(written).To(BeNumerically("<", 40), "they should be refused before their bytes alone fill the node")
		Expect(tx.Rollback(ctx)).To(Succeed())
		Eventually(pages.Put).WithArguments(ctx, 1, page).Should(Succeed())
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
