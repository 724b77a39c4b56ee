package specs_test

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type (
	tallyEntry     = function.Entry[int64, int64]
	tallyPartition = function.Partition[int64, int64]
	tallySummary   struct{ Partition, Keys, Sum int64 }
)

func addToTally(_ context.Context, entry *tallyEntry, amount int64) (int64, error) {
	if sum := entry.Value + amount; sum == 0 {
		entry.Delete()
	} else {
		entry.Set(sum)
	}
	return entry.Value, nil
}

// scaleTallies multiplies the partition's entries, and reports on them.
func scaleTallies(ctx context.Context, p *tallyPartition, factor int64) error {
	if _, err := p.Cache.Exec(ctx, "UPDATE tallies SET _val = _val * ?", factor); err != nil {
		return err
	}
	summary := tallySummary{Partition: int64(p.Number), Keys: int64(len(p.Keys))}
	for entry, err := range p.Cache.Scan(ctx) {
		if err != nil {
			return err
		}
		summary.Sum += entry.Value
	}
	return p.Emit(summary)
}

func countTo(_ context.Context, p *tallyPartition, last int) (err error) {
	for i := 1; i <= last && err == nil; i++ {
		err = p.Emit(i)
	}
	return err
}

// misbehave writes, and then fails in some way.
func misbehave(ctx context.Context, p *tallyPartition, how string) error {
	if err := errors.Join(p.Cache.Put(ctx, p.Keys[0], 666), p.Emit(1)); err != nil {
		return err
	}
	switch how {
	case "panic":
		panic("boom")
	case "exit":
		runtime.Goexit()
	}
	return errors.New("not today")
}

var _ = Describe("Functions on three nodes", Ordered, ContinueOnFailure, func() {
	const partitions = 6
	var (
		cluster          *harness.Cluster
		grid             *client.Grid
		tallies          *client.Cache[int64, int64]
		entered, release chan struct{}
	)
	BeforeAll(func(ctx SpecContext) {
		entered, release = make(chan struct{}, 16), make(chan struct{})
		shared := []function.Function{
			function.OnEntry("add", addToTally), function.OnPartition("scale", scaleTallies),
			function.OnPartition("countTo", countTo), function.OnPartition("misbehave", misbehave),
			function.OnEntry("linger", func(ctx context.Context, entry *tallyEntry, amount int64) (int64, error) {
				entered <- struct{}{}
				<-release
				return addToTally(ctx, entry, amount)
			}),
		}
		cluster = harness.Start(harness.Options{
			Nodes: 3, Config: node.Config{Partitions: partitions, FailureTimeout: harness.SteadyFailure},
			Adjust: func(index int, config *node.Config) {
				if config.Functions = shared; index != 2 {
					config.Functions = append([]function.Function{
						function.Scalar("rare", func(n int64) int64 { return n }),
						function.OnPartition("where", func(_ context.Context, p *tallyPartition, _ any) error { return p.Emit(index) }),
					}, shared...)
				}
			},
		})
		grid = cluster.Client()
		tallies = openCache[int64, int64](ctx, grid, "tallies")
	})
	BeforeEach(func(ctx SpecContext) { Expect(tallies.Clear(ctx)).To(Succeed()) })
	fill := func(ctx context.Context) (keys []int64) {
		for key := range int64(60) {
			keys = append(keys, key)
		}
		Expect(client.Collect(client.Execute[int64](ctx, tallies, append(keys, 0), "add", 1))).To(And(HaveLen(60), HaveEach(int64(1))))
		return keys
	}

	It("changes one entry atomically", func(ctx SpecContext) {
		var seen [81]atomic.Int32
		inParallel(8, func(int) {
			for range 10 {
				sum, err := client.Invoke[int](ctx, tallies, 7, "add", 1)
				Expect(err).NotTo(HaveOccurred())
				Expect(seen[sum].Add(1)).To(BeEquivalentTo(1), "each call should see a sum of its own")
			}
		})
		Expect(valueAt(ctx, tallies, 7)).To(BeEquivalentTo(80))
		Expect(client.Invoke[int](ctx, tallies, 7, "add", -80)).To(BeZero())
		Expect(tallies.Contains(ctx, 7)).To(BeFalse())
	})

	It("reads, writes and queries only the partitions of some keys, or all", func(ctx SpecContext) {
		var want [partitions]tallySummary
		for _, key := range fill(ctx) {
			partition, _ := tallies.Partition(key)
			want[partition] = tallySummary{Partition: int64(partition), Sum: want[partition].Sum + 2}
		}
		Expect(client.Collect(client.ExecuteAll[tallySummary](ctx, tallies, "scale", 2))).To(ConsistOf(want[:]))
		owner, _ := tallies.Partition(5)
		Expect(client.Collect(client.Execute[tallySummary](ctx, tallies, []int64{5}, "scale", 10))).To(ConsistOf(
			tallySummary{Partition: int64(owner), Keys: 1, Sum: 10 * want[owner].Sum}))
		Expect(numberOf(ctx, grid, "SELECT SUM(_val) FROM tallies")).To(Equal(120 + 9*want[owner].Sum))
	})

	It("runs once for a replicated cache", func(ctx SpecContext) {
		everywhere := openCache[int64, int64](ctx, grid, "everywhere", client.Replicated())
		Expect(client.Invoke[int](ctx, everywhere, 1, "add", 4)).To(Equal(4))
		Expect(client.Collect(client.ExecuteAll[int](ctx, everywhere, "countTo", 2))).To(Equal([]int{1, 2}))
	})

	It("streams many results in order, and frees them when the loop breaks", func(ctx SpecContext) {
		next := 1
		for number, err := range client.Execute[int](ctx, tallies, []int64{1}, "countTo", 3000) {
			Expect(number, err).To(Equal(next))
			next++
		}
		Expect(next).To(Equal(3001))
		for _, err := range client.ExecuteAll[int](ctx, tallies, "countTo", 3000) {
			Expect(err).NotTo(HaveOccurred())
			break
		}
		expectNothingHeld(dialWire(cluster.Node(0).Address()))
	})

	DescribeTable("applies nothing of a function that fails",
		func(ctx SpecContext, how, why string) {
			result, err := client.Invoke[int](ctx, tallies, 1, "misbehave", how)
			Expect(err).To(And(MatchError(client.ErrFunctionFailed), MatchError(ContainSubstring(why))))
			Expect(result).To(BeZero())
			Expect(tallies.Size(ctx)).To(BeZero())
		},
		Entry(nil, "error", "not today"), Entry(nil, "panic", "boom"), Entry(nil, "exit", "goroutine"),
	)

	It("refuses a wrong argument, a missing key and a call inside a transaction", func(ctx SpecContext) {
		Expect(client.Invoke[int](ctx, tallies, 1, "add", "one")).Error().To(MatchError(ContainSubstring("its argument")))
		Expect(client.Collect(client.ExecuteAll[int](ctx, tallies, "add", 1))).Error().To(MatchError(schema.CodeBadArgument))
		Expect(client.Invoke[int](ctx, tallies.In(beginTx(ctx, grid)), 1, "add", 1)).Error().To(MatchError(schema.CodeTransactionState))
	})

	It("runs on each partition's node, and reports a name that one lacks", func(ctx SpecContext) {
		for _, key := range fill(ctx)[:12] {
			partition, _ := tallies.Partition(key)
			index, err := client.Invoke[int](ctx, tallies, key, "where", nil)
			if owner := cluster.PrimaryOf(partition); owner == cluster.Node(2) {
				Expect(err).To(And(MatchError(client.ErrUnknownFunction), MatchError(ContainSubstring(owner.Address()))))
			} else {
				Expect(cluster.Node(index), err).To(BeIdenticalTo(owner))
			}
		}
		for range 3 { // once through each node
			Expect(answerOf(ctx, grid, "SELECT SUM(rare(_val)) FROM tallies")).Error().To(MatchError(client.ErrUnknownFunction))
		}
	})

	It("holds up nobody while one is slow, and drops one whose caller gives up", func(ctx SpecContext) {
		hurried, giveUp := context.WithCancel(ctx)
		defer giveUp()
		outcomes := make(chan error, 2)
		for _, callerContext := range []context.Context{ctx, hurried} {
			go func() {
				_, err := client.Invoke[int](callerContext, tallies, 1, "linger", 100)
				outcomes <- err
			}()
			Eventually(ctx, entered).Should(Receive())
		}
		Expect(tallies.Put(ctx, 1, 5)).To(Succeed())
		Expect(client.Invoke[int](ctx, tallies, 1, "add", 1)).To(Equal(6))
		giveUp()
		Expect(<-outcomes).To(MatchError(client.ErrOutcomeUnknown))
		Eventually(numberOf).WithArguments(ctx, grid, "SELECT SUM(statements) FROM SYS.NODE_METRICS").Should(BeEquivalentTo(2))
		close(release)
		Expect(<-outcomes).To(Succeed())
		Expect(valueAt(ctx, tallies, 1)).To(BeEquivalentTo(106))
	})

	It("never loses or repeats a change while a node fails", func(ctx SpecContext) {
		const callers, calls = 12, 30
		var finished atomic.Int32
		inParallel(callers, func(caller int) {
			sum, inDoubt := 0, 0
			for range calls {
				if finished.Add(1) == callers*calls/3 {
					cluster.Node(1).Kill()
				}
				next, err := client.Invoke[int](ctx, tallies, int64(caller), "add", 1)
				if errors.Is(err, client.ErrOutcomeUnknown) {
					inDoubt++
					continue
				}
				Expect(next, err).To(And(BeNumerically(">", sum), BeNumerically("<=", sum+1+inDoubt)))
				sum, inDoubt = next, 0
			}
			Expect(valueAt(ctx, tallies, int64(caller))).To(BeNumerically("~", sum, inDoubt))
		})
		Expect(client.Collect(client.ExecuteAll[tallySummary](ctx, tallies, "scale", 1))).To(HaveLen(partitions))
	})
})

var _ = It("A function has its caller's rights and no more", func(ctx SpecContext) {
	cluster := harness.Start(harness.Options{Secured: true, Config: node.Config{Partitions: 2, Functions: []function.Function{
		function.OnEntry("add", addToTally), function.OnPartition("countTo", countTo),
	}}})
	admin := cluster.Client()
	Expect(client.Invoke[int](ctx, openCache[int64, int64](ctx, admin, "tallies"), 1, "add", 2)).To(Equal(2))
	mustExec(ctx, admin, "CREATE USER reader WITH PASSWORD 'only reading'", "GRANT READ ON SCHEMA tallies TO reader")
	tallies := openCache[int64, int64](ctx, cluster.ClientAs("reader", "only reading"), "tallies")
	Expect(client.Invoke[int](ctx, tallies, 1, "countTo", 1)).To(Equal(1))
	Expect(client.Invoke[int](ctx, tallies, 1, "add", 1)).Error().To(MatchError(schema.CodeDenied))
	Expect(valueAt(ctx, tallies, 1)).To(BeEquivalentTo(2))
})

var _ = DescribeTable("A node refuses to start with a function",
	func(ctx SpecContext, why string, functions ...function.Function) {
		Expect(node.Start(ctx, node.Config{Listen: "127.0.0.1:0", InMemory: true, Functions: functions})).Error().To(MatchError(ContainSubstring(why)))
	},
	Entry("that has a built-in one's name", "already", function.Scalar("upper", func() int { return 1 })),
	Entry("twice", "already", function.Scalar("one", func() int { return 1 }), function.OnEntry("ONE", addToTally)),
	Entry("that is none", "not a function", function.Scalar("one", 1)),
	Entry("that returns nothing", "must return", function.Scalar("one", func() {})),
	Entry("whose parameter cannot be stored", "chan", function.Scalar("one", func(chan int) int { return 1 })),
	Entry("whose name SQL could not spell", "letters", function.Scalar("o ne", func() int { return 1 })),
)
