package entries

import (
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Seal marks how far a primary that hands over, with all its records safe, will be complete for
// good. Undo never moves between nodes, so it goes on serving the read-only snapshots up to there.
func (m *Machine) Seal() {
	m.sealed = min(m.clock.Now(), m.host.Ceiling())
	for _, prepared := range m.prepared {
		m.sealed = min(m.sealed, schema.Version(prepared.Proposed-1))
	}
}

// Sealed is the version up to which the copy may be read in any role, through Shared and AnswerSealed; 0 for none.
func (m *Machine) Sealed() schema.Version { return m.sealed }

// AnswerSealed answers a read-only transaction's requests at a snapshot within the seal.
func (m *Machine) AnswerSealed(step *messages.Step) *messages.StepReply {
	reply, at := &messages.StepReply{Call: step.Call}, schema.Version(step.At)
	_, err := m.checkPinned(step.Transaction, at)
	for _, request := range step.Requests {
		answer := &messages.KeyReply{Id: request.Id}
		if err == nil && (request.Writes() || request.TableVersion > m.catalog.Version) {
			err = errConflict("partition %d has moved, and its table has changed since", m.partition)
		}
		if err == nil {
			err = m.runKeys(sealedRows{View: store.View{Store: m.store, At: at}}, request, answer)
		}
		reply.Replies = append(reply.Replies, answer)
	}
	reply.Error = messages.FromError(err)
	return reply
}

// sealedRows is a rowSet that is only ever read.
type sealedRows struct {
	rowSet
	store.View
}

func (s sealedRows) get(t *table, key schema.Row) (bool, error) {
	_, found := s.Get(t.rows, key, t.present)
	return found, nil
}
