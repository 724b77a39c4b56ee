package coordinator

import (
	"slices"
	"time"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
)

const (
	patrolInterval = 250 * time.Millisecond
	// cutOffPatience is how long a node may lack its lease before it gives up on all the
	// others. It is longer than an election, which takes every node's lease for a moment.
	cutOffPatience = 8 * time.Second
)

// watchNodes fails whatever waits for a node whose link breaks, or that has fallen silent.
// Messages between nodes are lost in no other way, so queries need no time-outs of their own.
func (s *Service) watchNodes() (stop func()) {
	events := s.config.System.EventStream
	links := events.Subscribe(func(event any) {
		if down, ok := event.(*messages.LinkDown); ok {
			s.abandon(down.Address)
		}
	})
	go s.patrol()
	return func() { events.Unsubscribe(links) }
}

// patrol looks again and again, so it also finds a statement that chose its nodes just before one was given up.
func (s *Service) patrol() {
	ticker := time.NewTicker(patrolInterval)
	defer ticker.Stop()
	for leased := time.Now(); ; {
		select {
		case <-s.ctx.Done():
			return
		case <-ticker.C:
		}
		if _, ok := s.config.Placement.Lease(); ok {
			leased = time.Now()
		}
		members, cutOff := s.config.Placement.Map().GetMembers(), time.Since(leased) > cutOffPatience
		for _, address := range s.awaitedNodes() {
			up := slices.ContainsFunc(members, func(member *messages.Member) bool { return member.Address == address && member.IsUp() })
			if address != s.address() && (cutOff || !up) {
				s.abandon(address)
			}
		}
	}
}

// awaitedNodes lists the addresses that some query on this node depends on.
func (s *Service) awaitedNodes() []string {
	addresses := s.config.Fragments.Peers()
	for e := range s.executions.Range {
		addresses = append(addresses, e.(*execution).nodes...)
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (s *Service) abandon(address string) {
	s.config.Fragments.Abandon(address)
	for key := range s.executions.Range {
		if e := key.(*execution); slices.Contains(e.nodes, address) {
			e.reducer.Fail(fragment.NodeLost(address))
		}
	}
}
