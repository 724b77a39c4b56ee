package transaction

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/schema"
)

const (
	firstBackOff = 200 * time.Microsecond
	lastBackOff  = 100 * time.Millisecond
)

// Run commits one statement, running it again after a conflict or the loss of a node.
// Later attempts lock what they read, so that steady writes by others cannot starve it.
func (m *Manager) Run(ctx context.Context, statement func(*Tx) error) error {
	options := Options{Autocommit: true, Born: m.config.Clock.Now()}
	var failingSince time.Time
	for attempt, backOff := 1, firstBackOff; ; attempt, backOff = attempt+1, min(2*backOff, lastBackOff) {
		tx := m.Begin(options)
		tx.locking = attempt > commit.OptimisticAttempts
		began := time.Now()
		err := tx.runOnce(ctx, statement)
		if !worthRetrying(err) {
			return err
		}
		if failingSince.IsZero() || schema.CodeOf(err) == schema.CodeConflict {
			failingSince = began
		}
		if schema.CodeOf(err) != schema.CodeConflict && time.Since(failingSince) > schema.MaxLockWait {
			return err
		}
		select {
		case <-time.After(rand.N(backOff)):
		case <-ctx.Done():
			return schema.AsError(context.Cause(ctx))
		}
	}
}

func (tx *Tx) runOnce(ctx context.Context, statement func(*Tx) error) error {
	defer tx.Rollback()
	if err := statement(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// worthRetrying leaves out a changed schema, for which the caller must first bind its statement again.
func worthRetrying(err error) bool {
	code := schema.CodeOf(err)
	return code == schema.CodeNodeLost || code.Retryable() && code != schema.CodeSchemaChanged
}
