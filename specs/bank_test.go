package specs_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

const openingBalance = 1000

// bank makes transfers by key, by SQL and by both, while auditors sum the balances.
// Each transfer also adds itself to a journal, which must explain every balance.
type bank struct {
	grid     *client.Grid
	size     int64
	accounts *client.Cache[int64, int64]
	journal  *client.Cache[int64, bankTransfer]
	stop     func()

	lastID atomic.Int64
	// progress counts the successes of each worker.
	progress []atomic.Int64

	mutex              sync.Mutex
	committed, refused []int64
}

type bankTransfer struct {
	Payer  int64 `troupe:"payer"`
	Payee  int64 `troupe:"payee"`
	Amount int64 `troupe:"amount"`
}

func startBank(ctx context.Context, cluster *harness.Cluster, size int64) *bank {
	GinkgoHelper()
	b := &bank{grid: cluster.Client(), size: size}
	mustExec(ctx, b.grid,
		`CREATE TABLE account (id BIGINT PRIMARY KEY, balance BIGINT NOT NULL)`,
		`CREATE TABLE journal (id BIGINT PRIMARY KEY, payer BIGINT, payee BIGINT, amount BIGINT)`)
	b.accounts, b.journal = openCache[int64, int64](ctx, b.grid, "account"), openCache[int64, bankTransfer](ctx, b.grid, "journal")
	for id := range size {
		Expect(b.accounts.Put(ctx, id, openingBalance)).To(Succeed())
	}
	b.run(b.transferring(b.byKey), b.transferring(b.byKey), b.transferring(b.bySQL), b.transferring(b.mixed), b.sumBySQL, b.sumByKey)
	return b
}

// run repeats each piece of work on a goroutine of its own. None may fail, but for a fault of the cluster.
func (b *bank) run(works ...func(context.Context) error) {
	ctx, cancel := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	b.progress = make([]atomic.Int64, len(works))
	for i, work := range works {
		workers.Go(func() {
			defer GinkgoRecover()
			for ctx.Err() == nil {
				attempt, done := context.WithTimeout(ctx, 10*time.Second)
				switch err := work(attempt); {
				case err == nil:
					b.progress[i].Add(1)
				case attempt.Err() == nil && !client.Retryable(err):
					Expect(err).To(Or(MatchError(client.ErrOutcomeUnknown), MatchError(client.ErrNodeLost), MatchError(client.ErrPartitionLost)))
				}
				done()
			}
		})
	}
	b.stop = func() {
		cancel()
		workers.Wait()
	}
	DeferCleanup(b.stop)
}

// awaitProgress waits until every worker has succeeded a few more times.
func (b *bank) awaitProgress() {
	GinkgoHelper()
	for i := range b.progress {
		Eventually(b.progress[i].Load).Should(BeNumerically(">", b.progress[i].Load()+3), "worker %d", i)
	}
}

func (b *bank) transferring(move func(context.Context, *client.Tx, bankTransfer) error) func(context.Context) error {
	return func(ctx context.Context) error {
		id, payer := b.lastID.Add(1), rand.N(b.size)
		transfer := bankTransfer{payer, (payer + 1 + rand.N(b.size-1)) % b.size, 1 + rand.N[int64](100)}
		err := b.grid.Transact(ctx, func(tx *client.Tx) error {
			if err := move(ctx, tx, transfer); err != nil {
				return err
			}
			return b.journal.In(tx).Put(ctx, id, transfer)
		})
		b.mutex.Lock()
		defer b.mutex.Unlock()
		if err == nil {
			b.committed = append(b.committed, id)
		} else if !errors.Is(err, client.ErrOutcomeUnknown) {
			b.refused = append(b.refused, id)
		}
		return err
	}
}

func (b *bank) creditByKey(ctx context.Context, tx *client.Tx, account, amount int64) error {
	balance, _, err := b.accounts.In(tx).Get(ctx, account)
	if err != nil {
		return err
	}
	return b.accounts.In(tx).Put(ctx, account, balance+amount)
}

func (b *bank) byKey(ctx context.Context, tx *client.Tx, t bankTransfer) error {
	if err := b.creditByKey(ctx, tx, t.Payer, -t.Amount); err != nil {
		return err
	}
	return b.creditByKey(ctx, tx, t.Payee, t.Amount)
}

func (b *bank) bySQL(ctx context.Context, tx *client.Tx, t bankTransfer) error {
	_, err := tx.Exec(ctx, `UPDATE account SET balance = balance + CASE WHEN id = ? THEN ? ELSE ? END WHERE id IN (?, ?)`,
		t.Payer, -t.Amount, t.Amount, t.Payer, t.Payee)
	return err
}

func (b *bank) mixed(ctx context.Context, tx *client.Tx, t bankTransfer) error {
	if err := b.creditByKey(ctx, tx, t.Payer, -t.Amount); err != nil {
		return err
	}
	_, err := tx.Exec(ctx, `UPDATE account SET balance = balance + ? WHERE id = ?`, t.Amount, t.Payee)
	return err
}

func (b *bank) sumBySQL(ctx context.Context) error {
	var sum int64
	err := b.grid.QueryRow(ctx, `SELECT SUM(balance) FROM account`).Scan(&sum)
	if err == nil {
		Expect(sum).To(Equal(b.size * openingBalance))
	}
	return err
}

// sumByKey checks even the attempts that go on to fail: a transaction never sees a state that was not.
func (b *bank) sumByKey(ctx context.Context) error {
	var options []client.TxOption
	if rand.N(2) == 0 {
		options = append(options, client.ReadOnly())
	}
	return b.grid.Transact(ctx, func(tx *client.Tx) error {
		var sum int64
		for id := range b.size {
			balance, _, err := b.accounts.In(tx).Get(ctx, id)
			if err != nil {
				return err
			}
			sum += balance
		}
		Expect(sum).To(Equal(b.size * openingBalance))
		return nil
	}, options...)
}

func (b *bank) acknowledged() []int64 {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return slices.Clone(b.committed)
}

// expectBalancedBooks checks that the journal has the given transfers and explains every balance. It returns the journal's ids.
func expectBalancedBooks(ctx context.Context, grid *client.Grid, acknowledged []int64) (journaled map[int64]bool) {
	GinkgoHelper()
	journal, accounts := openCache[int64, bankTransfer](ctx, grid, "journal"), openCache[int64, int64](ctx, grid, "account")
	var transfers []client.Entry[int64, bankTransfer]
	var balances []client.Entry[int64, int64]
	Expect(grid.Transact(ctx, func(tx *client.Tx) (err error) {
		if transfers, err = client.Collect(journal.In(tx).Scan(ctx)); err == nil {
			balances, err = client.Collect(accounts.In(tx).Scan(ctx))
		}
		return err
	}, client.ReadOnly())).To(Succeed())
	journaled, explained := map[int64]bool{}, map[int64]int64{}
	for _, entry := range transfers {
		journaled[entry.Key] = true
		explained[entry.Value.Payer] -= entry.Value.Amount
		explained[entry.Value.Payee] += entry.Value.Amount
	}
	for _, entry := range balances {
		Expect(entry.Value).To(Equal(openingBalance+explained[entry.Key]), "account %d", entry.Key)
	}
	Expect(slices.DeleteFunc(acknowledged, func(id int64) bool { return journaled[id] })).To(BeEmpty(), "acknowledged transfers are missing")
	return journaled
}

var _ = DescribeTable("A bank's sum never varies, and every acknowledged transfer is there",
	func(ctx SpecContext, accounts int, options harness.Options, faults []fault) {
		options.Nodes, options.Proxied = 3, len(faults) > 0
		options.Config = node.Config{Partitions: 6}
		if len(faults) > 0 {
			options.Config.FailureTimeout = harness.QuickFailure
		}
		cluster := harness.Start(options)
		bank := startBank(ctx, cluster, int64(accounts))
		bank.awaitProgress()
		for _, harm := range faults {
			nodes := cluster.Running()
			harm(cluster, nodes[rand.N(len(nodes))], bank.awaitProgress)
			cluster.AwaitHealthy()
			bank.awaitProgress()
		}
		bank.stop()
		journaled := expectBalancedBooks(ctx, bank.grid, bank.acknowledged())
		Expect(slices.DeleteFunc(bank.refused, func(id int64) bool { return !journaled[id] })).To(BeEmpty(), "refused transfers were applied")
		By("writing every account, which nothing may still lock")
		Expect(bank.grid.Exec(ctx, `UPDATE account SET balance = 0`)).To(BeEquivalentTo(accounts))
	},
	Entry("when all fight over two accounts", 2, harness.Options{}, nil),
	Entry("when a node is killed", 12, harness.Options{Durable: true}, []fault{killNode}),
	Entry("with real processes", Label("norace"), 12, harness.Options{Processes: true, Durable: true},
		[]fault{killNode, pauseNode, isolateNode, replaceNode}),
	Entry("for long", Label("long"), 12, harness.Options{Processes: true, Durable: true},
		shuffledRounds(10, killNode, bounceNode, pauseNode, isolateNode, replaceNode, killAllNodes)),
)
