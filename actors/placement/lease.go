package placement

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// lease is this node's right to act as the primary that its map says it is.
type lease struct {
	grant  atomic.Pointer[grant]
	wanted bell // asks for a renewal ahead of time

	mutex       sync.Mutex // orders grants with the surrender
	surrendered bool
}

// accept holds a grant, unless the lease has been surrendered.
func (l *lease) accept(granted *grant) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if !l.surrendered {
		l.grant.Store(granted)
	}
}

// surrender ends the lease for good.
func (l *lease) surrender() {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.surrendered = true
	l.grant.Store(nil)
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
func (s *Service) ExtendLease() { s.lease.wanted.ring() }

// keepRenewing holds the lease until the service ends, and ends it if the cluster refuses.
func (s *Service) keepRenewing() {
	defer s.lease.surrender()
	beats := time.NewTicker(s.config.beat())
	defer beats.Stop()
	for {
		if err := s.retry(s.lifetime, s.renew); err != nil {
			s.end(err)
		}
		select {
		case <-beats.C:
		case <-s.lease.wanted:
		case <-s.Done():
			return
		}
	}
}

// renew makes one attempt to extend the lease.
func (s *Service) renew() error {
	// The ceiling is about where the clock will be when a successor could first start.
	next := &grant{
		expires: time.Now().Add(s.config.leaseTerm()),
		ceiling: s.config.Clock.Now() + schema.Version(s.config.FailureTimeout),
	}
	renew := &messages.Command_Renew{Member: s.self.Id, Incarnation: s.self.Incarnation, Ceiling: uint64(next.ceiling)}
	outcome, err := s.ask(s.lifetime, s.contact(), &messages.Command{Action: &messages.Command_Renew_{Renew: renew}})
	if err != nil {
		return err
	}
	// The node may have been deposed while it had no lease, and must see that first. One
	// that gets no log waits here long enough to be marked down.
	patience, cancel := context.WithTimeout(s.lifetime, 3*s.config.FailureTimeout)
	defer cancel()
	if s.catchUp(patience, outcome) != nil {
		return errNoLeader
	}
	s.lease.accept(next)
	s.announce()
	return nil
}
