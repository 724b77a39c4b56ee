package entries

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// stageStep does a step's reading and writing in the workspace.
func (w *workspace) stageStep(step *messages.Step, reply *messages.StepReply) error {
	for _, seen := range step.Seen {
		if err := w.verify(seen); err != nil {
			return err
		}
	}
	replied := 0
	for _, request := range step.Requests {
		answer := &messages.KeyReply{Id: request.Id}
		if err := w.machine.runKeys(w, request, answer); err != nil {
			return err
		}
		if replied += len(answer.Rows); replied > schema.MaxReplyBytes {
			return errReplyTooLarge()
		}
		reply.Replies = append(reply.Replies, answer)
	}
	return w.stageChanges(slices.Concat(w.collected, step.Changes))
}

// stageChanges stages a statement's writes. What it removes goes first, so that keys and
// unique values may pass from one row to another.
func (w *workspace) stageChanges(changes []*messages.Change) error {
	for _, removals := range []bool{true, false} {
		for _, change := range changes {
			if removals != (change.Kind == messages.Change_DELETE || change.Kind == messages.Change_RELEASE) {
				continue
			}
			if err := w.stageChange(change); err != nil {
				return err
			}
		}
	}
	return nil
}

func (w *workspace) stageChange(change *messages.Change) error {
	m := w.machine
	t, err := m.tableAt(change.Table, change.TableVersion)
	if err != nil {
		return err
	}
	switch change.Kind {
	case messages.Change_PUT, messages.Change_INSERT, messages.Change_DELETE:
		return m.runChange(w, change)
	case messages.Change_TRUNCATE:
		w.truncate(t)
		return nil
	}
	for rest := change.Rows; err == nil && len(rest) > 0; {
		if rest, err = m.unpack(t, rest); err == nil {
			err = w.stageClaim(t, change.Kind)
		}
	}
	return err
}

// runChange runs a PUT, an INSERT or a DELETE as the request by key that means the same.
func (m *Machine) runChange(rows rowSet, change *messages.Change) error {
	request := &messages.KeyRequest{Operation: messages.KeyRequest_PUT, Table: change.Table, TableVersion: change.TableVersion, Rows: change.Rows}
	switch change.Kind {
	case messages.Change_INSERT:
		request.Operation = messages.KeyRequest_INSERT
	case messages.Change_DELETE:
		request.Operation = messages.KeyRequest_DELETE
	}
	return m.runKeys(rows, request, &messages.KeyReply{})
}

// truncate empties a table and its claims at the commit. It is all that its transaction does, and so is never undone.
func (w *workspace) truncate(t *table) {
	if slices.Contains(w.truncated, t) {
		return
	}
	w.truncated = append(w.truncated, t)
	w.reads.addScan(scan{table: t})
	for _, index := range t.claimed {
		w.truncate(w.machine.tables[index.Claims])
	}
}
