package specs_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
)

func openCache[K comparable, V any](ctx context.Context, grid *client.Grid, name string, options ...client.CacheOption) *client.Cache[K, V] {
	GinkgoHelper()
	cache, err := client.OpenCache[K, V](ctx, grid, name, options...)
	Expect(err).NotTo(HaveOccurred())
	return cache
}

func valueAt[K comparable, V any](ctx context.Context, cache *client.Cache[K, V], key K) V {
	GinkgoHelper()
	value, found, err := cache.Get(ctx, key)
	Expect(err).NotTo(HaveOccurred())
	Expect(found).To(BeTrue())
	return value
}

// answerOf runs a query, and returns each row as text.
func answerOf(ctx context.Context, grid *client.Grid, text string, args ...any) (answer []string, err error) {
	rows, err := grid.Query(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		answer = append(answer, rows.Row().String())
	}
	return answer, rows.Close()
}

func failureOf[T any](_ T, err error) error { return err }

// explanationOf gives the lines of an EXPLAIN, in SQL or OQL, as one text.
func explanationOf(ctx context.Context, run language, text string, args ...any) string {
	GinkgoHelper()
	rows, err := run(ctx, "EXPLAIN "+text, args...)
	Expect(err).NotTo(HaveOccurred(), text)
	var lines []string
	for rows.Next() {
		lines = append(lines, rows.Row()[0].Text())
	}
	Expect(rows.Close()).To(Succeed(), text)
	return strings.Join(lines, "\n")
}

// crew repeats pieces of work, each on a goroutine of its own, until it is stopped or its spec ends.
type crew struct {
	rounds  []atomic.Int64
	stopped atomic.Bool
	workers sync.WaitGroup
}

func startCrew(steps ...func(round int64)) *crew {
	c := &crew{rounds: make([]atomic.Int64, len(steps))}
	for i, step := range steps {
		c.workers.Go(func() {
			defer GinkgoRecover()
			for ; !c.stopped.Load(); c.rounds[i].Add(1) {
				step(c.rounds[i].Load())
			}
		})
	}
	DeferCleanup(c.stop)
	return c
}

// stop waits for the rounds that are under way.
func (c *crew) stop() {
	c.stopped.Store(true)
	c.workers.Wait()
}

// awaitProgress waits until each worker has begun and finished a few more rounds.
func (c *crew) awaitProgress() {
	GinkgoHelper()
	for i := range c.rounds {
		Eventually(c.rounds[i].Load).Should(BeNumerically(">", c.rounds[i].Load()+2), "worker %d", i)
	}
}
