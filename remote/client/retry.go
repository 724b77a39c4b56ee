package client

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/troupe-db/troupe/schema"
)

const (
	firstPause   = time.Millisecond
	longestPause = 100 * time.Millisecond
)

// retrier paces the attempts at one request. Its zero value is ready, and costs nothing until one fails.
type retrier struct {
	pause    time.Duration
	deadline time.Time
}

// wait pauses before the next attempt. When there should be none, it returns the error to report.
func (r *retrier) wait(ctx context.Context, g *Grid, failure error) error {
	if r.pause == 0 {
		r.pause, r.deadline = firstPause, time.Now().Add(g.patience)
	}
	if time.Now().After(r.deadline) {
		return failure
	}
	g.refreshSoon()
	timer := time.NewTimer(r.pause/2 + rand.N(r.pause))
	defer timer.Stop()
	r.pause = min(2*r.pause, longestPause)
	select {
	case <-timer.C:
		return nil
	case <-g.life.Done():
		return errClosed()
	case <-ctx.Done():
		return fmt.Errorf("%w, after: %w", schema.AsError(ctx.Err()), failure)
	}
}

// persist repeats an attempt through a failover. The attempt must be harmless to repeat.
func persist[T any](ctx context.Context, g *Grid, attempt func() (T, error)) (result T, err error) {
	for retry := (retrier{}); err == nil; err = retry.wait(ctx, g, err) {
		if result, err = attempt(); !isPassing(err) {
			break
		}
	}
	return result, err
}

// isInDoubt reports a failure after which the node may or may not have run the request.
func isInDoubt(err error) bool {
	return errors.Is(err, ErrNodeLost) || errors.Is(err, ErrOutcomeUnknown)
}

// isPassing reports a failure that another attempt may not meet.
func isPassing(err error) bool { return schema.CodeOf(err).Retryable() || isInDoubt(err) }

// isAbandoned reports that the caller's context ended while a request was out.
func isAbandoned(ctx context.Context, err error) bool {
	return ctx.Err() != nil && errors.Is(err, ctx.Err())
}
