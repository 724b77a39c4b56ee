package transaction

import (
	"context"
	"sync"

	"github.com/troupe-db/troupe/actors/internal/commit"
	"github.com/troupe-db/troupe/actors/internal/entries"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

type (
	// Options say what kind of transaction to begin.
	Options = commit.Options
	// Scope is what a statement may read.
	Scope = commit.Scope
	// Changes are one statement's writes to one table.
	Changes = entries.Changes
)

// Tx is one transaction. Its snapshot is taken by its first statement.
//
// A failure with a retryable code ends it, as does a context that ends while it waits;
// after any other failure it goes on without the failed statement.
type Tx struct {
	manager *Manager
	options Options
	// turn lets one operation run at a time, and guards locking.
	turn    sync.Mutex
	locking bool
	// driven belongs to the actor.
	driven *commit.Transaction
}

// Begin opens a transaction, which Commit or Rollback must end.
func (m *Manager) Begin(options Options) *Tx {
	return &Tx{manager: m, options: options}
}

// Changes returns an empty set of writes to a table.
func (m *Manager) Changes(table *schema.Table) *Changes {
	return entries.NewChanges(table, len(m.config.Placement.Map().GetPartitions())-1)
}

// Read calls run with the snapshot that a statement's fragments must carry. A statement that
// locks is run twice: first as a rehearsal, whose rows must be discarded.
func (tx *Tx) Read(ctx context.Context, scope Scope, run func(*messages.Snapshot) error) error {
	if scope.ForUpdate || tx.isLocking() {
		if err := tx.read(ctx, scope, true, run); err != nil {
			return err
		}
		if err := tx.lock(ctx, nil); err != nil {
			return err
		}
	}
	return tx.read(ctx, scope, false, run)
}

func (tx *Tx) read(ctx context.Context, scope Scope, rehearsal bool, run func(*messages.Snapshot) error) error {
	var snapshot *messages.Snapshot
	defer tx.post((*commit.Transaction).EndRead)
	err := tx.await(ctx, func(t *commit.Transaction, done func(error)) {
		t.StartRead(scope, rehearsal, func(started *messages.Snapshot, err error) {
			snapshot = started
			done(err)
		})
	})
	if err != nil {
		return err
	}
	return run(snapshot)
}

// PinnedMap is [commit.Transaction.PinnedMap], for the function that Read calls.
func (tx *Tx) PinnedMap() *messages.ClusterMap { return tx.driven.PinnedMap() }

func (tx *Tx) lock(ctx context.Context, requests []*messages.KeyRequest) error {
	return tx.await(ctx, func(t *commit.Transaction, done func(error)) { t.Lock(requests, done) })
}

func (tx *Tx) isLocking() bool {
	tx.turn.Lock()
	defer tx.turn.Unlock()
	return tx.locking
}

// Write makes one statement's changes, all or none. In Manager.Run a failure may show only in the commit.
func (tx *Tx) Write(ctx context.Context, changes *Changes) error {
	return tx.await(ctx, func(t *commit.Transaction, done func(error)) { t.Write(changes, done) })
}

// Serve runs a client's operations by key in the transaction.
func (tx *Tx) Serve(ctx context.Context, request *messages.TxRequest) *messages.TxReply {
	replies, err := tx.serve(ctx, request)
	return &messages.TxReply{Id: request.Id, Error: messages.FromError(err), Replies: replies}
}

func (tx *Tx) serve(ctx context.Context, request *messages.TxRequest) (replies []*messages.KeyReply, err error) {
	err = tx.await(ctx, func(t *commit.Transaction, done func(error)) {
		if request.Locking && !tx.options.ReadOnly {
			tx.locking = true
			t.Inherit(schema.Version(request.Transaction.GetBorn()))
		}
		if request.Bulk {
			t.LiftSizeLimit()
		}
		done(tx.manager.driver.CheckPartitions(request))
	})
	if err == nil && tx.isLocking() && len(request.Requests) > 0 {
		err = tx.lock(ctx, request.Requests)
	}
	if err != nil || len(request.Requests)+len(request.Seen) == 0 {
		return nil, err
	}
	var answered []*messages.KeyReply
	err = tx.await(ctx, func(t *commit.Transaction, done func(error)) {
		t.RunKeys(request, func(replies []*messages.KeyReply, err error) {
			answered = replies
			done(err)
		})
	})
	if err != nil {
		return nil, err
	}
	return answered, nil
}

// Commit ends the transaction. Unless it fails with CodeOutcomeUnknown, a failure applied nothing.
func (tx *Tx) Commit(ctx context.Context) error {
	return tx.await(ctx, (*commit.Transaction).Commit)
}

// Rollback ends the transaction without its writes, unless it has ended. It does not wait.
func (tx *Tx) Rollback() {
	tx.post(func(t *commit.Transaction) { t.Abort(commit.ErrOver()) })
}

func (tx *Tx) post(work func(*commit.Transaction)) {
	tx.manager.post(func() {
		if tx.driven == nil {
			tx.driven = tx.manager.driver.Begin(tx.options)
		}
		work(tx.driven)
	})
}

// await runs one operation in the actor and waits for its end, which the context's end hastens.
func (tx *Tx) await(ctx context.Context, operation func(t *commit.Transaction, done func(error))) error {
	tx.turn.Lock()
	defer tx.turn.Unlock()
	outcome := make(chan error, 1)
	tx.post(func(t *commit.Transaction) { operation(t, func(err error) { outcome <- err }) })
	for ended := ctx.Done(); ; ended = nil {
		select {
		case err := <-outcome:
			return err
		case <-ended:
			tx.post(func(t *commit.Transaction) { t.Abort(schema.AsError(context.Cause(ctx))) })
		case <-tx.manager.stopped:
			return schema.Errorf(schema.CodeOutcomeUnknown, "the node stopped while the transaction ran")
		}
	}
}
