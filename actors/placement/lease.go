package placement

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// lease is this node's right to act as the primary that its map says it is.
type lease struct {
	grant  atomic.Pointer[grant]
	wanted chan struct{} // asks for a renewal ahead of time
	// surrender ends the lease for good. Join sets it.
	surrender func()
}

type grant struct {
	expires time.Time
	ceiling schema.Version
}

// Lease reports whether this node may serve now, and up to which version. While it may,
// no partition is taken from it that a later call of [Service.Map] still gives it.
func (s *Service) Lease() (ceiling schema.Version, ok bool) {
	held := s.lease.grant.Load()
	if held == nil || time.Until(held.expires) <= 0 {
		return 0, false
	}
	return held.ceiling, true
}

// ExtendLease asks for a higher ceiling now, when a faster clock has pushed this one past it.
func (s *Service) ExtendLease() {
	select {
	case s.lease.wanted <- struct{}{}:
	default:
	}
}

func (s *Service) startRenewing() {
	ctx, stop := context.WithCancel(s.lifetime)
	stopped := make(chan struct{})
	s.lease.surrender = func() {
		stop()
		<-stopped
	}
	s.tasks.Go(func() {
		defer close(stopped)
		defer s.lease.grant.Store(nil)
		s.keepRenewing(ctx)
	})
}

func (s *Service) keepRenewing(ctx context.Context) {
	beats := time.NewTicker(s.config.beat())
	defer beats.Stop()
	for {
		err := s.retry(ctx, func() error { return s.renew(ctx) })
		if err != nil && ctx.Err() == nil {
			s.end(err)
		}
		select {
		case <-beats.C:
		case <-s.lease.wanted:
		case <-ctx.Done():
			return
		}
	}
}

// renew makes one attempt to extend the lease.
func (s *Service) renew(ctx context.Context) error {
	// The ceiling is about where the clock will be when a successor could first start.
	next := &grant{
		expires: time.Now().Add(s.config.leaseTerm()),
		ceiling: s.config.Clock.Now() + schema.Version(s.config.FailureTimeout),
	}
	renew := &messages.Command_Renew{Member: s.self.Id, Incarnation: s.self.Incarnation, Ceiling: uint64(next.ceiling)}
	outcome, err := s.ask(ctx, s.contact(), &messages.Command{Action: &messages.Command_Renew_{Renew: renew}})
	if err != nil {
		return err
	}
	// The node may have been deposed while it had no lease, and must see that first. One
	// that gets no log waits here long enough to be marked down.
	patience, cancel := context.WithTimeout(ctx, 3*s.config.FailureTimeout)
	defer cancel()
	if s.catchUp(patience, outcome) != nil {
		return errNoLeader
	}
	s.lease.grant.Store(next)
	s.announce()
	return nil
}
