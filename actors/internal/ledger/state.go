package ledger

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// rememberedEdits is how many edits may pass between an edit and its retry.
const rememberedEdits = 128

// State is the ledger at one moment. It never changes; Apply returns the next one.
type State struct {
	*messages.Ledger
	Catalog *schema.Catalog
}

// Empty is the state before the cluster is founded.
func Empty() *State {
	return &State{Ledger: &messages.Ledger{Map: &messages.ClusterMap{}}, Catalog: &schema.Catalog{}}
}

// Apply returns the state after a command. A command that fails changes nothing, and one
// that leaves the map or the catalog alone keeps its pointer.
func (s *State) Apply(command *messages.Command) (*State, error) {
	if change := command.GetChangePartition(); change != nil {
		return s.withChange(change), nil
	}
	next := &State{Ledger: proto.CloneOf(s.Ledger), Catalog: s.Catalog}
	if err := next.perform(command); err != nil {
		return s, err
	}
	next.settle(s.Map)
	if proto.Equal(next.Map, s.Map) {
		next.Map = s.Map
	} else {
		next.Map.Version++
	}
	return next, nil
}

func (s *State) perform(command *messages.Command) error {
	switch action := command.Action.(type) {
	case *messages.Command_Join_:
		return s.join(action.Join)
	case *messages.Command_Renew_:
		return s.renew(action.Renew)
	case *messages.Command_Expire_:
		s.expire(action.Expire)
	case *messages.Command_Depart_:
		return s.depart(action.Depart)
	case *messages.Command_Stopped_:
		return s.stopped(action.Stopped)
	case *messages.Command_Remove_:
		s.remove(action.Remove.Member)
	case *messages.Command_SetVoters_:
		for _, member := range s.Map.Members {
			member.Voter = slices.Contains(action.SetVoters.Members, member.Id)
		}
	case *messages.Command_AcceptLoss_:
		s.acceptLoss()
	case *messages.Command_EditCatalog_:
		return s.editCatalog(action.EditCatalog)
	case *messages.Command_Sync_:
	default:
		return schema.Errorf(schema.CodeProtocol, "unknown command")
	}
	return nil
}

func (s *State) editCatalog(command *messages.Command_EditCatalog) error {
	if slices.Contains(s.Edits, command.Id) {
		return nil
	}
	edit, err := schema.DecodeEdit(command.Edit)
	if err != nil {
		return err
	}
	if s.Catalog, err = s.Catalog.Apply(edit); err != nil {
		return err
	}
	for _, table := range edit.Tables {
		if !table.Replicated {
			s.Map.Backups = max(s.Map.Backups, uint32(max(table.Backups, 0)))
		}
	}
	s.Edits = append(s.Edits, command.Id)
	s.Edits = s.Edits[max(0, len(s.Edits)-rememberedEdits):]
	return nil
}

// Encode is the state as a Raft snapshot holds it.
func (s *State) Encode() ([]byte, error) {
	return proto.Marshal(&messages.LedgerSnapshot{Ledger: s.Ledger, Catalog: s.Catalog.EncodeWithUsers()})
}

// Decode reads what Encode wrote.
func Decode(encoded []byte) (*State, error) {
	snapshot := &messages.LedgerSnapshot{}
	if err := proto.Unmarshal(encoded, snapshot); err != nil || snapshot.Ledger.GetMap() == nil {
		return nil, schema.Errorf(schema.CodeCorrupt, "malformed snapshot of the cluster's state")
	}
	catalog, err := schema.DecodeCatalog(snapshot.Catalog)
	return &State{Ledger: snapshot.Ledger, Catalog: catalog}, err
}
