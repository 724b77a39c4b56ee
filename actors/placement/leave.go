package placement

import (
	"context"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Leave hands this node's partitions and vote to the others, so that its stop fails no
// request. A durable node stays a member; one without a disk has nothing to return with,
// and is drained. It is no failure that nobody is left to take over.
func (s *Service) Leave(ctx context.Context) error {
	inTouch, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer cancel()
		s.awaitIsolation(inTouch)
	}()
	if err := s.handOver(inTouch); err != nil && ctx.Err() != nil {
		return schema.Within(ctx.Err(), "node %s did not finish handing over its partitions", s.self.Address)
	}
	return nil
}

func (s *Service) handOver(ctx context.Context) error {
	depart := &messages.Command_Depart{Member: s.self.Id, Intent: messages.Member_LEAVE, Incarnation: s.self.Incarnation}
	if s.self.Durable {
		depart.Intent = messages.Member_STOP
	}
	if err := s.submit(ctx, &messages.Command{Action: &messages.Command_Depart_{Depart: depart}}); err != nil {
		return err
	}
	err := s.await(ctx, func(state *ledger.State) bool {
		return s.isRelieved(state.Map) || !ledger.HasHeir(state.Map, s.self.Id)
	})
	switch cluster := s.Map(); {
	case err != nil:
		return err
	case ledger.HasHeir(cluster, s.self.Id):
		s.lease.surrender()
		stopped := &messages.Command_Stopped{Member: s.self.Id, Incarnation: s.self.Incarnation}
		_, err = s.ask(ctx, s.contact(), &messages.Command{Action: &messages.Command_Stopped_{Stopped: stopped}})
		return err
	case s.raft.leads() && slices.ContainsFunc(cluster.Members, func(m *messages.Member) bool { return m.IsUp() && m.Id != s.self.Id }):
		// The whole cluster is stopping, and the others should get to hear of it.
		return s.pause(ctx, s.config.beat()/2)
	}
	return nil
}

// isRelieved reports that the cluster no longer depends on this node.
func (s *Service) isRelieved(cluster *messages.ClusterMap) bool {
	self := cluster.Member(s.self.Id)
	if self.GetIntent() != messages.Member_STOP {
		return self == nil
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
