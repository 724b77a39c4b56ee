package commit

import (
	"maps"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Options say what kind of transaction to begin.
type Options struct {
	// ReadOnly transactions leave no trace at the partitions, and conflict with nothing.
	ReadOnly bool
	// Autocommit is a transaction of one statement, whose writes travel with its commit and have no size limit.
	Autocommit bool
	// Born is when the first attempt at the same work began; 0 for now.
	Born schema.Version
}

// Transaction is one attempt at a transaction. It does one thing at a time: each operation calls
// its done function exactly once, and only then may the next begin.
type Transaction struct {
	driver  *Driver
	number  uint64
	name    *messages.Transaction
	options Options

	// at is the snapshot, or 0 while there is none.
	at     schema.Version
	pinned []string
	// pinnedMap is the cluster as it was when the nodes were pinned.
	pinnedMap *messages.ClusterMap
	// steps counts the steps sent to each partition that may know the transaction.
	steps     map[uint32]uint32
	statement uint32
	// unsent holds the writes that will travel with the commit.
	unsent       plan
	bulk         bool
	writtenBytes int
	// decider is the first partition written, and valid once wrote is set.
	decider  uint32
	wrote    bool
	holding  bool
	deciding bool

	// interrupt ends the operation under way.
	interrupt func(error)
	readers   int
	age, idle int
	// ended is the answer to any operation after the end.
	ended error
}

// Begin opens a transaction, which costs nothing until it is used.
func (d *Driver) Begin(options Options) *Transaction {
	if options.Born == 0 {
		options.Born = d.clock.Now()
	}
	name := &messages.Transaction{Origin: d.origin, Sequence: d.lastSequence + 1, SettledBelow: d.settledBelow, Born: uint64(options.Born)}
	return d.adopt(name, options)
}

func (d *Driver) adopt(name *messages.Transaction, options Options) *Transaction {
	d.lastSequence++
	t := &Transaction{driver: d, number: d.lastSequence, name: name, options: options, steps: map[uint32]uint32{}, unsent: plan{}}
	d.open[t.number] = t
	return t
}

// Inherit gives the transaction the age of an earlier attempt. It has no effect once partitions know it.
func (t *Transaction) Inherit(born schema.Version) {
	if born != 0 && len(t.steps) == 0 {
		t.name = &messages.Transaction{Origin: t.name.Origin, Sequence: t.name.Sequence, SettledBelow: t.name.SettledBelow, Born: uint64(born)}
	}
}

// Abort ends the transaction without its writes, and fails the operation under way with cause.
// Once the decider has been asked, nobody else may abort: the driver only stops waiting.
func (t *Transaction) Abort(cause error) {
	if t.ended != nil {
		return
	}
	if t.deciding {
		cause = errOutcomeUnknown(cause)
	} else {
		t.dismissPartitions()
	}
	t.end(cause)
	if t.interrupt != nil {
		t.interrupt(cause)
	}
}

func (t *Transaction) dismissPartitions() {
	for _, partition := range t.partitions() {
		t.driver.network.ToPartition(int(partition), &messages.Finish{Partition: partition, Transaction: t.name})
	}
}

func (t *Transaction) end(answer error) {
	t.ended = answer
	for _, member := range t.pinned {
		t.driver.toMember(member, &messages.Unpin{Transaction: t.name})
	}
	delete(t.driver.open, t.number)
	t.driver.settle()
}

// operate starts an operation, unless the transaction is over. The function that body gets ends it.
func (t *Transaction) operate(done func(error), body func(finish func(error))) {
	if t.ended != nil {
		done(t.ended)
		return
	}
	t.interrupt = func(err error) {
		t.interrupt, t.idle = nil, 0
		done(err)
	}
	body(func(err error) {
		if dooms(err) {
			t.Abort(err)
		}
		if t.interrupt != nil {
			t.interrupt(err)
		}
	})
}

// stamp gives a step the transaction's present state.
func (t *Transaction) stamp(step *messages.Step, call uint64) {
	step.Transaction, step.Call, step.At = t.name, call, uint64(t.at)
	step.Statement, step.Holding = t.statement, t.holding
	if !t.options.ReadOnly && step.Goal != messages.Step_RESERVE && step.Goal != messages.Step_RESOLVE {
		t.steps[step.Partition]++
		step.Number = t.steps[step.Partition]
	}
}

// involve notes a partition that may hold something of the transaction, though no step went there.
func (t *Transaction) involve(partition uint32) {
	if _, known := t.steps[partition]; !known {
		t.steps[partition] = 0
	}
}

func (t *Transaction) partitions() []uint32 { return slices.Sorted(maps.Keys(t.steps)) }

func (t *Transaction) tick() {
	t.age++
	if t.interrupt == nil && t.readers == 0 {
		t.idle++
	}
	switch {
	case t.idle > idleTicks:
		t.Abort(schema.Errorf(schema.CodeTimeout, "the transaction was rolled back after lying idle for %v", schema.MaxTransactionIdle))
	case t.age%renewTicks == 0:
		for _, member := range t.pinned {
			t.driver.toMember(member, &messages.RenewPin{Transaction: t.name})
		}
		for _, partition := range t.partitions() {
			t.driver.network.ToPartition(int(partition), &messages.Renew{Partition: partition, Transaction: t.name})
		}
	}
}

// ErrOver is the answer of a transaction that was committed or rolled back.
func ErrOver() error {
	return schema.Errorf(schema.CodeTransactionState, "the transaction is over")
}

func errOutcomeUnknown(cause error) error {
	return schema.Errorf(schema.CodeOutcomeUnknown, "the commit may or may not have happened: %s", schema.AsError(cause).Message)
}

// then chains a step that runs only if the one before it succeeded.
func then(fail func(error), next func()) func(error) {
	return func(err error) {
		if err != nil {
			fail(err)
		} else {
			next()
		}
	}
}
