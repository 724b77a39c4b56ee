package specs_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/anishathalye/porcupine"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

const (
	chaosPartitions = 24
	// chaosKeys is the number of registers. The last is in a replicated cache.
	chaosKeys = 24
)

// chaosLoad is clients that keep working on a cluster, and what they have seen.
//
// Some swap and read registers, and their history must be linearizable. One puts
// 1, 2, 3 and so on into a table, each when the last is acknowledged, so any
// snapshot of that table must hold exactly the numbers from 1 to some count.
type chaosLoad struct {
	start   time.Time
	stop    context.CancelFunc
	workers sync.WaitGroup

	// attempted and acknowledged are the highest numbers put.
	attempted, acknowledged, snapshots atomic.Int64

	mutex    sync.Mutex
	history  []porcupine.Operation
	mistakes []error
}

// registerCall is a swap, or with the value 0 a read.
type registerCall struct{ key, value int64 }

type registers [2]*client.Cache[int64, int64]

func openRegisters(ctx context.Context, grid *client.Grid) registers {
	return registers{openCache[int64, int64](ctx, grid, "Spread"), openCache[int64, int64](ctx, grid, "Everywhere", client.Replicated())}
}

func startChaosLoad(ctx context.Context, cluster *harness.Cluster) *chaosLoad {
	GinkgoHelper()
	l := &chaosLoad{start: time.Now()}
	var working context.Context
	working, l.stop = context.WithCancel(context.Background())
	repeat := func(work func()) {
		l.workers.Go(func() {
			pace := time.NewTicker(4 * time.Millisecond)
			defer pace.Stop()
			for ; working.Err() == nil; <-pace.C {
				work()
			}
		})
	}
	for range 3 {
		caches := openRegisters(ctx, cluster.Client())
		repeat(func() { _ = l.call(working, caches, registerCall{rand.Int64N(chaosKeys), rand.Int64()}) })
	}
	spread, err := cluster.Client().OpenTable(ctx, "Spread")
	Expect(err).NotTo(HaveOccurred())
	for range 3 {
		repeat(func() { l.askAnyNode(working, cluster, spread.Definition()) })
	}
	numbers, reader := openCache[int64, int64](ctx, cluster.Client(), "Numbers"), cluster.Client()
	repeat(func() { l.count(working, numbers) })
	repeat(func() { _ = l.sum(working, reader) })
	DeferCleanup(l.halt)
	return l
}

func (l *chaosLoad) halt() {
	l.stop()
	l.workers.Wait()
}

func (l *chaosLoad) call(ctx context.Context, caches registers, call registerCall) (err error) {
	cache, began := caches[call.key/(chaosKeys-1)], time.Since(l.start)
	var found int64
	if call.value == 0 {
		found, _, err = cache.Get(ctx, call.key)
	} else {
		found, _, err = cache.GetAndPut(ctx, call.key, call.value)
	}
	operation := porcupine.Operation{Input: call, Call: int64(began), Output: found, Return: int64(time.Since(l.start))}
	switch {
	case err == nil:
	case call.value != 0 && (errors.Is(err, client.ErrOutcomeUnknown) || ctx.Err() != nil):
		operation.Output, operation.Return = nil, math.MaxInt64
	default:
		return l.excuse(err) // any other error promises that nothing was applied
	}
	l.record(operation)
	return err
}

// askAnyNode reads a register from whichever node will answer, as a client with
// an old map might. The real client leaves a deposed primary too soon to test it.
func (l *chaosLoad) askAnyNode(ctx context.Context, cluster *harness.Cluster, table *schema.Table) {
	addresses := cluster.Addresses()
	if len(addresses) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
	defer cancel()
	key, began := rand.Int64N(chaosKeys-1), time.Since(l.start)
	row := schema.Row{schema.IntValue(key), schema.IntValue(0)}
	reply, err := transport.Ask[*messages.KeyReply](ctx, addresses[rand.N(len(addresses))], transport.Login{}, &messages.KeyRequest{
		Partition: uint32(table.Partition(row, chaosPartitions)), Table: uint32(table.ID), TableVersion: table.Version, Rows: table.PackKey(nil, row),
	})
	if err != nil || l.excuse(reply.Error.Err()) != nil {
		return
	}
	if len(reply.Rows) > 0 {
		_, err = table.Unpack(reply.Rows, row, nil)
	}
	if l.excuse(err) == nil {
		l.record(porcupine.Operation{Input: registerCall{key: key}, Call: int64(began), Output: row[1].Int(), Return: int64(time.Since(l.start))})
	}
}

func (l *chaosLoad) record(operation porcupine.Operation) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.history = append(l.history, operation)
}

func (l *chaosLoad) count(ctx context.Context, numbers *client.Cache[int64, int64]) {
	next := l.acknowledged.Load() + 1
	l.attempted.Store(next)
	if l.excuse(numbers.Put(ctx, next, next)) == nil {
		l.acknowledged.Store(next)
	}
}

func (l *chaosLoad) sum(ctx context.Context, grid *client.Grid) error {
	least := l.acknowledged.Load()
	var count, sum int64
	if err := grid.QueryRow(ctx, `SELECT COUNT(*), COALESCE(SUM(_val), 0) FROM Numbers`).Scan(&count, &sum); err != nil {
		return l.excuse(err)
	}
	if most := l.attempted.Load(); count < least || count > most || sum != count*(count+1)/2 {
		l.note(fmt.Errorf("COUNT %d and SUM %d are no snapshot of the first %d to %d numbers", count, sum, least, most))
	}
	l.snapshots.Add(1)
	return nil
}

// excuse notes an error as a mistake unless it is one that a fault may cause.
func (l *chaosLoad) excuse(err error) error {
	named := []schema.Code{"", schema.CodeOutcomeUnknown, schema.CodeNodeLost, schema.CodePartitionLost, schema.CodeCanceled}
	if code := schema.CodeOf(err); !code.Retryable() && !slices.Contains(named, code) {
		l.note(err)
	}
	return err
}

func (l *chaosLoad) note(mistake error) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.mistakes = append(l.mistakes, mistake)
}

// awaitProgress waits until enough has been written to have needed every node, and read again.
func (l *chaosLoad) awaitProgress() {
	GinkgoHelper()
	Eventually(l.acknowledged.Load).Should(BeNumerically(">", l.acknowledged.Load()+60), "writes should go on")
	Eventually(l.snapshots.Load).Should(BeNumerically(">", l.snapshots.Load()+2), "queries should go on")
}

// verify stops the clients, reads everything once more, and judges all that was seen.
func (l *chaosLoad) verify(ctx context.Context, cluster *harness.Cluster) {
	GinkgoHelper()
	l.halt()
	grid := cluster.Client()
	caches := openRegisters(ctx, grid)
	for key := range int64(chaosKeys) {
		Expect(l.call(ctx, caches, registerCall{key: key})).To(Succeed())
	}
	Expect(l.sum(ctx, grid)).To(Succeed())
	verdict := porcupine.CheckOperationsTimeout(registerModel(), l.history, time.Minute)
	if verdict != porcupine.Ok {
		l.note(fmt.Errorf("the history of %d calls is not shown to be linearizable: %s", len(l.history), verdict))
	}
	Expect(errors.Join(l.mistakes...)).To(Succeed())
}

func registerModel() porcupine.Model {
	return porcupine.Model{
		Init: func() any { return int64(0) },
		Partition: func(history []porcupine.Operation) [][]porcupine.Operation {
			byKey := map[int64][]porcupine.Operation{}
			for _, operation := range history {
				key := operation.Input.(registerCall).key
				byKey[key] = append(byKey[key], operation)
			}
			return slices.Collect(maps.Values(byKey))
		},
		Step: func(state, input, output any) (legal bool, next any) {
			if next = state; input.(registerCall).value != 0 {
				next = input.(registerCall).value
			}
			return output == nil || output == state, next
		},
	}
}
