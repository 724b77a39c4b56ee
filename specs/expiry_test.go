package specs_test

import (
	"bytes"
	"fmt"
	"maps"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type lease struct {
	Holder string `troupe:"holder,index"`
	Level  int    `troupe:"level"`
}

func leasesOf(from, to int, holder string) map[int]lease {
	leases := map[int]lease{}
	for key := from; key < to; key++ {
		leases[key] = lease{Holder: holder, Level: key}
	}
	return leases
}

// expectLeases reads a cache in every way that there is.
func expectLeases(ctx SpecContext, cache *client.Cache[int, lease], keys int, model map[int]lease) {
	GinkgoHelper()
	var all []int
	for key := range keys {
		all = append(all, key)
	}
	Expect(cache.GetAll(ctx, all)).To(Equal(model))
	Expect(cache.Size(ctx)).To(BeEquivalentTo(len(model)))
	var count int
	Expect(cache.QueryRow(ctx, "SELECT COUNT(*) FROM lease").Scan(&count)).To(Succeed())
	Expect(count).To(Equal(len(model)))
	var entries []client.Entry[int, lease]
	for key, value := range model {
		entries = append(entries, client.Entry[int, lease]{Key: key, Value: value})
	}
	Expect(client.Collect(cache.Scan(ctx))).To(ConsistOf(entries))
	Expect(client.Collect(cache.Index(ctx, client.Gte("holder", "")))).To(ConsistOf(entries))
}

// waitOut lets a time to live pass for all that has been put so far.
func waitOut(ttl time.Duration) { <-time.After(ttl) }

var _ = Describe("Expiry", Ordered, ContinueOnFailure, func() {
	const brief = 300 * time.Millisecond
	var cluster *harness.Cluster
	var grid *client.Grid

	BeforeAll(func() {
		cluster = harness.Start(harness.Options{Nodes: 3, Durable: true, Config: node.Config{Partitions: 4, FailureTimeout: harness.SteadyFailure}})
		grid = cluster.Client()
	})

	DescribeTable("hides entries from size, COUNT(*), scans and indexes, and tells of each once",
		func(ctx SpecContext, name string, options ...client.CacheOption) {
			cache := openCache[int, lease](ctx, grid, name, append(options, client.TTL(brief))...)
			watch := startWatch(ctx, cache)
			Expect(cache.PutAll(ctx, leasesOf(0, 50, "brief"))).To(Succeed())
			waitOut(brief)
			expectLeases(ctx, cache, 50, map[int]lease{})

			Expect(cache.WithTTL(client.Forever).PutIfAbsent(ctx, 7, lease{Holder: "lasting"})).To(BeTrue())
			seen := newMirror[int, lease]()
			seen.follow(watch, func() bool { return seen.counts[client.Inserted] == 51 && len(seen.entries) == 1 })
			Expect(seen.counts).To(Equal(map[client.EventKind]int{client.Inserted: 51, client.Expired: 50}))
			expectLeases(ctx, cache, 50, seen.entries)
		},
		Entry("when partitioned", "brief"),
		Entry("when replicated", "briefEverywhere", client.Replicated()),
	)

	It("gives a time to one put, in a cache that has none", func(ctx SpecContext) {
		cache := openCache[int, string](ctx, grid, "plain")
		Expect(cache.Put(ctx, 1, "lasting")).To(Succeed())
		Expect(grid.Transact(ctx, func(tx *client.Tx) error { return cache.WithTTL(brief).In(tx).Put(ctx, 2, "brief") })).To(Succeed())
		loader := cache.WithTTL(brief).Load(ctx)
		Expect(loader.Add(3, "brief")).To(Succeed())
		Expect(loader.Close()).To(Succeed())
		Expect(cache.WithTTL(brief).Put(ctx, 4, "brief")).To(Succeed())
		Expect(cache.Put(ctx, 4, "renewed")).To(Succeed())
		Expect(cache.WithTTL(0).Put(ctx, 5, "gone at once")).To(Succeed())
		waitOut(brief)

		reopened := openCache[int, string](ctx, grid, "plain")
		Expect(reopened.GetAll(ctx, []int{1, 2, 3, 4, 5})).To(Equal(map[int]string{1: "lasting", 4: "renewed"}))
		Expect(answerOf(ctx, grid, "SELECT * FROM plain")).To(HaveLen(2))
	})

	It("is set in SQL, where an UPDATE keeps the deadline and unique values come free", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE logins (id INT PRIMARY KEY, token VARCHAR UNIQUE) WITH "ttl=300ms"`)
		mustExec(ctx, grid, `INSERT INTO logins VALUES (1, 'a'), (2, 'b')`)
		inserted := time.Now()
		mustExec(ctx, grid, `UPDATE logins SET token = 'c' WHERE id = 2`)
		waitOut(brief - time.Since(inserted))
		Expect(answerOf(ctx, grid, `SELECT * FROM logins`)).To(BeEmpty())
		Expect(answerOf(ctx, grid, `SELECT * FROM logins WHERE id = 2`)).To(BeEmpty())

		logins := openCache[int, string](ctx, grid, "logins").WithTTL(time.Hour)
		Expect(logins.PutAll(ctx, map[int]string{1: "c", 3: "a"})).To(Succeed())
		Expect(logins.Put(ctx, 4, "a")).To(MatchError(client.ErrDuplicateKey))
	})

	It("keeps a unique value for as long as a put renews its entry", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE seats (id INT PRIMARY KEY, seat VARCHAR UNIQUE)`)
		seats := openCache[int, string](ctx, grid, "seats")
		Expect(seats.WithTTL(brief).PutAll(ctx, map[int]string{1: "a", 2: "b"})).To(Succeed())
		Expect(seats.Put(ctx, 1, "a")).To(Succeed())
		waitOut(brief)
		Expect(seats.Put(ctx, 3, "a")).To(MatchError(client.ErrDuplicateKey))
		Expect(seats.Put(ctx, 3, "b")).To(Succeed())
	})

	DescribeTable("refuses a bad definition", func(ctx SpecContext, rest string, code schema.Code) {
		Expect(grid.Exec(ctx, "CREATE TABLE refused (id INT PRIMARY KEY, "+rest)).Error().To(MatchError(code))
	},
		Entry(nil, `v INT) WITH "ttl=30"`, schema.CodeBadDefinition),
		Entry(nil, `v INT) WITH "ttl=-1s"`, schema.CodeBadDefinition),
		Entry(nil, `v INT) WITH "max_entries=0"`, schema.CodeBadDefinition),
		Entry(nil, `v INT UNIQUE) WITH "max_entries=10"`, schema.CodeUnsupported),
	)

	It("evicts the least recently used entries of a bounded cache", func(ctx SpecContext) {
		cache := openCache[int, lease](ctx, grid, "bounded", client.MaxEntries(42))
		watch := startWatch(ctx, cache)
		for key := range 200 {
			Expect(cache.Put(ctx, key, lease{Level: key})).To(Succeed())
			Expect(cache.Contains(ctx, 0)).To(BeTrue())
		}
		Expect(cache.Size(ctx)).To(BeEquivalentTo(42))
		seen := newMirror[int, lease]()
		seen.follow(watch, func() bool { return seen.counts[client.Inserted] == 200 && seen.counts[client.Evicted] == 158 })
		Expect(seen.entries).To(And(HaveKey(0), HaveKey(199), Not(HaveKey(1))))
		expectLeases(ctx, cache, 200, seen.entries)
	})

	It("keeps deadlines in a backup", func(ctx SpecContext) {
		source, target := harness.Start(harness.Options{}).Client(), harness.Start(harness.Options{}).Client()
		cache := openCache[int, lease](ctx, source, "saved", client.TTL(time.Hour))
		Expect(cache.PutAll(ctx, leasesOf(0, 5, "lasting"))).To(Succeed())
		Expect(cache.WithTTL(brief).PutAll(ctx, leasesOf(5, 10, "brief"))).To(Succeed())
		var saved bytes.Buffer
		Expect(source.Backup(ctx, &saved)).Error().To(Succeed())
		waitOut(brief)
		Expect(target.Restore(ctx, bytes.NewReader(saved.Bytes()))).Error().To(Succeed())
		expectLeases(ctx, openCache[int, lease](ctx, target, "saved"), 10, leasesOf(0, 5, "lasting"))
	})

	It("holds through a failover, and a restart of every node", func(ctx SpecContext) {
		cache := openCache[int, lease](ctx, grid, "durable", client.TTL(time.Hour))
		watch, model := startWatch(ctx, cache), map[int]lease{}
		for round, disturb := range []func(){
			cluster.PrimaryOf(0).Kill,
			func() {
				cluster.KillAll()
				cluster.StartAll()
			},
		} {
			lasting := leasesOf(40*round, 40*round+20, fmt.Sprint("lasting ", round))
			maps.Copy(model, lasting)
			Expect(cache.PutAll(ctx, lasting)).To(Succeed())
			Expect(cache.WithTTL(brief).PutAll(ctx, leasesOf(40*round+20, 40*round+40, "brief"))).To(Succeed())
			disturb()
			waitOut(brief)
			expectLeases(ctx, cache, 80, model)
		}
		seen := newMirror[int, lease]()
		seen.follow(watch, func() bool { return seen.counts[client.Inserted] == 80 && seen.counts[client.Expired] == 40 })
		Expect(seen.entries).To(Equal(model))
	})
})
