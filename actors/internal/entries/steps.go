package entries

import (
	"errors"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// conversation is a workspace's place in the series of steps that its driver sends and repeats.
type conversation struct {
	step uint32
	// reply is the answer to that step, or nil while it waits.
	reply *messages.StepReply
	// collected are the changes that have come ahead of their step.
	collected []*messages.Change
	// outgoing are the changes that have yet to fit in a reply.
	outgoing []*messages.Change
	// silence counts the ticks since the driver was last heard.
	silence int
	over    bool
}

func (m *Machine) handleStep(sender any, step *messages.Step) {
	if !isWellFormed(step) {
		m.host.Reply(sender, Refuse(step, schema.Errorf(schema.CodeProtocol, "malformed step of a transaction")))
		return
	}
	if step.Number == 0 {
		m.handlePassingStep(sender, step)
		return
	}
	if version, ended := m.outcomeOf(step.Transaction); ended {
		m.host.Reply(sender, m.answerEnded(step, version))
		return
	}
	w := m.workspaceOf(step.Transaction)
	switch {
	case w.prepared != nil:
		m.host.Reply(sender, &messages.StepReply{Call: step.Call, Version: w.prepared.Proposed})
	case step.Number == w.step+1:
		w.step, w.reply = step.Number, nil
		m.pursue(sender, w, step)
	case step.Number > w.step:
		m.discard(w)
		m.host.Reply(sender, m.answerEnded(step, 0))
	case step.Number == w.step && w.reply != nil:
		m.host.Reply(sender, w.reply)
	}
}

func isWellFormed(step *messages.Step) bool {
	switch step.Goal {
	case messages.Step_RESERVE:
		return len(step.Tables) == 1
	case messages.Step_PREPARE, messages.Step_DECIDE, messages.Step_LOCK:
		return step.Transaction != nil && step.Number > 0
	}
	return step.Transaction != nil && (!step.Delegated || len(step.Requests) == 1)
}

// workspaceOf finds or makes a transaction's workspace, and notes that its driver lives.
func (m *Machine) workspaceOf(name *messages.Transaction) *workspace {
	w := m.workspaces[ownerOf(name)]
	if w == nil {
		w = m.newWorkspace(name)
		m.workspaces[ownerOf(name)], w.account = w, &m.workspaceBytes
	}
	w.silence = 0
	return w
}

// answerEnded answers a step of a transaction that has committed at a version, or else cannot commit.
func (m *Machine) answerEnded(step *messages.Step, version uint64) *messages.StepReply {
	if version != 0 {
		return &messages.StepReply{Call: step.Call, Version: version}
	}
	if step.Goal == messages.Step_DECIDE || step.Goal == messages.Step_RESOLVE {
		m.logAbort(step.Transaction)
	}
	return &messages.StepReply{Call: step.Call, Error: messages.FromError(m.errGivenUp())}
}

func (m *Machine) errGivenUp() error {
	return errConflict("partition %d gave the transaction up after a failover, a schema change or a silence", m.partition)
}

// pursue takes a step as far as it will go, and leaves no trace of an attempt that must wait.
func (m *Machine) pursue(sender any, w *workspace, step *messages.Step) {
	if w.over {
		m.handleStep(sender, step)
		return
	}
	answer := func(reply *messages.StepReply) {
		w.reply = reply
		m.host.Reply(sender, reply)
	}
	reply, known := &messages.StepReply{Call: step.Call}, len(w.reads.entries)
	w.beginStage(step.Statement)
	err := m.takeStep(w, step, reply)
	if err == nil {
		answer(reply)
		return
	}
	w.revert(w.stageStart)
	if _, isBlocked := errors.AsType[*blocked](err); isBlocked {
		w.reads.shrink(known)
	}
	m.waitOrFail(err, func() { m.pursue(sender, w, step) }, func(err error) {
		if w.collected = nil; step.Goal == messages.Step_DECIDE {
			if m.leadership == nil || !m.host.Serving() {
				w.step-- // No abort can be logged, so there is no answer: the step will come again.
				return
			}
			m.logAbort(step.Transaction)
		}
		answer(&messages.StepReply{Call: step.Call, Error: messages.FromError(err)})
	})
}

func (m *Machine) takeStep(w *workspace, step *messages.Step, reply *messages.StepReply) error {
	final := step.Goal == messages.Step_PREPARE || step.Goal == messages.Step_DECIDE
	w.holding, w.promised = step.Holding, step.Goal == messages.Step_PREPARE || len(step.Prepared) > 0
	w.lingers = w.lingers || step.At != 0 || step.Goal == messages.Step_STAGE
	if err := m.enter(w, schema.Version(step.At), step.Goal); err != nil {
		return err
	}
	switch {
	case step.Goal == messages.Step_COLLECT:
		w.collected = append(w.collected, step.Changes...)
	case step.Goal == messages.Step_UNDO:
		w.revert(0)
		w.collected, w.outgoing = nil, nil
	case step.Goal == messages.Step_LOCK:
		return m.lockStep(w, step, reply)
	case step.Goal == messages.Step_AWAIT:
		return m.await(w, step, reply)
	case final:
		return m.conclude(w, step, reply)
	default:
		return m.stage(w, step, reply)
	}
	return nil
}

// enter brings the workspace to a snapshot.
func (m *Machine) enter(w *workspace, at schema.Version, goal messages.Step_Goal) error {
	if at == 0 {
		return nil
	}
	if w.readOnly && goal == messages.Step_AWAIT {
		w.at = at
		return m.stayAbove(at) // It reads other copies, and needs no undo of this one.
	}
	if err := m.admitSnapshot(w.name, at, !w.readOnly); err != nil {
		return err
	}
	return m.advance(w, at)
}

func (m *Machine) stage(w *workspace, step *messages.Step, reply *messages.StepReply) error {
	if step.Delegated {
		request, answer := step.Requests[0], &messages.KeyReply{}
		if repeated, err := m.replay(request.Client, request.Sequence, answer); repeated || err != nil {
			reply.Replies = append(reply.Replies, answer)
			return err
		}
	}
	if err := w.stageStep(step, reply); err != nil {
		return err
	}
	for _, revised := range w.staged() {
		if err := w.checkUnique(revised.entry); err != nil {
			return err
		}
	}
	w.collected, w.outgoing = nil, append(w.outgoing, w.deriveClaims()...)
	if step.ClaimIndex != 0 {
		w.outgoing = w.claimsOfReads(schema.IndexID(step.ClaimIndex))
	}
	w.deliver(reply)
	return nil
}

// deliver moves as many outgoing changes to the reply as fit.
func (w *workspace) deliver(reply *messages.StepReply) {
	for size := 0; len(w.outgoing) > 0 && size < schema.ChangeChunkBytes; w.outgoing = w.outgoing[1:] {
		size += len(w.outgoing[0].Rows)
		reply.Changes = append(reply.Changes, w.outgoing[0])
	}
	reply.More = len(w.outgoing) > 0
}

func (m *Machine) lockStep(w *workspace, step *messages.Step, reply *messages.StepReply) error {
	for _, request := range step.Requests {
		if err := m.want(w, request.Table, request.TableVersion, request.Rows); err != nil {
			return err
		}
	}
	err := m.lock(w)
	reply.Locked = !w.locks.isEmpty()
	return err
}

// await vouches for replicated tables, which the statement then reads on any node's copy.
// What it reads there is not known here, so it counts as reading all of them.
func (m *Machine) await(w *workspace, step *messages.Step, reply *messages.StepReply) error {
	ids := make([]schema.TableID, len(step.Tables))
	for i, id := range step.Tables {
		if ids[i] = schema.TableID(id); ids[i] > m.catalog.LastID {
			return m.errSchemaBehind()
		}
	}
	if holder := m.preparedWriterIn(ids, w.at); holder != nil {
		return blockedBy(holder)
	}
	for _, id := range ids {
		if t := m.tables[id]; t != nil {
			w.noted(step.Rehearsal).addScan(scan{table: t})
		}
	}
	own := changeList{partitions: m.partitions}
	for e := range w.writes {
		if kind, packed := e.change(); slices.Contains(ids, e.table.ID) {
			pack := e.table.Pack
			if kind == messages.Change_DELETE {
				pack = e.table.PackKey
			}
			own.add(e.table.Table, kind, e.table.mustUnpack(packed, e.table.probe), pack)
		}
	}
	w.outgoing = own.changes
	w.deliver(reply)
	reply.LogEpoch, reply.LogSequence = m.host.Position()
	return nil
}

// handlePassingStep serves a step that leaves no workspace behind, and so may safely be repeated.
func (m *Machine) handlePassingStep(sender any, step *messages.Step) {
	reply := &messages.StepReply{Call: step.Call}
	switch step.Goal {
	case messages.Step_RESOLVE:
		version, _ := m.outcomeOf(step.Transaction)
		reply = m.answerEnded(step, version)
	case messages.Step_RESERVE:
		last := max(m.lastIDs[schema.TableID(step.Tables[0])], step.IdFloor)
		m.log(&messages.Record{Ids: &messages.IdCounter{Table: step.Tables[0], Last: last + step.IdCount}})
		reply.FirstId = last + 1
	default:
		w := m.newWorkspace(step.Transaction)
		w.readOnly = true
		if err := m.takeStep(w, step, reply); err != nil {
			m.waitOrRefuse(err, sender, step)
			return
		}
	}
	m.host.Reply(sender, reply)
}
