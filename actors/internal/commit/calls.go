package commit

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// call is a message that is sent again until it is answered. Its receiver tells repeats from news.
type call struct {
	id    uint64
	owner *Transaction
	// send reports false if there is no longer anybody to ask.
	send func() bool
	// done gets no reply if the call was given up.
	done    func(reply proto.Message, err error)
	age     int
	refusal error
}

func (d *Driver) newCall(owner *Transaction) *call {
	d.lastCall++
	c := &call{id: d.lastCall, owner: owner}
	d.calls[c.id] = c
	return c
}

func (d *Driver) answer(id uint64, reply proto.Message, err error) {
	c := d.calls[id]
	if c == nil {
		return
	}
	switch schema.CodeOf(err) {
	case schema.CodeMoved, schema.CodeUnavailable, schema.CodeOutcomeUnknown, schema.CodeNodeLost:
		c.refusal = err // The partition is between primaries: the next one will know.
	case schema.CodePartitionLost, schema.CodeDisk, schema.CodeClosed, schema.CodeInternal, schema.CodeCorrupt:
		d.finishCall(c, nil, err) // That is no word on what the step did.
	default:
		d.finishCall(c, reply, err)
	}
}

func (d *Driver) finishCall(c *call, reply proto.Message, err error) {
	delete(d.calls, c.id)
	if c.owner.ended == nil {
		c.done(reply, err)
	}
}

func (d *Driver) chase(c *call) {
	c.age++
	switch {
	case c.owner.ended != nil:
		delete(d.calls, c.id)
	case c.age > patienceTicks:
		silence := schema.Errorf(schema.CodeUnavailable, "part of the cluster gave no answer for %v", schema.MaxLockWait)
		if c.refusal != nil {
			silence = schema.Errorf(schema.CodeUnavailable, "%s", schema.AsError(c.refusal).Message)
		}
		d.finishCall(c, nil, silence)
	case c.refusal != nil || c.age%resendTicks == 0:
		if !c.send() {
			d.finishCall(c, nil, nil)
		}
	}
}

// round is steps under way at several partitions at once, each of which takes its own one at a time.
type round struct {
	t       *Transaction
	pending int
	result  result
	done    func(*result, error)
	err     error
}

// result is what a round's replies said.
type result struct {
	// last is each partition's reply to the step that bore the round's goal.
	last map[uint32]*messages.StepReply
	// changes are those of all replies.
	changes []*messages.Change
	// unanswered is set if a step was given up, and so may yet take effect.
	unanswered bool
}

// send runs the steps, splitting any that is too large for one message. It waits for every
// partition, so that a failed statement can be undone, unless a failure dooms the transaction.
func (t *Transaction) send(steps []*messages.Step, done func(*result, error)) {
	r := &round{t: t, pending: len(steps), done: done, result: result{last: make(map[uint32]*messages.StepReply, len(steps))}}
	if len(steps) == 0 {
		done(&r.result, nil)
	}
	for _, step := range steps {
		r.next(split(step))
	}
}

// next sends the first of one partition's remaining steps.
func (r *round) next(queue []*messages.Step) {
	t, step := r.t, queue[0]
	c := t.driver.newCall(t)
	t.stamp(step, c.id)
	askedFormer := false
	c.send = func() bool {
		// A former primary that has been asked and refuses was deposed, and sealed nothing.
		former := t.driver.network.Map().FormerPrimary(t.PinnedMap(), int(step.Partition))
		if former != nil && step.Goal == messages.Step_STAGE && (!askedFormer || c.refusal == nil) {
			askedFormer, c.refusal = true, nil
			t.driver.network.ToCopy(former, int(step.Partition), step)
		} else {
			t.driver.network.ToPartition(int(step.Partition), step)
		}
		return true
	}
	c.done = func(message proto.Message, err error) {
		reply, _ := message.(*messages.StepReply)
		r.answered(queue, reply, err)
	}
	c.send()
}

func (r *round) answered(queue []*messages.Step, reply *messages.StepReply, err error) {
	if r.pending == 0 {
		return
	}
	step := queue[0]
	r.err = cmp.Or(r.err, err)
	r.result.unanswered = r.result.unanswered || reply == nil
	r.result.changes = append(r.result.changes, reply.GetChanges()...)
	if step.Goal != messages.Step_COLLECT && r.result.last[step.Partition] == nil {
		r.result.last[step.Partition] = reply
	}
	switch {
	case r.err == nil && len(queue) > 1:
		r.next(queue[1:])
	case r.err == nil && reply.GetMore():
		r.next([]*messages.Step{{Partition: step.Partition}})
	case r.pending == 1 || r.result.unanswered || dooms(err):
		r.pending = 0
		r.done(&r.result, cmp.Or(err, r.err))
	default:
		r.pending--
	}
}

// split puts all but the last of a step's changes in steps of their own, if they are large.
func split(step *messages.Step) (queue []*messages.Step) {
	for {
		size := 0
		fitting := slices.IndexFunc(step.Changes, func(change *messages.Change) bool {
			full := size >= schema.ChangeChunkBytes
			size += len(change.Rows)
			return full
		})
		if fitting < 0 {
			return append(queue, step)
		}
		queue = append(queue, &messages.Step{Partition: step.Partition, Goal: messages.Step_COLLECT, Changes: step.Changes[:fitting]})
		step.Changes = step.Changes[fitting:]
	}
}

// dooms tells a failure that ends the transaction from one that fails only its statement.
func dooms(err error) bool {
	code := schema.CodeOf(err)
	return code.Retryable() && code != schema.CodeSchemaChanged
}

// plan is steps not yet sent, by partition.
type plan map[uint32]*messages.Step

func (p plan) at(partition uint32) *messages.Step {
	if p[partition] == nil {
		p[partition] = &messages.Step{Partition: partition}
	}
	return p[partition]
}

// requests lists the plan's requests by key.
func (p plan) requests() (requests []*messages.KeyRequest) {
	for _, step := range p {
		requests = append(requests, step.Requests...)
	}
	return requests
}

// steps lists the plan in order, each step with the goal.
func (p plan) steps(goal messages.Step_Goal) []*messages.Step {
	steps := make([]*messages.Step, 0, len(p))
	for _, step := range p {
		step.Goal = goal
		steps = append(steps, step)
	}
	slices.SortFunc(steps, func(a, b *messages.Step) int { return cmp.Compare(a.Partition, b.Partition) })
	return steps
}
