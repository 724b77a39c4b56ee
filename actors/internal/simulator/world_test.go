package simulator

import (
	"container/heap"
	"fmt"
	"math/rand/v2"
	"time"

	. "github.com/onsi/ginkgo/v2"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/actors/internal/replica"
	"github.com/troupe-db/troupe/schema"
)

// world is a cluster, its clients, and all that may go wrong between them.
type world struct {
	random *rand.Rand
	now    time.Duration
	agenda agenda
	events int

	// partitions does not count the replicated one.
	partitions, backups int
	durable             bool
	catalog             *schema.Catalog
	nodes               []*node
	placement           *placement
	weather             weather
	sabotage            sabotage
	// safe is the latest entry of each partition that is known to be committed.
	safe []replica.Position
	// failure is the first broken invariant.
	failure error
}

// sabotage breaks a safeguard on purpose, to show that the checks would notice.
type sabotage struct {
	// endlessLeases lets a deposed primary go on serving.
	endlessLeases bool
	// forgedAcks acknowledges entries on behalf of backups that never got them.
	forgedAcks bool
	// earlySyncs reports writes as durable before they are.
	earlySyncs bool
	// unvalidatedReads and unvalidatedScans hide what a transaction read from its commit.
	unvalidatedReads, unvalidatedScans bool
}

func newWorld(seed uint64) *world {
	w := &world{random: rand.New(rand.NewPCG(seed, 0)), catalog: &schema.Catalog{}}
	w.partitions, w.backups, w.durable = 1+w.random.IntN(3), 1+w.random.IntN(2), w.chance(0.7)
	w.safe = make([]replica.Position, w.partitions+1)
	w.placement = &placement{w, ledger.Empty()}
	for number := range 3 + w.random.IntN(2) {
		w.nodes = append(w.nodes, newNode(w, number))
	}
	return w
}

// define adds a table of two BIGINT columns, the first its key.
func (w *world) define(name string, replicated bool) *schema.Table {
	table := &schema.Table{ID: w.catalog.LastID + 1, Schema: schema.PublicSchema, Name: name, Replicated: replicated}
	table.Key = []schema.ColumnID{table.AddColumn(schema.Column{Name: "k", Type: schema.TypeOf(schema.BigInt)})}
	table.AddColumn(schema.Column{Name: "v", Type: schema.TypeOf(schema.BigInt)})
	next, err := w.catalog.Apply(&schema.Edit{Base: w.catalog.Version, Tables: []*schema.Table{table}})
	if err != nil {
		panic(err)
	}
	w.catalog = next
	return next.Table(table.ID)
}

func (w *world) chance(probability float64) bool { return w.random.Float64() < probability }

// upTo returns a random duration below a limit.
func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func pick[T any](w *world, choices []T) T { return choices[w.random.IntN(len(choices))] }

func (w *world) trace(format string, args ...any) {
	if *onlySeed != 0 {
		fmt.Fprintf(GinkgoWriter, "%8.3f %s\n", w.now.Seconds(), fmt.Sprintf(format, args...))
	}
}

func (w *world) fail(format string, args ...any) {
	if w.failure == nil {
		w.failure = fmt.Errorf("at %v: %s", w.now, fmt.Sprintf(format, args...))
	}
}

// after schedules an action.
func (w *world) after(delay time.Duration, action func()) {
	w.events++
	heap.Push(&w.agenda, &event{w.now + delay, w.events, action})
}

// runUntil lets time pass until a condition holds, and reports whether it did within a limit.
func (w *world) runUntil(limit time.Duration, done func() bool) bool {
	for deadline := w.now + limit; w.failure == nil && !done(); {
		if len(w.agenda) == 0 || w.agenda[0].at > deadline {
			w.now = deadline
			return false
		}
		next := heap.Pop(&w.agenda).(*event)
		w.now = next.at
		next.action()
	}
	return w.failure == nil
}

func (w *world) run(duration time.Duration) { w.runUntil(duration, func() bool { return false }) }

type event struct {
	at     time.Duration
	order  int
	action func()
}

// agenda is a heap of events, the earliest first.
type agenda []*event

func (a agenda) Len() int      { return len(a) }
func (a agenda) Swap(i, j int) { a[i], a[j] = a[j], a[i] }
func (a *agenda) Push(e any)   { *a = append(*a, e.(*event)) }

func (a agenda) Less(i, j int) bool {
	return a[i].at < a[j].at || a[i].at == a[j].at && a[i].order < a[j].order
}

func (a *agenda) Pop() any {
	last := (*a)[len(*a)-1]
	*a = (*a)[:len(*a)-1]
	return last
}
