package placement

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/asynkron/protoactor-go/actor"
	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Change sends a primary's request to the leader, once, and does not wait. The primary
// repeats it until the partition's revision grows.
func (s *Service) Change(change *messages.ChangePartition) {
	s.config.System.Root.Send(s.contact(), &messages.Command{Action: &messages.Command_ChangePartition{ChangePartition: change}})
}

// Drain starts to move a member's partitions away. It is removed when they have gone.
func (s *Service) Drain(ctx context.Context, member string) error {
	depart := &messages.Command_Depart{Member: member, Intent: messages.Member_LEAVE}
	return s.order(ctx, &messages.Command{Action: &messages.Command_Depart_{Depart: depart}})
}

// AcceptLoss starts every lost partition again, empty.
func (s *Service) AcceptLoss(ctx context.Context) error {
	return s.order(ctx, &messages.Command{Action: &messages.Command_AcceptLoss_{AcceptLoss: &messages.Command_AcceptLoss{}}})
}

// Sync returns when this node's map and catalog have every change made before the call.
func (s *Service) Sync(ctx context.Context) error {
	err := s.order(ctx, &messages.Command{Action: &messages.Command_Sync_{Sync: &messages.Command_Sync{}}})
	if schema.CodeOf(err) == schema.CodeOutcomeUnknown {
		return errNoLeader
	}
	return err
}

// Unreachable lists the members that the map has as up, but that do not answer right now.
func (s *Service) Unreachable(ctx context.Context, cluster *messages.ClusterMap) (silent []string) {
	up := slices.DeleteFunc(slices.Clone(cluster.Members), func(m *messages.Member) bool { return !m.IsUp() })
	addresses := make([]string, len(up))
	for i, member := range up {
		addresses[i] = member.Address
	}
	answers, _ := s.probe(ctx, addresses)
	for _, member := range up {
		if !slices.ContainsFunc(answers, func(a *messages.Introduction) bool {
			return a.Member == member.Id && a.Incarnation == member.Incarnation
		}) {
			silent = append(silent, member.Id)
		}
	}
	return silent
}

// EditCatalog applies an edit once, and returns when every member that is up has the result.
// It fails with CodeSchemaChanged if the edit was made for an older catalog.
func (s *Service) EditCatalog(ctx context.Context, edit *schema.Edit) error {
	command := &messages.Command_EditCatalog{Id: rand.Uint64(), Edit: edit.Encode()}
	if err := s.order(ctx, &messages.Command{Action: &messages.Command_EditCatalog_{EditCatalog: command}}); err != nil {
		return err
	}
	var others errgroup.Group
	for _, member := range s.Map().Members {
		if member.Id != s.self.Id {
			others.Go(func() error { return s.awaitCatalogOn(ctx, member.Id, edit.Base+1) })
		}
	}
	return others.Wait()
}

// awaitCatalogOn waits until a member has a version of the catalog, or is down. One that
// is down gets no lease before it has caught up.
func (s *Service) awaitCatalogOn(ctx context.Context, id string, version uint64) error {
	return s.retry(ctx, func() error {
		member := s.Map().Member(id)
		if !member.IsUp() {
			return nil
		}
		if _, err := s.ask(ctx, actor.NewPID(member.Address, actorName), &messages.CatchUp{CatalogVersion: version}); err != nil {
			return errNoLeader
		}
		return nil
	})
}
