package placement

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/hashicorp/raft"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
)

// machine is the ledger as Raft's state machine.
type machine struct{ service *Service }

var _ raft.BatchingFSM = machine{}

func (m machine) Apply(entry *raft.Log) any { return m.ApplyBatch([]*raft.Log{entry})[0] }

// ApplyBatch gives each command a *messages.Outcome. It publishes only the last state, since
// every partition on the node looks at each one published.
func (m machine) ApplyBatch(entries []*raft.Log) []any {
	state, outcomes := m.service.state.Load(), make([]any, len(entries))
	for i, entry := range entries {
		if entry.Type == raft.LogCommand {
			state, outcomes[i] = m.step(state, entry)
		}
	}
	m.service.adopt(state)
	return outcomes
}

func (m machine) step(state *ledger.State, entry *raft.Log) (*ledger.State, *messages.Outcome) {
	command, intact := decodeEntry(entry.Data)
	if !intact {
		// To skip the entry would leave this node with a truth of its own.
		m.service.end(damagedRaft(m.service.config.Identity, fmt.Errorf("entry %d is damaged", entry.Index)))
	}
	if m.service.Err() != nil {
		return state, failure(errNoLeader)
	}
	state, err := state.Apply(command)
	return state, &messages.Outcome{Error: messages.FromError(err), MapVersion: state.Map.Version, CatalogVersion: state.Catalog.Version}
}

// encodeEntry puts a checksum after a command, since Raft's file has none.
func encodeEntry(command *messages.Command) ([]byte, error) {
	encoded, err := proto.Marshal(command)
	return binary.LittleEndian.AppendUint32(encoded, crc32.ChecksumIEEE(encoded)), err
}

func decodeEntry(entry []byte) (command *messages.Command, intact bool) {
	command, end := &messages.Command{}, len(entry)-crc32.Size
	return command, end >= 0 && binary.LittleEndian.Uint32(entry[end:]) == crc32.ChecksumIEEE(entry[:end]) &&
		proto.Unmarshal(entry[:end], command) == nil
}

func failure(err error) *messages.Outcome { return &messages.Outcome{Error: messages.FromError(err)} }

// Snapshot fails once the service has ended, since Apply then skips entries.
func (m machine) Snapshot() (raft.FSMSnapshot, error) {
	return snapshot{m.service.state.Load()}, m.service.Err()
}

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
