package commit

import (
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Write makes one statement's changes: all of them, or none, and then the transaction goes on.
func (t *Transaction) Write(changes *entries.Changes, done func(error)) {
	t.operate(done, func(finish func(error)) {
		if err := t.admit(changes.Bytes()); err != nil {
			finish(err)
			return
		}
		t.generateIDs(changes, then(finish, func() {
			work := t.planChanges(changes.List())
			if t.options.Autocommit {
				t.unsent = work
				finish(nil)
				return
			}
			t.ensureSnapshot(then(finish, func() { t.runStatement(work, func(_ *result, err error) { finish(err) }) }))
		}))
	})
}

// RunKeys runs a client's requests as one statement, after checking what it had seen by itself.
func (t *Transaction) RunKeys(request *messages.TxRequest, done func([]*messages.KeyReply, error)) {
	var replies []*messages.KeyReply
	t.operate(func(err error) { done(replies, err) }, func(finish func(error)) {
		work, err := t.planKeys(request)
		if err != nil {
			finish(err)
			return
		}
		run := func() {
			t.runStatement(work, func(result *result, err error) {
				if err == nil {
					replies = result.repliesTo(request.Requests)
				}
				finish(err)
			})
		}
		t.passIDs(request.Requests, func() { t.ensureSnapshot(then(finish, run)) })
	})
}

// LiftSizeLimit leaves the nodes' memory as the only bound on the transaction's writes.
func (t *Transaction) LiftSizeLimit() { t.bulk = true }

// admit counts bytes that the transaction is about to write.
func (t *Transaction) admit(bytes int) error {
	if t.options.ReadOnly {
		return errReadOnly()
	}
	if len(t.unsent) > 0 {
		return schema.Errorf(schema.CodeTransactionState, "a statement that commits by itself writes only once")
	}
	if !t.options.Autocommit && !t.bulk && t.writtenBytes+bytes > schema.MaxTransactionBytes {
		return schema.Errorf(schema.CodeLimit, "the transaction's writes exceed the limit of %d MiB", schema.MaxTransactionBytes>>20)
	}
	t.writtenBytes += bytes
	return nil
}

func (t *Transaction) noteWrite(partition uint32) {
	if !t.wrote {
		t.wrote, t.decider = true, partition
	}
}

func (t *Transaction) planChanges(changes []*messages.Change) plan {
	work := plan{}
	for _, change := range changes {
		t.noteWrite(change.Partition)
		step := work.at(change.Partition)
		step.Changes = append(step.Changes, change)
	}
	return work
}

func (t *Transaction) planKeys(request *messages.TxRequest) (plan, error) {
	work := plan{}
	for _, seen := range request.Seen {
		step := work.at(seen.Partition)
		step.Seen = append(step.Seen, seen)
	}
	for _, keys := range request.Requests {
		if keys.Writes() {
			if err := t.admit(len(keys.Rows)); err != nil {
				return nil, err
			}
			t.noteWrite(keys.Partition)
		}
		step := work.at(keys.Partition)
		step.Requests = append(step.Requests, keys)
	}
	return work, nil
}

// repliesTo puts the partitions' replies back in the order of the requests.
func (r *result) repliesTo(requests []*messages.KeyRequest) (replies []*messages.KeyReply) {
	taken := map[uint32]int{}
	for _, request := range requests {
		replies = append(replies, r.last[request.Partition].Replies[taken[request.Partition]])
		taken[request.Partition]++
	}
	return replies
}

// runStatement stages the work and then the claims that it leads to, and undoes both if either fails.
func (t *Transaction) runStatement(work plan, done func(*result, error)) {
	t.statement++
	undo := func(failed *result, err error) {
		if failed.unanswered || dooms(err) {
			t.Abort(err)
		} else if t.options.ReadOnly {
			done(nil, err)
		} else {
			t.send(t.everywhere().steps(messages.Step_UNDO), t.orAbort(func(*result) { done(nil, err) }))
		}
	}
	t.send(work.steps(messages.Step_STAGE), func(staged *result, err error) {
		if err != nil {
			undo(staged, err)
			return
		}
		t.send(t.planChanges(staged.changes).steps(messages.Step_STAGE), func(claimed *result, err error) {
			if err != nil {
				undo(claimed, err)
				return
			}
			done(staged, nil)
		})
	})
}

// orAbort ends a round whose failure is the transaction's.
func (t *Transaction) orAbort(next func(*result)) func(*result, error) {
	return func(result *result, err error) {
		if err != nil {
			t.Abort(err)
		} else {
			next(result)
		}
	}
}

// generateIDs numbers the rows that need it, from the table's counter in one partition.
func (t *Transaction) generateIDs(changes *entries.Changes, done func(error)) {
	count, table := changes.Unnumbered(), changes.Table()
	if count == 0 && changes.HighestID() == 0 {
		done(nil)
		return
	}
	t.reserveIDs(table, count, changes.HighestID(), func(first int64) { done(changes.Number(first)) })
}

// passIDs moves each table's counter past the ids that writes by key bring along.
func (t *Transaction) passIDs(requests []*messages.KeyRequest, next func()) {
	catalog := t.driver.network.Catalog()
	for i, request := range requests {
		table := catalog.Table(schema.TableID(request.Table))
		if table == nil {
			continue
		}
		if highest := entries.HighestIDIn(table, request); highest > 0 {
			t.reserveIDs(table, 0, highest, func(int64) { t.passIDs(requests[i+1:], next) })
			return
		}
	}
	next()
}

// reserveIDs takes consecutive ids above a floor.
func (t *Transaction) reserveIDs(table *schema.Table, count int, floor int64, next func(first int64)) {
	step := &messages.Step{
		Partition: uint32(int(table.ID) % t.driver.Partitions()), Goal: messages.Step_RESERVE,
		Tables: []uint32{uint32(table.ID)}, IdCount: uint64(count), IdFloor: uint64(max(table.IDFloor, floor)),
	}
	t.send([]*messages.Step{step}, t.orAbort(func(result *result) { next(int64(result.last[step.Partition].FirstId)) }))
}
