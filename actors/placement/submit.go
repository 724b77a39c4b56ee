package placement

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/hashicorp/raft"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/actors/internal/ask"
	"github.com/troupe-db/troupe/actors/internal/ledger"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// actorName is the name of the actor through which members reach each other's service.
const actorName = "placement"

const (
	firstRetryDelay = time.Millisecond
	lastRetryDelay  = 50 * time.Millisecond
)

var errNoLeader = schema.Errorf(schema.CodeUnavailable, "the cluster has no leader: a majority of its voters must be up and in touch")

// receive is the service's actor. It leaves all waiting to goroutines.
func (s *Service) receive(ctx actor.Context) {
	sender := ctx.Sender()
	answer := func(work func() *messages.Outcome) {
		go func() {
			if outcome := work(); sender != nil {
				s.config.System.Root.Send(sender, outcome)
			}
		}()
	}
	switch message := ctx.Message().(type) {
	case *messages.Command:
		if leader := s.config.Identity.addressOf(s.raft.leader()); leader != "" && !message.Forwarded {
			ctx.RequestWithCustomSender(actor.NewPID(leader, actorName), &messages.Command{Action: message.Action, Forwarded: true}, sender)
			return
		}
		answer(func() *messages.Outcome { return s.commit(message) })
	case *messages.CatchUp:
		answer(func() *messages.Outcome {
			patience, cancel := context.WithTimeout(s.lifetime, s.config.FailureTimeout)
			defer cancel()
			return failure(s.catchUp(patience, &messages.Outcome{CatalogVersion: message.CatalogVersion}))
		})
	}
}

// commit logs and applies a command, if this node leads.
func (s *Service) commit(command *messages.Command) *messages.Outcome {
	before := s.state.Load()
	if before.Superseded(command.GetChangePartition()) {
		return &messages.Outcome{} // Primaries repeat themselves, and the log need not.
	}
	encoded, err := encodeEntry(command)
	if err != nil {
		return failure(err)
	}
	applied := s.raft.Apply(encoded, s.config.FailureTimeout)
	if s.resultOf(applied) != nil {
		return failure(errNoLeader)
	}
	outcome := applied.Response().(*messages.Outcome)
	if outcome.MapVersion != before.Map.Version || outcome.CatalogVersion != before.Catalog.Version {
		s.news.ring()
	}
	return outcome
}

// resultOf waits for Raft only until the service ends: what is queued as Raft shuts down is never answered.
func (s *Service) resultOf(future raft.Future) error {
	result := make(chan error, 1)
	go func() { result <- future.Error() }()
	select {
	case err := <-result:
		return err
	case <-s.Done():
		return raft.ErrRaftShutdown
	}
}

// spreadNews follows each change with an empty entry, since followers learn that one entry is
// committed only from the next.
func (s *Service) spreadNews() {
	for {
		select {
		case <-s.news:
			_ = s.resultOf(s.raft.Barrier(s.config.beat())) // A new leader logs an entry of its own.
		case <-s.Done():
			return
		}
	}
}

// A bell wakes one goroutine, once for any number of rings that it has missed.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// contact is the actor to send commands to: the leader's or, failing that, any member's.
func (s *Service) contact() *actor.PID {
	leader := s.raft.leader()
	if address := s.config.Identity.addressOf(leader); address != "" {
		return actor.NewPID(address, actorName)
	}
	if others := s.config.Identity.addresses(); leader != s.self.Id && len(others) > 0 {
		return actor.NewPID(others[rand.N(len(others))], actorName)
	}
	return s.actor
}

// ask sends a message to a member's service once. It stops waiting when the leader changes,
// since a dead leader will never answer.
func (s *Service) ask(ctx context.Context, whom *actor.PID, message proto.Message) (*messages.Outcome, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*s.config.beat())
	defer cancel()
	leader := s.raft.leader()
	go func() {
		defer cancel()
		for s.pause(ctx, lastRetryDelay) == nil {
			if s.raft.leader() != leader {
				return
			}
		}
	}()
	outcome, answered := ask.For[*messages.Outcome](ctx, s.config.System, whom, message)
	if !answered {
		return nil, errNoLeader
	}
	return outcome, outcome.Error.Err()
}

// retry repeats an attempt until it gets an answer from a leader.
func (s *Service) retry(ctx context.Context, attempt func() error) error {
	for delay := firstRetryDelay; ; delay = min(2*delay, lastRetryDelay) {
		err := attempt()
		if schema.CodeOf(err) != schema.CodeUnavailable {
			return err
		}
		if err := s.pause(ctx, delay); err != nil {
			return err
		}
	}
}

// deliver has a command applied. It waits for a leader as long as the context allows.
func (s *Service) deliver(ctx context.Context, command *messages.Command) (outcome *messages.Outcome, err error) {
	err = s.retry(ctx, func() (err error) {
		outcome, err = s.ask(ctx, s.contact(), command)
		return err
	})
	return outcome, err
}

// submit delivers a command, and returns when this node's state shows its effect.
func (s *Service) submit(ctx context.Context, command *messages.Command) error {
	outcome, refusal := s.deliver(ctx, command)
	// Whoever was refused for a stale catalog will look at the catalog next.
	if refusal == nil || schema.CodeOf(refusal) == schema.CodeSchemaChanged {
		if err := s.catchUp(ctx, outcome); err != nil {
			return err
		}
	}
	return refusal
}

func (s *Service) catchUp(ctx context.Context, with *messages.Outcome) error {
	return s.await(ctx, func(state *ledger.State) bool {
		return state.Map.Version >= with.MapVersion && state.Catalog.Version >= with.CatalogVersion
	})
}

// order is submit for a user, who should hear that there is no leader rather than wait for one.
func (s *Service) order(ctx context.Context, command *messages.Command) error {
	patience, cancel := context.WithTimeout(ctx, 3*s.config.FailureTimeout)
	defer cancel()
	err := s.submit(patience, command)
	if err != nil && ctx.Err() == nil && patience.Err() != nil {
		return schema.Errorf(schema.CodeOutcomeUnknown, "no leader confirmed the request: a majority of the voters must be up and in touch")
	}
	return err
}
