package coordinator

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// watchNodes fails whatever waits for a node whose link breaks, or that the cluster gives up on.
// Messages between nodes are lost in no other way, so queries need no time-outs of their own.
func (s *Service) watchNodes() (stop func()) {
	events := s.config.System.EventStream
	links := events.Subscribe(func(event any) {
		if down, ok := event.(*messages.LinkDown); ok {
			s.abandon(down.Address)
		}
	})
	var before *messages.ClusterMap
	unsubscribe := s.config.Placement.Subscribe(func(now *messages.ClusterMap, _ *schema.Catalog) {
		for _, was := range before.GetMembers() {
			is := now.Member(was.Id)
			if was.IsUp() && (is == nil || !is.IsUp() || is.Incarnation != was.Incarnation) {
				go s.abandon(was.Address)
			}
		}
		before = now
	})
	return func() {
		unsubscribe()
		events.Unsubscribe(links)
	}
}

func (s *Service) abandon(address string) {
	s.config.Fragments.Abandon(address)
	s.executions.Range(func(key, _ any) bool {
		if e := key.(*execution); slices.Contains(e.nodes, address) {
			e.reducer.Fail(fragment.NodeLost(address))
		}
		return true
	})
}
