package placement

import (
	"slices"
	"time"

	"github.com/hashicorp/raft"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
)

// arrangeMembers keeps Raft's configuration in line with the map while this node leads.
func (s *Service) arrangeMembers() {
	for {
		// A new leader's map may be behind until the barrier has passed.
		if s.raft.leads() && s.resultOf(s.raft.Barrier(s.config.FailureTimeout)) == nil {
			s.arrangeForTerm()
		}
		select {
		case <-s.raft.LeaderCh():
		case <-time.After(s.config.beat()):
		case <-s.Done():
			return
		}
	}
}

func (s *Service) arrangeForTerm() {
	term := s.raft.CurrentTerm()
	for s.raft.leads() && s.raft.CurrentTerm() == term {
		changed, delay := s.Changed(), s.config.beat()/10
		if step := s.nextArrangement(s.state.Load().Map); step != nil && step() == nil {
			delay = 0
		}
		select {
		case <-changed:
		case <-time.After(delay):
		case <-s.Done():
			return
		}
	}
}

// An arrangement is one change of Raft's configuration or of the members.
type arrangement func() error

// nextArrangement picks the most urgent change, or nil if none is due.
func (s *Service) nextArrangement(cluster *messages.ClusterMap) arrangement {
	if cluster.Member(s.self.Id) == nil {
		return nil // The founder has yet to join.
	}
	if step := s.matchConfiguration(cluster); step != nil {
		return step
	}
	if step := s.moveVote(cluster); step != nil {
		return step
	}
	for _, member := range cluster.Members {
		if ledger.Removable(cluster, member) {
			return s.committing(&messages.Command{Action: &messages.Command_Remove_{Remove: &messages.Command_Remove{Member: member.Id}}})
		}
	}
	return nil
}

func (s *Service) committing(command *messages.Command) arrangement {
	return func() error { return s.commit(command).Error.Err() }
}

// A reconfiguration is one of Raft's methods that add a server or change its vote.
type reconfiguration func(raft.ServerID, raft.ServerAddress, uint64, time.Duration) raft.IndexFuture

func (s *Service) adding(add reconfiguration, id string) arrangement {
	return func() error { return s.resultOf(add(raft.ServerID(id), raft.ServerAddress(id), 0, s.config.beat())) }
}

// matchConfiguration sends the log to all members and no one else, and shows Raft's voters in the map.
func (s *Service) matchConfiguration(cluster *messages.ClusterMap) arrangement {
	for _, member := range cluster.Members {
		if !s.raft.includes(member.Id) {
			return s.adding(s.raft.AddNonvoter, member.Id)
		}
	}
	var voters []string
	shown := true
	for _, server := range s.raft.servers() {
		member := cluster.Member(string(server.ID))
		if member == nil {
			return func() error { return s.resultOf(s.raft.RemoveServer(server.ID, 0, s.config.beat())) }
		}
		if server.Suffrage == raft.Voter {
			voters = append(voters, member.Id)
		}
		shown = shown && member.Voter == (server.Suffrage == raft.Voter)
	}
	if shown {
		return nil
	}
	return s.committing(&messages.Command{Action: &messages.Command_SetVoters_{SetVoters: &messages.Command_SetVoters{Members: voters}}})
}

// moveVote takes one step towards the wanted voters. A vote counts from the moment it is
// given, so a step is taken only while every member that the result relies on is heard from.
func (s *Service) moveVote(cluster *messages.ClusterMap) arrangement {
	voters, wanted := ledger.Voters(cluster), ledger.WantedVoters(cluster, s.self.Id)
	reliable := slices.DeleteFunc(slices.Clone(wanted), func(id string) bool { return !cluster.Member(id).IsActive() })
	if len(reliable) == 0 || !s.allAwake(reliable) {
		return nil
	}
	surplus := slices.DeleteFunc(voters, func(id string) bool { return slices.Contains(wanted, id) })
	demote := func(id string) arrangement {
		return func() error { return s.resultOf(s.raft.DemoteVoter(raft.ServerID(id), 0, s.config.beat())) }
	}
	if dead := slices.IndexFunc(surplus, func(id string) bool { return !s.allAwake([]string{id}) }); dead >= 0 && surplus[dead] != s.self.Id {
		return demote(surplus[dead])
	}
	for _, id := range reliable {
		if !cluster.Member(id).Voter {
			return s.adding(s.raft.AddVoter, id)
		}
	}
	switch heir := reliable[0]; {
	case !slices.Contains(reliable, s.self.Id):
		return func() error {
			return s.resultOf(s.raft.LeadershipTransferToServer(raft.ServerID(heir), raft.ServerAddress(heir)))
		}
	case len(surplus) > 0:
		return demote(surplus[0])
	}
	return nil
}

// allAwake reports members that have each renewed a lease lately, and so have the log.
func (s *Service) allAwake(members []string) bool {
	state, silent := s.state.Load(), s.silence.silentFor(2*s.config.beat(), time.Now())
	return !slices.ContainsFunc(members, func(id string) bool {
		_, asleep := silent[id]
		return asleep || !state.Map.Member(id).IsUp() || state.Leases[id].Ceiling == 0
	})
}
