package placement

import (
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// react deals with the members that have gone, and logs what an operator should know.
func (s *Service) react(before, after *messages.ClusterMap) {
	for _, was := range before.Members {
		if now := after.Member(was.Id); now == nil || was.IsUp() && !now.IsUp() {
			s.mourn(was, now == nil)
		}
	}
	for _, now := range after.Members {
		if now.IsUp() && !before.Member(now.Id).IsUp() {
			s.config.Logger.Info("a member is up", "member", now.Id, "address", now.Address)
		}
	}
	if lost := len(after.LostPartitions()); lost > len(before.LostPartitions()) {
		s.config.Logger.Error("no node that is up holds some partitions", "partitions", after.LostPartitions())
	}
}

func (s *Service) mourn(gone *messages.Member, removed bool) {
	logger := s.config.Logger.With("member", gone.Id, "address", gone.Address)
	switch {
	case removed && gone.Id == s.self.Id:
		s.end(schema.Errorf(schema.CodeClosed, "node %s was removed from the cluster", gone.Address))
	case removed:
		logger.Info("a member was removed")
		s.config.Identity.forget(gone.Id)
	case gone.Intent == messages.Member_STAY:
		logger.Warn("a member is down")
	default:
		logger.Info("a member has stopped")
	}
	if gone.IsUp() {
		s.config.Network.Disconnect(gone.Address)
	}
}
