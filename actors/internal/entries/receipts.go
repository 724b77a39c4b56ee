package entries

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// forgetTicks is how long a silent sender is remembered, at least. It is far beyond any retry.
const forgetTicks = int(10 * time.Minute / TickInterval)

// receipts remember, by sender, the outcomes of the writes and transactions that may still be repeated.
type receipts map[uint64]*ledger

type ledger struct {
	settledBelow uint64
	// unsettled is in order of sequence.
	unsettled []receipt
	active    bool
}

type receipt struct {
	sequence, count uint64
	rows            []byte
}

// find returns the receipt of an earlier delivery. It fails for one so late that its sender has moved on.
func (r receipts) find(sender, sequence uint64) (*receipt, error) {
	ledger := r[sender]
	if ledger == nil {
		return nil, nil
	}
	if sequence < ledger.settledBelow {
		return nil, schema.Errorf(schema.CodeProtocol, "request %d was already settled by its sender", sequence)
	}
	if i, found := ledger.search(sequence); found {
		return &ledger.unsettled[i], nil
	}
	return nil, nil
}

func (l *ledger) search(sequence uint64) (int, bool) {
	if n := len(l.unsettled); n == 0 || l.unsettled[n-1].sequence < sequence {
		return n, false
	}
	return slices.BinarySearchFunc(l.unsettled, sequence, func(r receipt, sequence uint64) int { return cmp.Compare(r.sequence, sequence) })
}

// add keeps the first receipt for each sequence. A sender with no id gets none.
func (r receipts) add(sender, settledBelow uint64, added receipt) {
	if sender == 0 {
		return
	}
	l := r[sender]
	if l == nil {
		l = &ledger{}
		r[sender] = l
	}
	l.active = true
	if settledBelow > l.settledBelow {
		l.settledBelow = settledBelow
		settled, _ := l.search(settledBelow)
		l.unsettled = slices.Delete(l.unsettled, 0, settled)
	}
	if i, found := l.search(added.sequence); !found {
		l.unsettled = slices.Insert(l.unsettled, i, added)
	}
}

// end notes a transaction's commit, or its abort if version is 0.
func (r receipts) end(name *messages.Transaction, version uint64) {
	r.add(name.GetOrigin(), name.GetSettledBelow(), receipt{sequence: name.GetSequence(), count: version})
}

// outcome reports whether a transaction has ended here and, as far as is remembered, when it committed.
func (r receipts) outcome(name *messages.Transaction) (version uint64, ended bool) {
	found, err := r.find(name.GetOrigin(), name.GetSequence())
	if found != nil {
		return found.count, true
	}
	return 0, err != nil
}

func (r receipts) tick(ticks int) {
	if ticks%forgetTicks != 0 {
		return
	}
	for sender, ledger := range r {
		if !ledger.active {
			delete(r, sender)
		}
		ledger.active = false
	}
}

// records would rebuild the receipts.
func (r receipts) records() (records []*messages.Record) {
	for _, sender := range slices.Sorted(maps.Keys(r)) {
		for _, kept := range r[sender].unsettled {
			records = append(records, &messages.Record{Receipt: &messages.Receipt{
				Client: sender, SettledBelow: r[sender].settledBelow, Sequence: kept.sequence, Count: kept.count, Rows: kept.rows,
			}})
		}
	}
	return records
}

func ownerOf(name *messages.Transaction) clock.Owner {
	return clock.Owner{Origin: name.GetOrigin(), Sequence: name.GetSequence()}
}

func compareOwners(a, b clock.Owner) int {
	return cmp.Or(cmp.Compare(a.Origin, b.Origin), cmp.Compare(a.Sequence, b.Sequence))
}

// sortedOwners orders a map's keys, so that a simulation's seed replays.
func sortedOwners[T any](byOwner map[clock.Owner]T) []clock.Owner {
	return slices.SortedFunc(maps.Keys(byOwner), compareOwners)
}
