package client

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	// optimisticAttempts is how often Transact tries without locks.
	optimisticAttempts = 2
	firstBackOff       = 200 * time.Microsecond
	longestBackOff     = 50 * time.Millisecond
)

// Tx is a serializable transaction over any caches and tables. Use it for SQL directly, and for
// keys through Cache.In. It sees one snapshot and its own writes, and does one thing at a time.
//
// A Put is checked only when the transaction next needs a node, so a broken constraint may be
// reported by a later call, at the latest by Commit. After an error for which Retryable is true the
// transaction is over; after any other, it goes on without the statement that failed.
type Tx struct {
	statements
	grid    *Grid
	options txOptions

	mutex sync.Mutex
	// ended is the answer to any call after the end.
	ended error
	name  *messages.Transaction
	// kept is what the transaction has done by key that no node knows of yet.
	kept keptWork
	// session holds the transaction from the moment that it needs a snapshot.
	session *Session
}

// TxOption adjusts a transaction.
type TxOption func(*txOptions)

type txOptions struct {
	readOnly, locking, bulk bool
	locksHotKeys            bool
	// needsSession says that an earlier attempt could not do without one.
	needsSession bool
	born         time.Time
	// confine, if set, applies to each statement.
	confine QueryOption
}

// ReadOnly makes a transaction that only reads. It holds up no writer and never conflicts with one.
func ReadOnly() TxOption { return func(o *txOptions) { o.readOnly = true } }

// Locking makes a transaction lock what it reads, so that it waits for others rather than conflict
// with them. Transact does so by itself after repeated conflicts.
func Locking() TxOption { return func(o *txOptions) { o.locking = true } }

// Bulk lifts the limit on the size of a transaction's writes, leaving only the nodes' memory, for all-or-nothing loads.
func Bulk() TxOption { return func(o *txOptions) { o.bulk = true } }

// Retryable reports that an error left nothing applied, and that the same work may succeed if run again.
func Retryable(err error) bool { return schema.CodeOf(err).Retryable() }

// Begin starts a transaction, which Commit or Rollback must end. One that lies idle for 30 seconds is rolled back.
func (g *Grid) Begin(ctx context.Context, options ...TxOption) (*Tx, error) {
	if err := ctx.Err(); err != nil {
		return nil, schema.AsError(err)
	}
	return g.begin(collectTxOptions(options)), nil
}

func collectTxOptions(options []TxOption) txOptions {
	collected := txOptions{born: time.Now()}
	for _, option := range options {
		option(&collected)
	}
	return collected
}

func (g *Grid) begin(options txOptions) *Tx {
	tx := &Tx{grid: g, options: options}
	tx.statements = statements{via: tx, schema: g.schema}
	return tx
}

// Transact runs work in a transaction, and commits it unless work fails. After a conflict or the
// loss of a node it runs work again, so work should have no effect outside the transaction.
//
// If the error is ErrOutcomeUnknown the transaction may have committed. After any other it has not.
func (g *Grid) Transact(ctx context.Context, work func(tx *Tx) error, options ...TxOption) error {
	settings, backOff := collectTxOptions(options), firstBackOff
	settings.locksHotKeys = true
	var outage retrier
	for attempt := 1; ; attempt++ {
		settings.locking = settings.locking || attempt > optimisticAttempts
		tx := g.begin(settings)
		err := tx.attempt(ctx, work)
		settings.needsSession = tx.learnFrom(err)
		switch {
		case errors.Is(err, ErrOutcomeUnknown) || !Retryable(err) && !errors.Is(err, ErrNodeLost):
			return err
		case errors.Is(err, ErrConflict):
			outage = retrier{}
			if attempt > optimisticAttempts {
				err, backOff = sleep(ctx, rand.N(backOff)), min(2*backOff, longestBackOff)
			} else {
				err = nil
			}
		default:
			err = outage.wait(ctx, g, err)
		}
		if err != nil {
			return err
		}
	}
}

func (tx *Tx) attempt(ctx context.Context, work func(*Tx) error) error {
	defer tx.Rollback(ctx) //nolint:errcheck // it fails only for a transaction that is over
	if err := ctx.Err(); err != nil {
		return schema.AsError(err)
	}
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit(ctx)
}

// learnFrom notes the keys of an attempt that conflicted, and reports whether it needed a session.
func (tx *Tx) learnFrom(outcome error) (hadSession bool) {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if errors.Is(outcome, ErrConflict) {
		tx.grid.hot.note(tx.kept.reads)
	}
	return tx.session != nil
}

func sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-time.After(duration):
		return nil
	case <-ctx.Done():
		return schema.AsError(ctx.Err())
	}
}

// In returns the cache as a transaction sees it.
func (c *Cache[K, V]) In(tx *Tx) *Cache[K, V] {
	return &Cache[K, V]{table: c.table, via: tx, spare: c.spare, ttl: c.ttl}
}

// Commit ends the transaction and applies its writes. If the error is
// ErrOutcomeUnknown it may have done so; after any other, it has not.
func (tx *Tx) Commit(ctx context.Context) error {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if tx.ended != nil {
		return tx.ended
	}
	defer tx.end(errTxOver())
	if err := ctx.Err(); err != nil {
		return schema.AsError(err)
	}
	// Loads follow one another closely. In a session their writes wait for the last one's
	// commit to reach every partition, where kept ones would conflict with it.
	if tx.session == nil && !tx.options.bulk {
		return tx.commitKept(ctx)
	}
	if _, err := tx.runInSession(ctx, nil); err != nil {
		return err
	}
	_, err := tx.session.Exec(ctx, "COMMIT")
	if tx.options.readOnly && errors.Is(err, ErrOutcomeUnknown) {
		return nil // It has read all that it wanted, and had nothing to apply.
	}
	return err
}

// Rollback ends the transaction without its writes. It does nothing to one that is over, so it can be deferred.
func (tx *Tx) Rollback(context.Context) error {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	tx.end(errTxOver())
	return nil
}

func (tx *Tx) end(answer error) {
	if tx.ended != nil {
		return
	}
	tx.ended = answer
	tx.releaseLocks()
	if tx.name != nil {
		tx.grid.transactions.settle(tx.name.Sequence)
	}
	if tx.session != nil {
		_ = tx.session.Close()
	}
}

// failed ends the transaction if an error leaves it unable to go on, and returns what to report.
// Until the commit nothing is applied, so no outcome is in doubt.
func (tx *Tx) failed(ctx context.Context, err error) error {
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		err = schema.AsError(ctx.Err())
	case isInDoubt(err):
		err = schema.Errorf(ErrUnavailable, "the transaction was rolled back, since its node was lost")
	case !Retryable(err):
		return err
	}
	tx.end(err)
	return err
}

// named returns the transaction's name, by which partitions know its locks and its outcome.
func (tx *Tx) named() *messages.Transaction {
	if tx.name == nil {
		// The client's own id numbers its plain writes, and is odd.
		tx.name = &messages.Transaction{Origin: tx.grid.id + 1, Born: uint64(tx.options.born.UnixNano())}
		tx.name.Sequence, tx.name.SettledBelow = tx.grid.transactions.take()
	}
	return tx.name
}

func errTxOver() error { return schema.Errorf(schema.CodeTransactionState, "the transaction is over") }
