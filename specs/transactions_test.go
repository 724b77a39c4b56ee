package specs_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// sqlRunner is a grid, a session or a transaction.
type sqlRunner interface {
	Exec(ctx context.Context, text string, args ...any) (int64, error)
	QueryRow(ctx context.Context, text string, args ...any) client.Row
}

func mustExec(ctx context.Context, on sqlRunner, statements ...string) {
	GinkgoHelper()
	for _, text := range statements {
		Expect(on.Exec(ctx, text)).Error().To(Succeed(), text)
	}
}

func numberOf(ctx context.Context, on sqlRunner, text string, args ...any) (number int64) {
	GinkgoHelper()
	Expect(on.QueryRow(ctx, text, args...).Scan(&number)).To(Succeed(), text)
	return number
}

func beginTx(ctx context.Context, grid *client.Grid, options ...client.TxOption) *client.Tx {
	GinkgoHelper()
	tx, err := grid.Begin(ctx, options...)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(tx.Rollback)
	return tx
}

// inParallel runs work on so many goroutines, and waits for them.
func inParallel(count int, work func(worker int)) {
	var workers sync.WaitGroup
	for worker := range count {
		workers.Go(func() {
			defer GinkgoRecover()
			work(worker)
		})
	}
	workers.Wait()
}

// whileRepeating runs work while other work is repeated beside it.
func whileRepeating(background func(round int64), work func()) {
	var finished atomic.Bool
	inParallel(2, func(worker int) {
		if worker == 0 {
			defer finished.Store(true)
			work()
			return
		}
		for round := int64(0); !finished.Load(); round++ {
			background(round)
		}
	})
}

var _ = It("A transaction outlives definitions that change nothing", func(ctx SpecContext) {
	grid := harness.Start(harness.Options{}).Client()
	mustExec(ctx, grid, `CREATE TABLE tally (k BIGINT PRIMARY KEY, n BIGINT UNIQUE)`, `CREATE INDEX both_ways ON tally (n, k)`)
	tx, err := grid.Begin(ctx)
	Expect(err).NotTo(HaveOccurred())
	mustExec(ctx, tx, `INSERT INTO tally VALUES (1, 1), (2, 2)`)
	mustExec(ctx, grid, `ALTER TABLE tally ADD COLUMN IF NOT EXISTS n BIGINT`, `ALTER TABLE tally DROP COLUMN IF EXISTS m`,
		`CREATE INDEX IF NOT EXISTS both_ways ON tally (n, k)`, `ALTER TABLE tally NOLOGGING`)
	Expect(tx.Commit(ctx)).To(Succeed())
})

var _ = It("A read-only transaction keeps its snapshot while partitions move to new nodes", func(ctx SpecContext) {
	cluster := harness.Start(harness.Options{Config: node.Config{Partitions: 6}})
	grid := cluster.Client()
	mustExec(ctx, grid, `CREATE TABLE unit (n BIGINT PRIMARY KEY) WITH "template=replicated"`, `INSERT INTO unit VALUES (1)`,
		`CREATE TABLE tally (k BIGINT PRIMARY KEY, n BIGINT)`)
	tallies, ones := openCache[int64, int64](ctx, grid, "tally"), map[int64]int64{}
	for key := range int64(50) {
		ones[key] = 1
	}
	Expect(tallies.PutAll(ctx, ones)).To(Succeed())
	expectOnes := func(tx *client.Tx) {
		GinkgoHelper()
		Expect(numberOf(ctx, tx, `SELECT COUNT(*) FROM tally JOIN unit USING (n)`)).To(BeEquivalentTo(len(ones)))
		Expect(tallies.In(tx).GetAll(ctx, slices.Collect(maps.Keys(ones)))).To(Equal(ones))
	}
	tx := beginTx(ctx, grid, client.ReadOnly())
	expectOnes(tx)
	whileRepeating(func(round int64) {
		Expect(tallies.Put(ctx, round%50, 2)).To(Succeed())
		expectOnes(tx)
	}, func() {
		for range 3 {
			cluster.Add()
		}
		cluster.AwaitHealthy()
	})
	expectOnes(tx)
})

var _ = Describe("A transaction", Ordered, ContinueOnFailure, func() {
	const itemCount = 300
	type item struct {
		Code  *int64 `troupe:"code"`
		Stock int64  `troupe:"stock"`
	}
	var cluster *harness.Cluster
	var grid *client.Grid
	var items *client.Cache[int64, item]

	BeforeAll(func() {
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 6}})
		cluster.AwaitHealthy()
		grid = cluster.Client()
	})

	BeforeEach(func(ctx SpecContext) {
		mustExec(ctx, grid, `DROP TABLE IF EXISTS item`, `CREATE TABLE item (id BIGINT PRIMARY KEY, code BIGINT, stock BIGINT CHECK (stock >= 0))`)
		items = openCache[int64, item](ctx, grid, "item")
		all := map[int64]item{}
		for id := range int64(itemCount) {
			all[id] = item{Code: &id, Stock: 5}
		}
		Expect(items.PutAll(ctx, all)).To(Succeed())
	})

	It("gives every operation by key its usual answer", func(ctx SpecContext) {
		in := items.In(beginTx(ctx, grid))
		Expect(in.PutIfAbsent(ctx, 1, item{})).To(BeFalse())
		Expect(in.PutIfAbsent(ctx, -1, item{Stock: 1})).To(BeTrue())
		Expect(in.Replace(ctx, -2, item{})).To(BeFalse())
		Expect(in.Replace(ctx, 2, item{Stock: 2})).To(BeTrue())
		Expect(in.Delete(ctx, -3)).To(BeFalse())
		Expect(in.Delete(ctx, 3)).To(BeTrue())
		Expect(in.Contains(ctx, 4)).To(BeTrue())
		Expect(in.CompareAndSwap(ctx, 2, item{Stock: 2}, item{Stock: 7})).To(BeTrue())
		Expect(in.GetAll(ctx, []int64{-1, -2, 2, 3})).To(Equal(map[int64]item{-1: {Stock: 1}, 2: {Stock: 7}}))
		Expect(in.DeleteAll(ctx, []int64{3, 4, 4, 5})).To(BeEquivalentTo(2))
		Expect(in.Size(ctx)).To(BeEquivalentTo(itemCount - 2))
		Expect(in.Clear(ctx)).To(Succeed())
		Expect(in.Size(ctx)).To(BeZero())
		Expect(items.Size(ctx)).To(BeEquivalentTo(itemCount))
	})

	It("goes on without a statement that failed in some of its partitions", func(ctx SpecContext) {
		tx := beginTx(ctx, grid)
		mustExec(ctx, tx, `UPDATE item SET stock = 0 WHERE id = 7`)
		Expect(tx.Exec(ctx, `UPDATE item SET stock = stock - 1`)).Error().To(MatchError(schema.CodeCheck))
		Expect(tx.Commit(ctx)).To(Succeed())
		Expect(numberOf(ctx, grid, `SELECT SUM(stock) FROM item`)).To(BeEquivalentTo(5 * (itemCount - 1)))
		Expect(tx.Exec(ctx, `DELETE FROM item`)).Error().To(MatchError(schema.CodeTransactionState))
	})

	It("applies nothing if one of its puts is refused, or its function fails", func(ctx SpecContext) {
		giveUp := errors.New("give up")
		for stock, want := range map[int64]error{-1: schema.CodeCheck, 1: giveUp} {
			Expect(grid.Transact(ctx, func(tx *client.Tx) error {
				Expect(items.In(tx).PutAll(ctx, map[int64]item{1: {}, 2: {}, 3: {}, 4: {Stock: stock}})).To(Succeed())
				return map[int64]error{1: giveUp}[stock]
			})).To(MatchError(want))
		}
		Expect(numberOf(ctx, grid, `SELECT SUM(stock) FROM item`)).To(BeEquivalentTo(5 * itemCount))
	})

	It("sees its own writes to a replicated table in a join on every node", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE shelf (stock BIGINT PRIMARY KEY) WITH "template=replicated"`)
		const joined = `SELECT COUNT(*) FROM item JOIN shelf ON shelf.stock = item.stock`
		tx := beginTx(ctx, grid)
		mustExec(ctx, tx, `INSERT INTO shelf VALUES (5)`)
		Expect(numberOf(ctx, tx, joined)).To(BeEquivalentTo(itemCount))
		Expect(numberOf(ctx, grid, joined)).To(BeZero())
	})

	It("refuses to write or lock if it is read-only", func(ctx SpecContext) {
		tx := beginTx(ctx, grid, client.ReadOnly())
		Expect(items.In(tx).Put(ctx, 1, item{})).To(MatchError(schema.CodeTransactionState))
		Expect(tx.Exec(ctx, `DELETE FROM item`)).Error().To(MatchError(schema.CodeTransactionState))
		Expect(tx.Exec(ctx, `SELECT * FROM item FOR UPDATE`)).Error().To(MatchError(schema.CodeTransactionState))
	})

	It("is refused past its size limit", Label("norace"), func(ctx SpecContext) {
		texts, large := openCache[int, string](ctx, grid, "Texts").In(beginTx(ctx, grid)), strings.Repeat("x", 10<<20)
		for key := range schema.MaxTransactionBytes / len(large) {
			Expect(texts.Put(ctx, key, large)).To(Succeed())
		}
		Expect(texts.Put(ctx, -1, large)).To(MatchError(client.ErrLimit))
	})

	It("waits its turn with FOR UPDATE, and then reads what the last holder wrote", func(ctx SpecContext) {
		inParallel(6, func(int) {
			tx, err := grid.Begin(ctx)
			Expect(err).NotTo(HaveOccurred())
			stock := numberOf(ctx, tx, `SELECT stock FROM item WHERE id = 1 FOR UPDATE`)
			mustExec(ctx, tx, fmt.Sprintf(`UPDATE item SET stock = %d WHERE id = 1`, stock+1))
			Expect(tx.Commit(ctx)).To(Succeed())
		})
		Expect(valueAt(ctx, items, 1).Stock).To(BeEquivalentTo(11))
	})

	It("waits its turn by key too, if it is locking", func(ctx SpecContext) {
		inParallel(6, func(int) {
			tx, err := grid.Begin(ctx, client.Locking())
			Expect(err).NotTo(HaveOccurred())
			Expect(items.In(tx).Put(ctx, 1, item{Stock: valueAt(ctx, items.In(tx), 1).Stock + 1})).To(Succeed())
			Expect(tx.Commit(ctx)).To(Succeed())
		})
		Expect(valueAt(ctx, items, 1).Stock).To(BeEquivalentTo(11))
	})

	It("locks with FOR UPDATE only the rows that it read, until its client goes away", func(ctx SpecContext) {
		other := cluster.Client()
		mustExec(ctx, beginTx(ctx, other), `SELECT * FROM item WHERE code = 1 FOR UPDATE`)
		Expect(grid.Exec(ctx, `UPDATE item SET stock = 0 WHERE id BETWEEN 2 AND 50`)).To(BeEquivalentTo(49))
		Expect(valueAt(ctx, items, 1).Stock).To(BeEquivalentTo(5))
		brief, cancel := context.WithTimeout(ctx, 100*time.Millisecond)
		defer cancel()
		Expect(items.Put(brief, 1, item{})).To(MatchError(context.DeadlineExceeded))
		Expect(other.Close()).To(Succeed())
		Expect(items.Put(ctx, 1, item{})).To(Succeed())
	})

	It("does not deadlock with one that locks in the other order", func(ctx SpecContext) {
		txs, keys := []*client.Tx{beginTx(ctx, grid), beginTx(ctx, grid)}, []int{1, 2}
		const empty = `UPDATE item SET stock = 0 WHERE id = ?`
		for i, tx := range txs {
			Expect(numberOf(ctx, tx, `SELECT stock FROM item WHERE id = ? FOR UPDATE`, keys[i])).To(BeEquivalentTo(5))
		}
		outcomes := make([]error, 2)
		inParallel(2, func(i int) {
			if _, outcomes[i] = txs[i].Exec(ctx, `SELECT stock FROM item WHERE id = ? FOR UPDATE`, keys[1-i]); outcomes[i] == nil {
				Expect(txs[i].Exec(ctx, empty, keys[1-i])).To(BeEquivalentTo(1))
				outcomes[i] = txs[i].Commit(ctx)
			}
		})
		Expect(outcomes).To(ConsistOf(Succeed(), MatchError(client.ErrConflict)))
	})

	It("makes progress on a hot key", func(ctx SpecContext) {
		inParallel(16, func(int) {
			for range 10 {
				Expect(grid.Transact(ctx, func(tx *client.Tx) error {
					hot, _, err := items.In(tx).Get(ctx, 1)
					if err != nil {
						return err
					}
					return items.In(tx).Put(ctx, 1, item{Stock: hot.Stock + 1})
				})).To(Succeed())
			}
		})
		Expect(valueAt(ctx, items, 1).Stock).To(BeEquivalentTo(5 + 160))
	})

	It("that updates a whole table makes progress under steady puts", func(ctx SpecContext) {
		whileRepeating(func(round int64) { Expect(items.Put(ctx, round%itemCount, item{Stock: round})).To(Succeed()) }, func() {
			for range 3 {
				Expect(grid.Exec(ctx, `UPDATE item SET stock = stock + 1`)).To(BeEquivalentTo(itemCount))
			}
		})
	})

	It("times out when abandoned, and frees its locks", Label("long"), func(ctx SpecContext) {
		tx := beginTx(ctx, grid)
		mustExec(ctx, tx, `SELECT * FROM item WHERE id = 1 FOR UPDATE`)
		Eventually(func() error { return items.Put(ctx, 1, item{}) }, 2*schema.MaxTransactionIdle).Should(Succeed())
		Expect(tx.Commit(ctx)).To(MatchError(client.ErrTimeout))
	})

	Describe("keeps a column unique across partitions", func() {
		const index = `CREATE UNIQUE INDEX one_code ON item (code)`
		withCode := func(code int64) item { return item{Code: &code} }

		It("from the moment that its index is built on a full table under writes", func(ctx SpecContext) {
			whileRepeating(func(round int64) { Expect(items.Put(ctx, round%50, withCode(-1-round))).To(Succeed()) }, func() {
				mustExec(ctx, grid, index)
			})
			for _, held := range []int64{0, 49, 50, itemCount - 1} {
				Expect(items.Put(ctx, -1, withCode(*valueAt(ctx, items, held).Code))).To(MatchError(client.ErrDuplicateKey))
			}
		})

		It("or refuses to build it over duplicates", func(ctx SpecContext) {
			Expect(items.Put(ctx, -1, withCode(200))).To(Succeed())
			Expect(grid.Exec(ctx, index)).Error().To(MatchError(client.ErrDuplicateKey))
			Expect(items.Put(ctx, -2, withCode(200))).To(Succeed())
		})

		It("gives a value to one of many who race for it, by key and by SQL", func(ctx SpecContext) {
			mustExec(ctx, grid, index)
			var winners atomic.Int32
			inParallel(12, func(worker int) {
				var err error
				if worker%2 == 0 {
					err = items.Put(ctx, int64(worker), withCode(-7))
				} else {
					_, err = grid.Exec(ctx, `UPDATE item SET code = -7 WHERE id = ?`, worker)
				}
				if err == nil {
					winners.Add(1)
				} else {
					Expect(err).To(MatchError(client.ErrDuplicateKey))
				}
			})
			Expect(winners.Load()).To(BeEquivalentTo(1))
		})

		It("lets values pass between rows, and frees them with their rows", func(ctx SpecContext) {
			mustExec(ctx, grid, index, `UPDATE item SET code = code + 1`, `UPDATE item SET id = id + 1`, `DELETE FROM item WHERE code = 9`)
			Expect(items.Put(ctx, -1, withCode(0))).To(Succeed())
			Expect(items.Put(ctx, -2, withCode(9))).To(Succeed())
			Expect(items.Put(ctx, -3, withCode(10))).To(MatchError(client.ErrDuplicateKey))
			Expect(items.Clear(ctx)).To(Succeed())
			Expect(items.Put(ctx, -3, withCode(10))).To(Succeed())
		})
	})

	It("generates ids that are unique across nodes, and pass those given by hand", func(ctx SpecContext) {
		mustExec(ctx, grid, `CREATE TABLE ticket (id INT AUTO_INCREMENT PRIMARY KEY, n INT)`, `INSERT INTO ticket VALUES (10, 0)`)
		inParallel(6, func(int) { mustExec(ctx, grid, `INSERT INTO ticket (n) VALUES (1), (2)`) })
		Expect(numberOf(ctx, grid, `SELECT COUNT(*) FROM ticket WHERE id > 10`)).To(BeEquivalentTo(12))
	})
})
