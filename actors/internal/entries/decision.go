package entries

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// doubtTicks is how long a driver may be silent before its locks are dropped or, if the
	// transaction is prepared, its decider is asked.
	doubtTicks = 30
	// abandonTicks is how long the workspace of a silent driver is kept.
	abandonTicks = 100
	repeatTicks  = 5
)

// decision is a commit that some participants may not know of.
type decision struct {
	name         *messages.Transaction
	version      uint64
	participants []uint32
	// waiting are those that have not confirmed to this primary.
	waiting []uint32
	age     int
}

// outcomeOf reports whether a transaction has ended here, and when it committed. A client that has
// stopped waiting lets its receipt go, but its driver must not hear of an abort while a participant is prepared.
func (m *Machine) outcomeOf(name *messages.Transaction) (version uint64, ended bool) {
	if decided := m.decisions[ownerOf(name)]; decided != nil {
		return decided.version, true
	}
	return m.receipts.outcome(name)
}

// conclude stages a transaction's last step here, and prepares or commits it.
func (m *Machine) conclude(w *workspace, step *messages.Step, reply *messages.StepReply) error {
	if r := step.Receipt; r != nil {
		answer := &messages.KeyReply{}
		if repeated, err := m.replay(r.Client, r.Sequence, answer); err != nil {
			return err
		} else if repeated {
			reply.Repeated, reply.Replies = true, []*messages.KeyReply{answer}
			m.logAbort(w.name)
			return nil
		}
	}
	if err := w.stageStep(step, reply); err != nil {
		return err
	}
	reply.Replies = nil
	if err := m.certify(w); err != nil {
		return err
	}
	images := w.images()
	if err := m.checkGrowth(images); err != nil {
		return err
	}
	if step.Goal == messages.Step_PREPARE {
		return m.prepare(w, step.Decider, images, reply)
	}
	m.clock.Observe(schema.Version(step.Proposed))
	reply.Version = uint64(m.clock.Next())
	m.logEnd(&messages.Record{Ended: w.name, Version: reply.Version, Images: images, Participants: step.Prepared, Receipt: step.Receipt})
	if decided := m.decisions[ownerOf(w.name)]; decided != nil {
		m.announce(decided)
	}
	return nil
}

// prepare logs the promise to commit. From here on only the decider's word ends the transaction.
func (m *Machine) prepare(w *workspace, decider uint32, images []byte, reply *messages.StepReply) error {
	if m.awaitsSchemaChange(w) {
		return errConflict("a table that the transaction uses is being altered")
	}
	reply.Version = uint64(m.clock.Next())
	prepared := &messages.Prepared{Transaction: w.name, Decider: decider, Proposed: reply.Version, Images: images}
	for _, e := range w.reads.entries {
		if !e.written {
			prepared.ReadKeys = append(beginImage(prepared.ReadKeys, e.table, messages.Change_DELETE), e.packedKey()...)
		}
	}
	for _, s := range w.reads.scans {
		prepared.ScannedTables = append(prepared.ScannedTables, uint32(s.table.ID))
	}
	m.log(&messages.Record{Prepared: prepared})
	m.bind(w, prepared)
	return nil
}

func (m *Machine) bind(w *workspace, prepared *messages.Prepared) {
	m.release(w) // Whoever waits for its locks must look again, at what it now binds.
	w.prepared, w.writtenTables = prepared, slices.Clone(w.truncated)
	w.revisions, w.stageStart, w.collected = nil, 0, nil
	for e := range w.writes {
		if !slices.Contains(w.writtenTables, e.table) {
			w.writtenTables = append(w.writtenTables, e.table)
		}
	}
	m.hold(w)
}

// recoverPrepared rebuilds a workspace from the log. Conditions are not logged, so its scans bind whole tables.
func (m *Machine) recoverPrepared(prepared *messages.Prepared) {
	w := m.workspaceOf(prepared.Transaction)
	for _, id := range prepared.ScannedTables {
		w.reads.addScan(scan{table: m.tables[schema.TableID(id)]})
	}
	recoverImages := func(images []byte, written bool) {
		// The images were readable when they were logged, and their tables cannot have changed since.
		_ = m.eachImage(images, func(image image) error {
			if image.kind == messages.Change_TRUNCATE {
				w.truncated = append(w.truncated, image.table)
				return nil
			}
			e, _ := w.reads.include(image.table, m.keyOf(image.table, image.row), image.row)
			if image.kind == messages.Change_PUT {
				w.redraft(e, draft{written: written, row: image.packed})
				w.noteUniques(e)
			} else {
				w.redraft(e, draft{written: written})
			}
			return nil
		})
	}
	recoverImages(prepared.ReadKeys, false)
	recoverImages(prepared.Images, true)
	m.bind(w, prepared)
}

// logEnd logs a record that ends a transaction, and frees what it held.
func (m *Machine) logEnd(record *messages.Record) {
	record.Forgotten, m.forgotten = m.forgotten, nil
	m.log(record)
	if w := m.workspaces[ownerOf(record.Ended)]; w != nil {
		m.discard(w)
	}
	m.afterCommit()
}

// logAbort makes sure that no successor of this primary commits the transaction either.
func (m *Machine) logAbort(name *messages.Transaction) { m.logEnd(&messages.Record{Ended: name}) }

// discard drops a workspace, and has its late steps refused.
func (m *Machine) discard(w *workspace) {
	m.receipts.end(w.name, 0)
	delete(m.workspaces, ownerOf(w.name))
	m.release(w)
	w.charge(-w.bytes)
	w.over, w.account = true, nil
}

func (m *Machine) announce(decided *decision) {
	for _, participant := range decided.waiting {
		m.host.Send(int(participant), &messages.Finish{Partition: participant, Transaction: decided.name, Version: decided.version, Decider: m.partition})
	}
}

func (m *Machine) handleFinish(finish *messages.Finish) {
	if m.prepared[ownerOf(finish.Transaction)] != nil {
		m.lastFinish = max(m.lastFinish, schema.Version(finish.Version))
		m.logEnd(&messages.Record{Ended: finish.Transaction, Version: finish.Version})
	} else if finish.Version == 0 {
		m.discard(m.workspaceOf(finish.Transaction))
	}
	if finish.Version != 0 {
		m.host.Send(int(finish.Decider), &messages.Finished{Partition: finish.Decider, Transaction: finish.Transaction, Participant: m.partition})
	}
}

func (m *Machine) handleFinished(finished *messages.Finished) {
	decided := m.decisions[ownerOf(finished.Transaction)]
	if decided == nil || len(decided.waiting) == 0 {
		return
	}
	decided.waiting = slices.DeleteFunc(decided.waiting, func(participant uint32) bool { return participant == finished.Participant })
	if len(decided.waiting) == 0 {
		m.forgotten = append(m.forgotten, decided.name)
	}
}

// handleInquire answers a prepared participant. A commit is kept until all have confirmed it,
// so where none is kept, there was none that matters, and now there never will be.
func (m *Machine) handleInquire(inquiry *messages.Inquire) {
	if decided := m.decisions[ownerOf(inquiry.Transaction)]; decided != nil {
		m.announce(decided)
		return
	}
	if _, ended := m.outcomeOf(inquiry.Transaction); !ended && inquiry.Rival != nil {
		m.host.Send(int(inquiry.Participant), &messages.Undecided{Partition: inquiry.Participant, Transaction: inquiry.Transaction, Rival: inquiry.Rival})
		return
	}
	m.logAbort(inquiry.Transaction)
	m.host.Send(int(inquiry.Participant), &messages.Finish{Partition: inquiry.Participant, Transaction: inquiry.Transaction})
}

func (m *Machine) handleUndecided(answer *messages.Undecided) {
	if w := m.workspaces[ownerOf(answer.Rival)]; w != nil {
		w.undecided, m.released = append(w.undecided, ownerOf(answer.Transaction)), true
	}
}

func (m *Machine) handleRenew(renew *messages.Renew) {
	if w := m.workspaces[ownerOf(renew.Transaction)]; w != nil {
		w.silence = 0
	}
}

func (m *Machine) ageWorkspaces() {
	for _, owner := range sortedOwners(m.workspaces) {
		w := m.workspaces[owner]
		switch w.silence++; {
		case w.silence < doubtTicks:
		case w.prepared != nil && w.silence%repeatTicks == 0:
			m.host.Send(int(w.prepared.Decider), &messages.Inquire{Partition: w.prepared.Decider, Transaction: w.name, Participant: m.partition})
		case w.prepared == nil && w.silence < abandonTicks:
			m.release(w)
		case w.prepared == nil && w.step == 0 && w.at == 0:
			delete(m.workspaces, owner) // It had only a client's locks, and may still commit without them.
		case w.prepared == nil:
			m.discard(w)
		}
	}
}

func (m *Machine) spreadDecisions() {
	for _, owner := range sortedOwners(m.decisions) {
		decided := m.decisions[owner]
		if decided.age++; decided.age%repeatTicks == 0 {
			m.announce(decided)
		}
	}
	if len(m.forgotten) > 0 {
		m.log(&messages.Record{Forgotten: m.forgotten})
		m.forgotten = nil
	}
}

// Unsettled counts the transactions of which the copy still holds something.
func (m *Machine) Unsettled() int {
	count := len(m.prepared) + len(m.decisions)
	if m.leadership != nil {
		count += len(m.workspaces)
	}
	return count
}
