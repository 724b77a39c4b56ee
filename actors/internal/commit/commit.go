package commit

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Commit ends the transaction. Unless it fails with CodeOutcomeUnknown, a failure applied nothing.
//
// Every partition but the decider prepares; the decider then validates and commits in one step,
// and tells the others. One partition thus takes one round, and any number take two.
func (t *Transaction) Commit(done func(error)) {
	t.operate(done, func(finish func(error)) {
		t.stageClaims(func(*result) { t.commit(nil, func(*messages.StepReply) { finish(nil) }) })
	})
}

// stageClaims sends the unsent writes ahead if they may lead to claims, which then take their place.
// First it claims the ids that they bring.
func (t *Transaction) stageClaims(next func(*result)) {
	t.passIDs(t.unsent.requests(), func() {
		if !t.mayClaim() {
			next(&result{})
			return
		}
		t.send(t.unsent.steps(messages.Step_STAGE), t.orAbort(func(staged *result) {
			t.unsent = t.planChanges(staged.changes)
			next(staged)
		}))
	})
}

func (t *Transaction) mayClaim() bool {
	catalog := t.driver.network.Catalog()
	mayClaim := func(id uint32, version uint64) bool {
		table := catalog.Table(schema.TableID(id))
		return table == nil || table.Version != version || table.HasClaims()
	}
	for _, step := range t.unsent {
		if step.Delegated || step.ClaimIndex != 0 ||
			slices.ContainsFunc(step.Changes, func(c *messages.Change) bool { return mayClaim(c.Table, c.TableVersion) }) ||
			slices.ContainsFunc(step.Requests, func(r *messages.KeyRequest) bool { return mayClaim(r.Table, r.TableVersion) }) {
			return true
		}
	}
	return false
}

// commit calls committed with the decider's reply, or else aborts. A receipt is logged with the decision.
func (t *Transaction) commit(receipt *messages.Receipt, committed func(*messages.StepReply)) {
	if !t.wrote { // All its reads were of one snapshot, which is its place in the order.
		t.dismissPartitions()
		t.end(ErrOver())
		committed(nil)
		return
	}
	for partition := range t.steps {
		t.unsent.at(partition)
	}
	decide := t.unsent.at(t.decider)
	decide.Goal, decide.Receipt = messages.Step_DECIDE, receipt
	delete(t.unsent, t.decider)
	prepares := t.unsent.steps(messages.Step_PREPARE)
	for _, step := range prepares {
		step.Decider = t.decider
		decide.Prepared = append(decide.Prepared, step.Partition)
	}
	t.send(prepares, t.orAbort(func(prepared *result) {
		for _, reply := range prepared.last {
			decide.Proposed = max(decide.Proposed, reply.Version)
		}
		t.decide(decide, committed)
	}))
}

func (t *Transaction) decide(step *messages.Step, committed func(*messages.StepReply)) {
	t.deciding = true
	t.send([]*messages.Step{step}, func(result *result, err error) {
		reply := result.last[step.Partition]
		// The decider logs an abort before it answers with an error, so only silence leaves doubt.
		t.deciding = result.unanswered
		if err != nil {
			t.Abort(err)
			return
		}
		if reply.Repeated {
			t.dismissPartitions()
		}
		t.driver.clock.Observe(schema.Version(reply.Version))
		t.end(ErrOver())
		committed(reply)
	})
}

// resolve asks the decider how a commit that another driver ran has ended, and aborts it if it has not.
func (t *Transaction) resolve(decider uint32, done func(error)) {
	t.operate(done, func(finish func(error)) {
		t.decide(&messages.Step{Partition: decider, Goal: messages.Step_RESOLVE}, func(*messages.StepReply) { finish(nil) })
	})
}
