package coordinator

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A statement that fails for a passing reason is tried again, at growing intervals, for longer than a failover takes.
const (
	firstRetryDelay   = time.Millisecond
	longestRetryDelay = 200 * time.Millisecond
	retryPatience     = 15 * time.Second
)

// statement is the coordinator actor of one statement. It is sent the client's
// request, and stops when it has sent the last page.
type statement struct {
	*call
	// number is unique on this node.
	number uint64
	pages  *pager

	// interest ends when the client wants to hear no more.
	interest context.Context
	dismiss  context.CancelCauseFunc
	// ctx also ends when the statement times out or is killed, which the client is told.
	ctx    context.Context
	cancel context.CancelCauseFunc
	timer  *time.Timer
	// ended is closed when the statement holds nothing any more.
	ended chan struct{}

	// queued says that it waits for its turn among the node's plans.
	queued   atomic.Bool
	scanned  uint64
	affected uint64
	firstID  int64
	routing  []uint32
	trace    *messages.Trace
}

func newStatement(call *call) *statement {
	s := &statement{call: call, pages: newPager(call), ended: make(chan struct{})}
	parent := call.connection.ctx
	if call.session != nil {
		parent = call.session.ctx
	}
	s.interest, s.dismiss = context.WithCancelCause(parent)
	s.ctx, s.cancel = context.WithCancelCause(s.interest)
	if call.timeout > 0 {
		s.timer = time.AfterFunc(call.timeout-time.Since(call.started), func() {
			s.cancel(schema.Errorf(schema.CodeTimeout, "the statement ran for longer than its time-out of %v", call.timeout))
		})
	}
	return s
}

// Receive implements actor.Actor.
func (s *statement) Receive(ctx actor.Context) {
	if _, ok := ctx.Message().(*messages.QueryRequest); !ok {
		return
	}
	defer ctx.Stop(ctx.Self())
	defer s.release()

	last := &messages.Page{Last: true}
	err := s.run(last)
	s.record(s.scanned, err)
	s.service.running.remove(s)
	if err != nil {
		last = &messages.Page{Id: s.request.Id, Last: true, Error: messages.FromError(err)}
	}
	// An error waits to be asked for, as any page does.
	unheard := errors.Is(err, schema.CodeUnknownCursor) || s.pages.awaitDemand(s.interest) != nil
	s.connection.forget(s)
	replies := int64(1)
	if unheard {
		replies = s.pages.wanted.Load() // Requests that came too late to keep it open.
	}
	for range replies {
		s.connection.reply(s.client, last)
	}
}

func (s *statement) release() {
	if s.timer != nil {
		s.timer.Stop()
	}
	s.dismiss(nil)
}

// run sends all pages but the last, which it fills in.
func (s *statement) run(last *messages.Page) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fragment.Fault(cause)
		}
	}()
	if err := s.persevere(); err != nil {
		return s.explainFailure(err)
	}
	if err := s.pages.awaitDemand(s.ctx); err != nil {
		return err
	}
	last.RowsAffected, last.RoutingParameters, last.Trace = s.affected, s.routing, s.trace
	last.FirstGeneratedId = s.firstID
	return s.pages.complete(last)
}

// persevere attempts the statement until it succeeds, or fails in a way that another attempt cannot mend.
func (s *statement) persevere() error {
	var giveUp time.Time
	for delay := firstRetryDelay; ; delay = min(2*delay, longestRetryDelay) {
		err := s.attempt()
		if err == nil || !s.mayRetry(err) {
			return err
		}
		if giveUp.IsZero() {
			giveUp = time.Now().Add(retryPatience)
		} else if time.Now().After(giveUp) {
			return err
		}
		select {
		case <-time.After(delay/2 + rand.N(delay/2)):
		case <-s.ctx.Done():
			return context.Cause(s.ctx)
		}
	}
}

func (s *statement) mayRetry(err error) bool {
	if _, stale := errors.AsType[staleCommand](err); stale || s.pages.started || s.ctx.Err() != nil {
		return false
	}
	code := schema.CodeOf(err)
	if s.inTransaction && (!s.readOnly || code == schema.CodeConflict) {
		return false // What it has written, or its snapshot, is gone.
	}
	return code.Retryable() || code == schema.CodeNodeLost
}

// explainFailure says why the context ended, where a callee could only say that it did.
func (s *statement) explainFailure(err error) error {
	if s.ctx.Err() != nil && (errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded)) {
		return context.Cause(s.ctx)
	}
	return err
}
