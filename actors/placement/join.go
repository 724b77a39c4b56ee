package placement

import (
	"context"
	"errors"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Join finds, founds or resumes the cluster, and returns when this node has a map and a lease.
// The network must be serving.
func (s *Service) Join(ctx context.Context) error {
	if err := s.checkAddress(ctx); err != nil {
		return err
	}
	if err := s.identify(ctx); err != nil {
		return err
	}
	identity := s.config.Identity.current()
	if identity.Founder && !identity.Admitted {
		if err := s.raft.bootstrap(s.self.Id); err != nil {
			return err
		}
	}
	if err := s.raft.campaign(); err != nil {
		return err
	}
	if err := s.enrol(ctx); err != nil {
		if errors.Is(err, schema.CodeBadArgument) && !identity.Admitted && !identity.Founder {
			err = errors.Join(err, s.config.Identity.discard())
		}
		return err
	}
	if err := s.config.Identity.update(func(saved *savedIdentity) { saved.Admitted = true }); err != nil {
		return err
	}
	s.tasks.Go(s.keepRenewing)
	return s.awaitReady(ctx)
}

func (s *Service) awaitReady(ctx context.Context) error {
	err := s.await(ctx, func(*ledger.State) bool {
		_, leased := s.Lease()
		select {
		case <-s.joined:
			return leased
		default:
			return false
		}
	})
	if err != nil {
		return err
	}
	// A cluster that says it is ready should survive a failure at once. The votes may be held
	// up by another member's trouble, though, which is no reason to keep this one from serving.
	patience, cancel := context.WithTimeout(ctx, 2*s.config.beat())
	defer cancel()
	_ = s.await(patience, func(state *ledger.State) bool { return ledger.VotersSettled(state.Map) })
	return nil
}

// checkAddress refuses an advertised address that is another node's, which the cluster would
// take for this one's predecessor. No answer proves nothing, since NAT may not loop back.
func (s *Service) checkAddress(ctx context.Context) error {
	answers, err := s.probe(ctx, []string{s.self.Address})
	if err != nil {
		s.config.Logger.Warn("this node cannot reach its own advertised address", "error", err)
	} else if other := answers[0].Member; other != s.self.Id {
		return schema.Errorf(schema.CodeBadArgument, "the advertised address %s leads to another node, member %s", s.self.Address, other)
	}
	return nil
}

// identify saves the identity of this incarnation, before the cluster hears of it.
func (s *Service) identify(ctx context.Context) error {
	if s.config.Identity.Resumed() {
		return s.config.Identity.update(func(*savedIdentity) {})
	}
	return s.discover(ctx)
}

// enrol has the cluster record this start of the node.
func (s *Service) enrol(ctx context.Context) error {
	identity := s.config.Identity.current()
	join := &messages.Command_Join{
		Member: s.self, ClusterId: identity.Cluster, Founder: identity.Founder,
		Partitions: uint32(s.config.Partitions), Backups: uint32(s.config.Backups), Expect: uint32(s.config.Expect),
		FailureTimeoutNanos: s.config.FailureTimeout.Nanoseconds(),
	}
	group, ctx := errgroup.WithContext(ctx)
	ctx, enrolled := context.WithCancel(ctx)
	defer enrolled()
	group.Go(func() error { return s.reintroduce(ctx) })
	group.Go(func() error {
		defer enrolled()
		return s.submit(ctx, &messages.Command{Action: &messages.Command_Join_{Join: join}})
	})
	err := group.Wait()
	if err == nil && !s.isIn(s.state.Load()) {
		return schema.Errorf(schema.CodeWrongCluster, "the data folder is an old copy: member %s has started since", s.self.Id)
	}
	return err
}
