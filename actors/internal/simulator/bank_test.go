package simulator

import (
	"errors"
	"maps"
	"slices"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/schema"
)

const accountCount = 5

var _ = Describe("Transactions", func() {
	It("are serializable, and wholly applied or absent, under every fault", func() {
		forSeeds(1, 10, bankScenario)
	})

	It("stay so for a thousand seeds", Label("norace"), func() {
		forSeeds(11, 1000, bankScenario)
	})

	It("stay so for fifty thousand", Label("long"), func() {
		forSeeds(1001, 50_000, bankScenario)
	})

	It("happen the same way whenever a seed is replayed", func() {
		first, second := newWorld(7), newWorld(7)
		Expect(bankScenario(first)).To(Succeed())
		Expect(bankScenario(second)).To(Succeed())
		Expect(second.random.Uint64()).To(Equal(first.random.Uint64()))
	})

	DescribeTable("are caught out when a safeguard is broken", Label("norace"), func(broken sabotage, symptom string) {
		var err error
		for seed := uint64(1); seed <= 300 && err == nil; seed++ {
			w := newWorld(seed)
			w.sabotage = broken
			err = bankScenario(w)
		}
		Expect(err).To(MatchError(ContainSubstring(symptom)))
	},
		Entry("the validation of reads by key", sabotage{unvalidatedReads: true}, "the journal explains"),
		Entry("the validation of searches", sabotage{unvalidatedScans: true}, "on duty"),
	)
})

// bank is a workload whose every committed state can be checked.
//
// A transfer changes two balances and adds itself to the journal, so the journal explains every
// balance. A guard goes on duty only on finding nobody there, which is write skew unless searches
// are validated. Seats have a value that is unique across partitions.
type bank struct {
	*world
	accounts, reserve, journal, duty, seats *schema.Table

	transfers []*transfer
	tellers   []*teller
	closing   bool
	// audits counts those that were begun after closing, and completed.
	audits int
}

type transfer struct {
	id, from, to, amount int64
	// outcome is "" while it is unknown.
	outcome outcome
	endedAt time.Duration
}

type outcome string

const (
	committed outcome = "committed"
	aborted   outcome = "aborted"
)

func bankScenario(w *world) error {
	b := &bank{
		world: w, accounts: w.define("accounts", false), reserve: w.define("reserve", true),
		journal: w.define("journal", false), duty: w.define("duty", false), seats: w.defineUnique("seats"),
	}
	for range 2 {
		b.tellers = append(b.tellers, newTeller(b))
	}
	for _, work := range []func(*process){b.transferBySQL, b.changeGuard, b.changeGuard, b.audit} {
		b.keepStarting(work)
	}
	w.storm()
	b.closing = true
	err := w.calm(b.finished)
	if !slices.ContainsFunc(b.transfers, func(t *transfer) bool { return t.outcome == committed }) && !b.ruined() {
		err = errors.Join(err, errors.New("no transfer was ever committed"))
	}
	return err
}

// defineUnique is define for a table whose second column is unique.
func (w *world) defineUnique(name string) *schema.Table {
	table := w.define(name, false).Clone()
	table.AddIndex(schema.Index{Name: "one_each", Unique: true, Columns: []schema.IndexColumn{{Column: table.Columns[1].ID}}})
	next, err := w.catalog.Apply(&schema.Edit{Base: w.catalog.Version, Tables: []*schema.Table{table}})
	w.must(err)
	w.catalog = next
	return next.Table(table.ID)
}

// keepStarting starts work on one node after another, whether or not the last has ended, until an audit has closed the books.
func (b *bank) keepStarting(work func(*process)) {
	if p := pick(b.world, b.nodes).process; p != nil {
		p.do(func() {
			if p.clusterMap != nil {
				work(p)
			}
		})
	}
	if b.audits == 0 {
		b.after(b.upTo(600*time.Millisecond), func() { b.keepStarting(work) })
	}
}

// ruined reports that some partition is gone for good, so that nothing more can be demanded.
func (b *bank) ruined() bool {
	for partition := range b.partitions + 1 {
		if b.perished(partition) {
			return true
		}
	}
	return false
}

// finished demands a last audit, and that nothing is left locked, prepared or pinned.
func (b *bank) finished() bool {
	if b.ruined() {
		return true
	}
	return b.audits > 0 && !slices.ContainsFunc(b.nodes, func(n *node) bool {
		p := n.process
		if p == nil || p.driver.Open() > 0 || p.clock.Pinned() {
			return true
		}
		for partition := range p.copies {
			for _, k := range b.inSync(partition) {
				if k.Held().Unsettled() > 0 {
					return true
				}
			}
		}
		return false
	})
}

func (b *bank) newTransfer() *transfer {
	from := b.random.Int64N(accountCount)
	t := &transfer{id: int64(len(b.transfers)), from: from, to: (from + 1 + b.random.Int64N(accountCount-1)) % accountCount, amount: 1 + b.random.Int64N(1000)}
	b.transfers = append(b.transfers, t)
	return t
}

func (b *bank) conclude(t *transfer, err error) {
	b.trace("transfer %v ends: %v", *t, err)
	switch t.endedAt = b.now; {
	case err == nil:
		t.outcome = committed
	case !errors.Is(err, schema.CodeOutcomeUnknown):
		t.outcome = aborted
	}
}

// tableOf puts one account in the replicated table. An account with no row has nothing in it.
func (b *bank) tableOf(account int64) *schema.Table {
	if account == 0 {
		return b.reserve
	}
	return b.accounts
}

func pair(key, value int64) schema.Row {
	return schema.Row{schema.IntValue(key), schema.IntValue(value)}
}

func (b *bank) audit(p *process) {
	began, closing := b.now, b.closing && !slices.ContainsFunc(b.tellers, func(t *teller) bool { return t.busy })
	t := p.driver.Begin(commit.Options{ReadOnly: true})
	all := statement{process: p, transaction: t, tables: []*schema.Table{b.accounts, b.reserve, b.journal, b.duty, b.seats, b.claims()}}
	all.run(false, func(first contents, err error) {
		if err != nil {
			t.Abort(err)
			return
		}
		b.checkBooks(first, began)
		b.checkRules(first)
		if closing {
			b.audits++
		}
		// Partitions may move before the second look.
		p.after(b.upTo(2*time.Second), func() {
			all.run(false, func(second contents, err error) {
				if t.Abort(commit.ErrOver()); err == nil && !maps.EqualFunc(first, second, maps.Equal) {
					b.fail("one snapshot showed %v and then %v", first, second)
				}
			})
		})
	})
}

func (b *bank) checkBooks(found contents, began time.Duration) {
	explained := map[int64]int64{}
	for _, t := range b.transfers {
		_, journaled := found[b.journal.ID][t.id]
		if journaled {
			explained[t.from] -= t.amount
			explained[t.to] += t.amount
		}
		if journaled && t.outcome == aborted || !journaled && t.outcome == committed && t.endedAt < began {
			b.fail("an audit begun at %v finds transfer %v journaled: %v", began, *t, journaled)
		}
	}
	for account := range int64(accountCount) {
		if balance := found[b.tableOf(account).ID][account]; balance != explained[account] {
			b.fail("account %d holds %d, where the journal explains %d", account, balance, explained[account])
		}
	}
}

func (b *bank) checkRules(found contents) {
	if len(found[b.duty.ID]) > 1 {
		b.fail("more than one guard is on duty: %v", found[b.duty.ID])
	}
	seats := found[b.seats.ID]
	if values := slices.Compact(slices.Sorted(maps.Values(seats))); len(values) != len(seats) || found.claims(b) != len(seats) {
		b.fail("the seats %v are not unique, or do not match their %d claims", seats, found.claims(b))
	}
}

func (b *bank) claims() *schema.Table { return b.catalog.Table(b.seats.Indexes[0].Claims) }

func (c contents) claims(b *bank) int { return len(c[b.claims().ID]) }
