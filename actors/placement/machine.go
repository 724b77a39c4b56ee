package placement

import (
	"errors"
	"io"

	"github.com/hashicorp/raft"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// machine is the ledger as Raft's state machine.
type machine struct{ service *Service }

// Apply returns a *messages.Outcome.
func (m machine) Apply(entry *raft.Log) any {
	command := &messages.Command{}
	if err := proto.Unmarshal(entry.Data, command); err != nil {
		// To skip the entry would leave this node with a truth of its own.
		err = schema.Errorf(schema.CodeCorrupt, "entry %d of the Raft log is damaged", entry.Index)
		m.service.end(err)
		return failure(err)
	}
	state, err := m.service.state.Load().Apply(command)
	m.service.adopt(state)
	return &messages.Outcome{Error: messages.FromError(err), MapVersion: state.Map.Version, CatalogVersion: state.Catalog.Version}
}

func failure(err error) *messages.Outcome { return &messages.Outcome{Error: messages.FromError(err)} }

func (m machine) Snapshot() (raft.FSMSnapshot, error) { return snapshot{m.service.state.Load()}, nil }

func (m machine) Restore(source io.ReadCloser) error {
	encoded, err := io.ReadAll(source)
	if err != nil {
		return err
	}
	state, err := ledger.Decode(encoded)
	if err == nil {
		m.service.adopt(state)
	}
	return err
}

type snapshot struct{ state *ledger.State }

func (s snapshot) Persist(sink raft.SnapshotSink) error {
	encoded, err := s.state.Encode()
	if err == nil {
		_, err = sink.Write(encoded)
	}
	if err != nil {
		return errors.Join(err, sink.Cancel())
	}
	return sink.Close()
}

func (snapshot) Release() {}
