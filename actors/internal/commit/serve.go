package commit

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// OptimisticAttempts is how often work is tried before it locks what it reads, which guarantees progress.
const OptimisticAttempts = 2

// hastyAttempts is how often the driver's own work is retried at once, before it waits a tick each time.
const hastyAttempts = 8

// serveClient runs a transaction that its client has kept to itself until the end.
func (d *Driver) serveClient(client any, request *messages.TxRequest) {
	reply := func(err error) {
		d.network.Reply(client, &messages.TxReply{Id: request.Id, Error: messages.FromError(err)})
	}
	if err := d.checkOwnTransaction(request); err != nil {
		if request.Action == messages.TxRequest_RESOLVE {
			err = errOutcomeUnknown(err) // Any other failure would say that the commit did not happen.
		}
		reply(err)
		return
	}
	t := d.adopt(request.Transaction, Options{})
	if request.Action == messages.TxRequest_RESOLVE {
		t.resolve(request.Partitions[0], reply)
		return
	}
	for _, partition := range request.Partitions {
		t.involve(partition)
		t.holding = true
	}
	var err error
	if t.unsent, err = t.planKeys(request); err != nil {
		t.Abort(err)
	}
	t.Commit(reply)
}

func (d *Driver) checkOwnTransaction(request *messages.TxRequest) error {
	wellFormed := map[messages.TxRequest_Action]bool{
		messages.TxRequest_COMMIT:  len(request.Requests) > 0 && request.Requests[0].Writes(),
		messages.TxRequest_RESOLVE: len(request.Partitions) == 1,
		messages.TxRequest_RELEASE: len(request.Requests) == 0,
	}
	if !wellFormed[request.Action] || request.Transaction.GetOrigin() == 0 {
		return schema.Errorf(schema.CodeProtocol, "malformed %v of a transaction outside a session", request.Action)
	}
	return d.CheckPartitions(request)
}

// CheckPartitions refuses a client's request that names a partition which the cluster does not have.
func (d *Driver) CheckPartitions(request *messages.TxRequest) error {
	last := d.Partitions()
	if last < 0 {
		return errNotJoined()
	}
	beyond := func(partition uint32) bool { return int(partition) > last }
	if slices.ContainsFunc(request.Partitions, beyond) ||
		slices.ContainsFunc(request.Seen, func(seen *messages.Seen) bool { return beyond(seen.Partition) }) ||
		slices.ContainsFunc(request.Requests, func(keys *messages.KeyRequest) bool { return beyond(keys.Partition) }) {
		return schema.Errorf(schema.CodeProtocol, "the request names a partition beyond the last, %d", last)
	}
	return nil
}

// serveDelegated runs a write by key that its partition cannot apply alone, since it claims unique
// values or ids. That partition decides, and so still applies the request only once.
func (d *Driver) serveDelegated(client any, request *messages.KeyRequest) {
	var answer *messages.KeyReply
	attempt := func(t *Transaction, finish func(error)) {
		t.noteWrite(request.Partition)
		t.unsent[request.Partition] = &messages.Step{Partition: request.Partition, Requests: []*messages.KeyRequest{request}, Delegated: true}
		t.stageClaims(func(staged *result) {
			answer = staged.last[request.Partition].Replies[0]
			t.commit(request.Receipt(answer), func(decided *messages.StepReply) {
				if decided.Repeated {
					answer = decided.Replies[0]
				}
				answer = &messages.KeyReply{Rows: answer.Rows, Count: answer.Count, Version: decided.GetVersion()}
				finish(nil)
			})
		})
	}
	d.persist(request, attempt, func(err error) {
		if err != nil {
			answer = &messages.KeyReply{Error: messages.FromError(err)}
		}
		answer.Id = request.Id
		d.network.Reply(client, answer)
	})
}

func (d *Driver) serveBackfill(batch *messages.Backfill) {
	attempt := func(t *Transaction, finish func(error)) {
		t.unsent[batch.Partition] = &messages.Step{Partition: batch.Partition, Requests: []*messages.KeyRequest{batch.Rows}, ClaimIndex: batch.Index}
		t.stageClaims(func(*result) { t.commit(nil, func(*messages.StepReply) { finish(nil) }) })
	}
	d.persist(batch.Rows, attempt, func(err error) {
		d.network.ToPartition(int(batch.Partition), &messages.Backfilled{Partition: batch.Partition, Batch: batch.Batch, Error: messages.FromError(err)})
	})
}

// persist repeats an attempt at work on the request's keys while it conflicts.
func (d *Driver) persist(keys *messages.KeyRequest, attempt func(t *Transaction, finish func(error)), done func(error)) {
	options, attempts := Options{Autocommit: true, Born: d.clock.Now()}, 0
	var try func()
	conclude := func(err error) {
		switch {
		case schema.CodeOf(err) != schema.CodeConflict || attempts > patienceTicks:
			done(err)
		case attempts < hastyAttempts:
			try()
		default:
			d.nextTick = append(d.nextTick, try)
		}
	}
	try = func() {
		t := d.Begin(options)
		t.operate(conclude, func(finish func(error)) {
			if attempts++; attempts <= OptimisticAttempts {
				attempt(t, finish)
				return
			}
			t.lock([]*messages.KeyRequest{keys}, then(t.Abort, func() { attempt(t, finish) }))
		})
	}
	try()
}
