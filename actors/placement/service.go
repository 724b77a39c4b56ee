package placement

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Service is one node's part in the cluster. It is safe for concurrent use.
type Service struct {
	config  Config
	self    *messages.Member
	raft    *consensus
	actor   *actor.PID
	founder election
	silence *silenceWatch
	lease   lease
	news    bell // rung when this node, as leader, has changed the map or the catalog

	// state is as far as this node has applied the log, which may be a replay of the past.
	state atomic.Pointer[ledger.State]
	// published follows state from when that shows this very process in a working cluster.
	published atomic.Pointer[ledger.State]
	joined    chan struct{}

	mutex       sync.Mutex
	changed     chan struct{} // closed and replaced with each change of state or lease
	subscribers []*func(*messages.ClusterMap, *schema.Catalog)

	lifetime context.Context
	end      context.CancelCauseFunc
	tasks    sync.WaitGroup
}

// New returns a service that does nothing until [Service.Open].
func New(config Config) *Service {
	identity := config.Identity
	s := &Service{
		config: config,
		self: &messages.Member{
			Id: identity.Member(), Address: config.System.Address(),
			Durable: identity.durable(), Incarnation: identity.current().Incarnation,
		},
		silence: newSilenceWatch(),
		lease:   lease{wanted: newBell()},
		news:    newBell(),
		joined:  make(chan struct{}),
		changed: make(chan struct{}),
	}
	s.lifetime, s.end = context.WithCancelCause(context.Background())
	s.state.Store(ledger.Empty())
	return s
}

// Open starts the node's Raft. The caller must hold the lock on the data folder. The node
// is no member until [Service.Join].
func (s *Service) Open() (err error) {
	if s.raft, err = openConsensus(s.lifetime, &s.config, machine{s}); err != nil {
		s.end(err)
		return err
	}
	if s.actor, err = s.config.System.Root.SpawnNamed(actor.PropsFromFunc(s.receive), actorName); err != nil {
		s.end(err)
		return errors.Join(err, s.raft.close())
	}
	s.tasks.Go(s.watchMembers)
	s.tasks.Go(s.arrangeMembers)
	s.tasks.Go(s.spreadNews)
	return nil
}

// Close stops the service at once, as a crash would. [Service.HandOver] prepares the others.
func (s *Service) Close() error {
	s.end(s.errStopped())
	_ = s.config.System.Root.StopFuture(s.actor).Wait()
	err := s.raft.close()
	s.tasks.Wait()
	return err
}

func (s *Service) errStopped() error {
	return schema.Errorf(schema.CodeClosed, "node %s has stopped", s.self.Address)
}

// Done is closed when the service has closed, or the cluster no longer wants this node.
func (s *Service) Done() <-chan struct{} { return s.lifetime.Done() }

// Err says why Done was closed. Its code is CodeClosed if the node was stopped or drained.
func (s *Service) Err() error { return context.Cause(s.lifetime) }

// Self is this node's member id.
func (s *Service) Self() string { return s.self.Id }

// Joined is closed once the node has a map and a catalog.
func (s *Service) Joined() <-chan struct{} { return s.joined }

// Map is the latest map that this node has, or nil before it has joined.
func (s *Service) Map() *messages.ClusterMap {
	if state := s.published.Load(); state != nil {
		return state.Map
	}
	return nil
}

// Catalog is the latest catalog that this node has, or nil before it has joined.
func (s *Service) Catalog() *schema.Catalog {
	if state := s.published.Load(); state != nil {
		return state.Catalog
	}
	return nil
}

// Subscribe has a function called, in order, after each change of the map, the catalog or
// the lease. It must not block.
func (s *Service) Subscribe(subscriber func(*messages.ClusterMap, *schema.Catalog)) (cancel func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.subscribers = append(s.subscribers, &subscriber)
	if state := s.published.Load(); state != nil {
		subscriber(state.Map, state.Catalog)
	}
	return func() {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		if i := slices.Index(s.subscribers, &subscriber); i >= 0 {
			s.subscribers = slices.Delete(s.subscribers, i, i+1)
		}
	}
}

// adopt makes a state the node's own. Only Raft calls it, one state at a time.
func (s *Service) adopt(state *ledger.State) {
	s.silence.note(state, time.Now())
	before := s.state.Swap(state)
	if state.Map == before.Map && state.Catalog == before.Catalog {
		return
	}
	if err := s.config.Identity.locate(state.Map.Members...); err != nil {
		s.config.Logger.Error("cannot save the members' addresses", "error", err)
	}
	if s.isIn(state) && !s.isIn(before) {
		// Whatever this member served before it restarted lies below its ceiling.
		s.config.Clock.Observe(schema.Version(state.Leases[s.self.Id].Ceiling))
	}
	switch {
	case s.published.Load() != nil:
		s.published.Store(state)
		s.react(before.Map, state.Map)
	case state.Placed() && s.isIn(state):
		s.published.Store(state)
		s.announce() // Subscribers get ready for what the network has held back.
		close(s.joined)
	}
	s.announce()
}

// isIn reports a state that has this very process as a member.
func (s *Service) isIn(state *ledger.State) bool {
	return state.Map.Member(s.self.Id).GetIncarnation() == s.self.Incarnation
}

// announce tells subscribers and waiters that something has changed.
func (s *Service) announce() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if state := s.published.Load(); state != nil {
		for _, subscriber := range s.subscribers {
			(*subscriber)(state.Map, state.Catalog)
		}
	}
	close(s.changed)
	s.changed = make(chan struct{})
}

// Changed is closed at the next change of the map, the catalog or the lease.
func (s *Service) Changed() <-chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.changed
}

// await blocks until this node's state meets a condition.
func (s *Service) await(ctx context.Context, met func(*ledger.State) bool) error {
	for {
		changed := s.Changed()
		if met(s.state.Load()) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		case <-s.Done():
			return s.Err()
		}
	}
}

// pause waits for a while, or until the context or the service ends.
func (s *Service) pause(ctx context.Context, delay time.Duration) error {
	select {
	case <-time.After(delay):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-s.Done():
		return s.Err()
	}
}
