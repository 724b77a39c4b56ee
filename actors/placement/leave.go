package placement

import (
	"context"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// HandOver gives this node's partitions and vote to the others. A durable node stays a member;
// one without a disk has nothing to return with, and is drained. It is no failure that nobody
// is left to take over.
func (s *Service) HandOver(ctx context.Context) error {
	inTouch, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		s.awaitIsolation(inTouch)
	}()
	depart := &messages.Command_Depart{Member: s.self.Id, Intent: messages.Member_LEAVE, Incarnation: s.self.Incarnation}
	if s.self.Durable {
		depart.Intent = messages.Member_STOP
	}
	err := s.submit(inTouch, &messages.Command{Action: &messages.Command_Depart_{Depart: depart}})
	if err == nil {
		err = s.await(inTouch, func(state *ledger.State) bool { return s.isRelieved(state) || !ledger.HasHeir(state.Map, s.self.Id) })
	}
	if err != nil && ctx.Err() != nil {
		return schema.Within(ctx.Err(), "node %s did not finish handing over its partitions", s.self.Address)
	}
	return nil
}

// AwaitDrained blocks until a drain has left this node with nothing, or the service has ended.
func (s *Service) AwaitDrained() error {
	return s.await(s.lifetime, func(state *ledger.State) bool {
		return s.Map() != nil && ledger.Drained(state.Map, state.Map.Member(s.self.Id))
	})
}

// Retire gives up the lease of a node that has handed over, and ends the service. The others
// then need not wait to find the node silent.
func (s *Service) Retire(ctx context.Context) {
	defer s.end(s.errStopped())
	ctx, cancel := context.WithTimeout(ctx, 4*s.config.beat())
	defer cancel()
	othersUp := func(m *messages.Member) bool { return m.IsUp() && m.Id != s.self.Id }
	switch state := s.state.Load(); {
	case s.isRelieved(state) && ledger.HasHeir(state.Map, s.self.Id):
		s.lease.surrender()
		stopped := &messages.Command_Stopped{Member: s.self.Id, Incarnation: s.self.Incarnation}
		_, _ = s.deliver(ctx, &messages.Command{Action: &messages.Command_Stopped_{Stopped: stopped}})
	case s.raft.leads() && slices.ContainsFunc(state.Map.Members, othersUp):
		// The whole cluster is stopping, and the others should get to hear of it.
		_ = s.pause(ctx, s.config.beat()/2)
	}
}

// isRelieved reports that the cluster no longer depends on this node.
func (s *Service) isRelieved(state *ledger.State) bool {
	cluster := state.Map
	self := cluster.Member(s.self.Id)
	if self.GetIntent() != messages.Member_STOP {
		return ledger.Drained(cluster, self)
	}
	isPrimary := func(p *messages.Placement) bool { return p.Primary == self.Id }
	return !slices.ContainsFunc(cluster.Partitions, isPrimary) && ledger.VotersSettled(cluster) && !s.raft.leads()
}

// awaitIsolation returns when this node has had no lease for two beats. The others are then
// gone, or have taken its partitions already.
func (s *Service) awaitIsolation(ctx context.Context) {
	const looks = 10
	for unleased := 0; unleased < looks && s.pause(ctx, 2*s.config.beat()/looks) == nil; {
		unleased++
		if _, leased := s.Lease(); leased {
			unleased = 0
		}
	}
}
