package specs_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/troupe-db/troupe/remote/cli"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

func startWatch[K comparable, V any](ctx context.Context, cache *client.Cache[K, V], options ...client.WatchOption) *client.Watch[K, V] {
	GinkgoHelper()
	watch, err := cache.Watch(ctx, options...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watch.Close)
	return watch
}

func nextEvents[K, V any](watch *client.Watch[K, V], count int) (events []client.Event[K, V], _ error) {
	for event, err := range watch.Events() {
		if err != nil {
			return events, err
		}
		if events = append(events, event); len(events) == count {
			break
		}
	}
	return events, nil
}

// mirror rebuilds a cache from its events. A gap, a repeat or a swap shows as an old value that is not the mirror's.
type mirror[K comparable, V any] struct {
	entries map[K]V
	counts  map[client.EventKind]int
}

func newMirror[K comparable, V any]() *mirror[K, V] {
	return &mirror[K, V]{entries: map[K]V{}, counts: map[client.EventKind]int{}}
}

func (m *mirror[K, V]) follow(watch *client.Watch[K, V], done func() bool) {
	GinkgoHelper()
	for !done() {
		events, err := nextEvents(watch, 1)
		Expect(err).NotTo(HaveOccurred())
		event := events[0]
		switch m.counts[event.Kind]++; event.Kind {
		case client.CaughtUp:
			continue
		case client.Existing, client.Inserted:
			Expect(m.entries).NotTo(HaveKey(event.Key))
		default:
			Expect(m.entries).To(HaveKeyWithValue(event.Key, event.Old))
		}
		if delete(m.entries, event.Key); event.Matches {
			m.entries[event.Key] = event.New
		}
	}
}

// churn writes a cache by key and in transactions, never the same value twice, and keeps a model of it.
type churn struct {
	grid   *client.Grid
	cache  *client.Cache[int, int]
	model  map[int]int
	writes atomic.Int64
	stop   atomic.Bool
}

func (c *churn) run(ctx context.Context) (err error) {
	random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
	for err == nil && !c.stop.Load() {
		key, other, value := random.IntN(50), 50+random.IntN(50), int(c.writes.Add(1))
		switch random.IntN(5) {
		case 0:
			delete(c.model, key)
			_, err = c.cache.Delete(ctx, key)
		case 1:
			c.model[key], c.model[other] = value, value
			err = c.grid.Transact(ctx, func(tx *client.Tx) error { return c.cache.In(tx).PutAll(ctx, map[int]int{key: value, other: value}) })
		case 2: // The model leaves out what will soon have expired.
			err = c.cache.WithTTL(time.Duration(random.Int64N(int64(50*time.Millisecond)))).Put(ctx, -1-key, value)
		default:
			c.model[key] = value
			err = c.cache.Put(ctx, key, value)
		}
	}
	return err
}

func (c *churn) awaitProgress() {
	GinkgoHelper()
	Eventually(c.writes.Load).Should(BeNumerically(">", c.writes.Load()+100))
}

var _ = Describe("A continuous query", Ordered, ContinueOnFailure, func() {
	type event = client.Event[int, lease]
	var cluster *harness.Cluster
	var grid *client.Grid

	BeforeAll(func() {
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 4, FailureTimeout: harness.SteadyFailure}})
		grid = cluster.Client()
	})

	It("tells of committed changes that enter, stay in or leave its condition", func(ctx SpecContext) {
		cache := openCache[int, lease](ctx, grid, "filtered")
		Expect(cache.PutAll(ctx, map[int]lease{1: {"a", 10}, 2: {"b", 1}})).To(Succeed())
		watch := startWatch(ctx, cache, client.Where("level >= ?", 10), client.Snapshot())
		Expect(watch.Token()).To(BeEmpty())
		Expect(nextEvents(watch, 2)).To(Equal([]event{{Kind: client.Existing, Key: 1, New: lease{"a", 10}, Matches: true}, {Kind: client.CaughtUp}}))

		undone := errors.New("undone")
		Expect(grid.Transact(ctx, func(tx *client.Tx) error {
			Expect(cache.In(tx).Exec(ctx, "UPDATE lease SET level = 99")).To(BeEquivalentTo(2))
			return undone
		})).To(MatchError(undone))
		for _, level := range []int{11, 2, 3, 12} {
			Expect(cache.Exec(ctx, "UPDATE lease SET level = ? WHERE holder = 'a'", level)).To(BeEquivalentTo(1))
		}
		Expect(cache.Clear(ctx)).To(Succeed())
		Expect(nextEvents(watch, 4)).To(Equal([]event{
			{Kind: client.Updated, Key: 1, Old: lease{"a", 10}, New: lease{"a", 11}, Matches: true},
			{Kind: client.Updated, Key: 1, Old: lease{"a", 11}, New: lease{"a", 2}},
			{Kind: client.Updated, Key: 1, Old: lease{"a", 3}, New: lease{"a", 12}, Matches: true},
			{Kind: client.Deleted, Key: 1, Old: lease{"a", 12}},
		}))
	})

	It("refuses a bad condition or token, and ends by name", func(ctx SpecContext) {
		cache := openCache[int, lease](ctx, grid, "ending")
		Expect(cache.Watch(ctx, client.Where("height > 1"))).Error().To(MatchError(client.ErrUnknownColumn))
		Expect(cache.Watch(ctx, client.Where("level > ?"))).Error().To(MatchError(client.ErrParameterCount))
		Expect(cache.Watch(ctx, client.Where("level > 1 level"))).Error().To(MatchError(client.ErrSyntax))
		Expect(cache.Watch(ctx, client.Where("level IN (SELECT 1)"))).Error().To(HaveOccurred())
		Expect(cache.Watch(ctx, client.Resume("nonsense"))).Error().To(MatchError(schema.CodeBadArgument))

		closed, failing, dropped := startWatch(ctx, cache), startWatch(ctx, cache, client.Where("1 / level > 0")), startWatch(ctx, cache, client.Where("false"))
		closed.Close()
		Expect(cache.Put(ctx, 1, lease{})).To(Succeed())
		Expect(nextEvents(closed, 1)).To(BeEmpty())
		Expect(nextEvents(failing, 1)).Error().To(MatchError(schema.CodeDivisionByZero))
		Expect(cache.Destroy(ctx)).To(Succeed())
		Expect(nextEvents(dropped, 1)).Error().To(MatchError(client.ErrUnknownTable))
	})

	It("fails a listener that falls out of the window, and holds up no writer", func(ctx SpecContext) {
		cache := openCache[int, string](ctx, grid, "flooded")
		watch := startWatch(ctx, cache)
		const puts, size = 12, schema.WatchWindowBytes / 8
		for i := range puts {
			Expect(cache.Put(ctx, 1, strings.Repeat(string(rune('a'+i)), size))).To(Succeed())
		}
		_, err := nextEvents(watch, puts)
		Expect(err).To(MatchError(client.ErrWatchBehind))
	})

	It("sends pages to an actor as it asks for them", func(ctx SpecContext) {
		system := actor.NewActorSystem()
		DeferCleanup(system.Shutdown)
		own, err := client.Connect(ctx, cluster.Node(0).Address(), client.ActorSystem(system))
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(own.Close)
		cache, pages := openCache[int, int](ctx, own, "acted"), make(chan *client.EventPage[int, int], 2)
		Expect(startWatch(ctx, cache).SendTo(system.Root.Spawn(actor.PropsFromFunc(func(c actor.Context) {
			if page, ok := c.Message().(*client.EventPage[int, int]); ok {
				pages <- page
			}
		})))).To(Succeed())

		var page *client.EventPage[int, int]
		Expect(cache.Put(ctx, 1, 10)).To(Succeed())
		Eventually(ctx, pages).Should(Receive(&page))
		Expect(page.Events).To(ConsistOf(HaveField("Kind", client.Inserted)))
		Expect(cache.Put(ctx, 1, 11)).To(Succeed())
		Consistently(pages).ShouldNot(Receive())
		page.More()
		Eventually(ctx, pages).Should(Receive(HaveField("Events", ConsistOf(HaveField("Old", 10)))))
	})

	It("is printed by troupe watch, through a change of the table", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE prices (id INT PRIMARY KEY, price DECIMAL(6, 2), note VARCHAR) WITH "ttl=1h"`)
		mustExec(ctx, grid, `INSERT INTO prices VALUES (1, 12.50, 'old')`)
		command, out, ended := cli.NewCommand(), gbytes.NewBuffer(), make(chan error, 1)
		command.SetOut(out)
		command.SetErr(GinkgoWriter)
		command.SetArgs([]string{"watch", "--addr", cluster.Node(0).Address(), "prices", "--where", "price > 10", "--snapshot"})
		running, interrupt := context.WithCancel(ctx)
		defer interrupt()
		go func() { ended <- command.ExecuteContext(running) }()

		Eventually(ctx, out.Contents).Should(ContainSubstring("caught_up"))
		mustExec(ctx, grid, `ALTER TABLE prices DROP COLUMN note`)
		mustExec(ctx, grid, `ALTER TABLE prices ADD COLUMN stock INT`)
		mustExec(ctx, grid, `UPDATE prices SET price = 9, stock = 3`)
		Eventually(ctx, out.Contents).Should(ContainSubstring("update"))
		interrupt()
		Eventually(ctx, ended).Should(Receive(BeNil()))
		Expect(string(out.Contents())).To(Equal(`{"event":"existing","key":{"id":1},"new":{"id":1,"price":12.50,"note":"old"}}
{"event":"caught_up"}
{"event":"update","key":{"id":1},"old":{"id":1,"price":12.50,"stock":null},"new":{"id":1,"price":9.00,"stock":3},"matches":false}
`))
	})

	It("has no gap and no repeat across its snapshot, a failover, a rebalancing and a resumption", func(ctx SpecContext) {
		c := &churn{grid: grid, cache: openCache[int, int](ctx, grid, "churned"), model: map[int]int{}}
		ended := make(chan error, 1)
		go func() { ended <- c.run(ctx) }()
		defer c.stop.Store(true)
		c.awaitProgress()
		watch, seen := startWatch(ctx, c.cache, client.Snapshot()), newMirror[int, int]()
		seen.follow(watch, func() bool { return len(seen.entries) > 0 })

		for step, disturb := range []func(){cluster.PrimaryOf(3).Kill, func() { cluster.Add(); cluster.AwaitHealthy() }} {
			By(fmt.Sprint("disturbance ", step))
			disturb()
			c.awaitProgress()
			updates := seen.counts[client.Updated]
			seen.follow(watch, func() bool { return seen.counts[client.Updated] > updates+50 })
		}
		watch.Close()
		c.awaitProgress()
		c.stop.Store(true)
		Eventually(ctx, ended).Should(Receive(BeNil()))

		resumed := startWatch(ctx, openCache[int, int](ctx, cluster.Client(), "churned"), client.Resume(watch.Token()))
		seen.follow(resumed, func() bool { return maps.Equal(seen.entries, c.model) })
		Expect(seen.counts[client.CaughtUp]).To(Equal(1))
	})
})
