package commit

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Scope is what a statement may read.
type Scope struct {
	// Partitions is nil for all of them.
	Partitions []int
	Replicated []schema.TableID
	// ForUpdate asks for what the statement reads to be locked.
	ForUpdate bool
}

// StartRead gives the snapshot for a statement, and keeps the transaction from idling until EndRead.
// What a rehearsal reads is not noted as read, but as wanted by the next Lock.
func (t *Transaction) StartRead(scope Scope, rehearsal bool, done func(*messages.Snapshot, error)) {
	snapshot := &messages.Snapshot{Transaction: t.name, Tracked: !t.options.ReadOnly, Rehearsal: rehearsal}
	t.readers++
	t.operate(func(err error) { done(snapshot, err) }, func(finish func(error)) {
		if scope.ForUpdate && t.options.ReadOnly {
			finish(errReadOnly())
			return
		}
		t.ensureSnapshot(then(finish, func() {
			snapshot.At = uint64(t.at)
			t.involveScope(scope)
			t.awaitReplicated(scope.Replicated, snapshot, finish)
		}))
	})
}

// EndRead follows each StartRead, even one that failed.
func (t *Transaction) EndRead() { t.readers-- }

func (t *Transaction) ensureSnapshot(done func(error)) {
	if t.at != 0 {
		done(nil)
		return
	}
	t.pin(done)
}

func (t *Transaction) involveScope(scope Scope) {
	if t.options.ReadOnly {
		return
	}
	if scope.Partitions == nil {
		for partition := range t.driver.Partitions() {
			t.involve(uint32(partition))
		}
	}
	for _, partition := range scope.Partitions {
		t.involve(uint32(partition))
	}
}

// awaitReplicated has the replicated partition's primary vouch for the snapshot, so that any
// node can then read its own copy.
func (t *Transaction) awaitReplicated(tables []schema.TableID, snapshot *messages.Snapshot, done func(error)) {
	if len(tables) == 0 {
		done(nil)
		return
	}
	step := &messages.Step{Partition: uint32(t.driver.Partitions()), Goal: messages.Step_AWAIT, Rehearsal: snapshot.Rehearsal}
	for _, table := range tables {
		step.Tables = append(step.Tables, uint32(table))
	}
	t.send([]*messages.Step{step}, func(result *result, err error) {
		reply := result.last[step.Partition]
		snapshot.ReplicatedWrites = result.changes
		snapshot.ReplicatedEpoch, snapshot.ReplicatedSequence = reply.GetLogEpoch(), reply.GetLogSequence()
		done(err)
	})
}

// Lock waits for locks on what was last rehearsed and on the requests' keys. It then moves the
// snapshot past whoever held them, which fails if anything read earlier has changed.
func (t *Transaction) Lock(requests []*messages.KeyRequest, done func(error)) {
	t.operate(done, func(finish func(error)) { t.lock(requests, finish) })
}

func (t *Transaction) lock(requests []*messages.KeyRequest, done func(error)) {
	locks := t.everywhere()
	for _, request := range requests {
		step := locks.at(request.Partition)
		step.Requests = append(step.Requests, request)
	}
	t.lockInOrder(locks.steps(messages.Step_LOCK), then(done, func() {
		if t.at == 0 {
			done(nil)
			return
		}
		t.pin(then(done, func() {
			t.send(t.everywhere().steps(messages.Step_STAGE), func(_ *result, err error) { done(err) })
		}))
	}))
}

// lockInOrder takes one partition after another, so a statement that holds nothing yet simply
// queues behind another's locks, where asking everywhere at once could deadlock with it.
func (t *Transaction) lockInOrder(steps []*messages.Step, done func(error)) {
	if len(steps) == 0 {
		done(nil)
		return
	}
	t.send(steps[:1], func(result *result, err error) {
		t.holding = t.holding || result.last[steps[0].Partition].GetLocked()
		then(done, func() { t.lockInOrder(steps[1:], done) })(err)
	})
}

// everywhere plans an empty step for each partition involved.
func (t *Transaction) everywhere() plan {
	everywhere := plan{}
	for partition := range t.steps {
		everywhere.at(partition)
	}
	return everywhere
}

func errReadOnly() error {
	return schema.Errorf(schema.CodeTransactionState, "a read-only transaction cannot write or lock")
}
