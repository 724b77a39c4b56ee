package entries

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// handleTxRead gives a client the latest rows and the span of versions over which they hold.
// Reads whose spans overlap are of one snapshot, so a small transaction needs no pin.
func (m *Machine) handleTxRead(sender any, request *messages.TxRead) {
	reply := &messages.TxReadReply{Id: request.Id}
	if err := m.readLatest(request, reply); err != nil {
		m.waitOrRefuse(err, sender, request)
		return
	}
	m.host.Reply(sender, reply)
}

func (m *Machine) readLatest(request *messages.TxRead, reply *messages.TxReadReply) error {
	t, err := m.userTableAt(request.Table, request.TableVersion)
	if err != nil {
		return err
	}
	if request.LockFor != nil {
		if err := m.lockForClient(request); err != nil {
			return err
		}
	}
	if m.recency == nil {
		m.recency = newRecency(m.clock.Now())
	}
	until := schema.Never
	for rest := request.Keys; len(rest) > 0; {
		if rest, err = m.unpack(t, rest); err != nil {
			return err
		}
		found, err := (*plainRows)(m).get(t, t.incoming)
		if err != nil {
			return err
		}
		if found {
			if reply.Rows, err = t.appendPresent(reply.Rows); err != nil {
				return err
			}
			until = min(until, t.Deadline(t.present)-1)
			t.noteUse(t.incoming)
		} else if t.Expiry != 0 && t.stored(t.incoming, t.probe) {
			reply.Since = max(reply.Since, uint64(t.Deadline(t.probe)))
		}
		reply.Fingerprints = append(reply.Fingerprints, t.fingerprint(found, t.present))
		reply.Since = max(reply.Since, uint64(*m.recency.of(t, t.incoming)))
	}
	reply.Until = uint64(min(until, m.clock.Now(), m.host.Ceiling()))
	return nil
}

func (m *Machine) lockForClient(request *messages.TxRead) error {
	if _, ended := m.receipts.outcome(request.LockFor); ended || m.prepared[ownerOf(request.LockFor)] != nil {
		return m.errGivenUp()
	}
	w := m.workspaceOf(request.LockFor)
	w.holding = request.Holding
	if err := m.want(w, request.Table, request.TableVersion, request.Keys); err != nil {
		return err
	}
	return m.lock(w)
}

// recency bounds the version of each row's last change. Rows share its cells by hash, so it stays
// small; it is nil, and costs writes nothing, until a client first asks.
type recency []schema.Version

const recencyCells = 512

func newRecency(now schema.Version) recency {
	cells := make(recency, recencyCells)
	cells.noteAll(now)
	return cells
}

func (r recency) of(t *table, row schema.Row) *schema.Version {
	return &r[(row.HashAt(t.KeyPositions())+uint64(t.ID))%recencyCells]
}

func (r recency) note(image image, version schema.Version) {
	switch {
	case r == nil:
	case image.kind == messages.Change_TRUNCATE:
		r.noteAll(version)
	default:
		cell := r.of(image.table, image.row)
		*cell = max(*cell, version)
	}
}

func (r recency) noteAll(version schema.Version) {
	for i := range r {
		r[i] = max(r[i], version)
	}
}
