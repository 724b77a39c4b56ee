package coordinator

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/actors/transaction"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// settings is what a session's statements inherit from the ones before.
type settings struct {
	schema           string
	timeout          time.Duration
	pageRows         uint32
	enforceJoinOrder bool
	inTransaction    bool
	// readOnly describes the open transaction.
	readOnly bool
}

// session is a series of statements that share settings and transactions.
type session struct {
	ctx      context.Context
	cancel   context.CancelCauseFunc
	settings atomic.Pointer[settings]

	// turn holds a token while someone uses or changes the fields below, or changes the settings.
	turn chan struct{}
	tx   *transaction.Tx
	// began is the CURRENT_TIMESTAMP of all the transaction's statements.
	began time.Time
}

func newSession(ctx context.Context) *session {
	s := &session{turn: make(chan struct{}, 1)}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.settings.Store(&settings{})
	return s
}

// currentSettings may be called on a nil session, and without the turn.
func (s *session) currentSettings() settings {
	if s == nil {
		return settings{}
	}
	return *s.settings.Load()
}

// exclusively runs work when no other statement of the session is doing so.
func (s *session) exclusively(ctx context.Context, work func() error) error {
	if s == nil {
		return schema.Errorf(schema.CodeTransactionState,
			"this statement changes a session, and was sent outside one; in Go, use Session, Begin or Transact")
	}
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return work()
}

// inTransaction runs work in the open transaction.
func (s *session) inTransaction(ctx context.Context, work func(*transaction.Tx) error) error {
	return s.exclusively(ctx, func() error {
		if s.tx == nil {
			return schema.Errorf(schema.CodeTransactionState, "no transaction is open")
		}
		return work(s.tx)
	})
}

func (s *session) change(edit func(*settings)) {
	changed := s.currentSettings()
	edit(&changed)
	s.settings.Store(&changed)
}

func (s *session) begin(manager *transaction.Manager, readOnly bool) error {
	if s.tx != nil {
		return schema.Errorf(schema.CodeTransactionState, "a transaction is open already")
	}
	s.tx, s.began = manager.Begin(transaction.Options{ReadOnly: readOnly}), time.Now().UTC()
	s.change(func(settings *settings) { settings.inTransaction, settings.readOnly = true, readOnly })
	return nil
}

// commit ends the transaction, whatever the outcome. With none open there is nothing to do.
func (s *session) commit(ctx context.Context) error {
	defer s.rollback()
	if s.tx == nil {
		return nil
	}
	return s.tx.Commit(ctx)
}

func (s *session) rollback() {
	if s.tx != nil {
		s.tx.Rollback()
		s.tx = nil
		s.change(func(settings *settings) { settings.inTransaction = false })
	}
}

func (s *session) serveKeys(request *messages.TxRequest) (reply *messages.TxReply) {
	err := s.inTransaction(s.ctx, func(tx *transaction.Tx) error {
		reply = tx.Serve(s.ctx, request)
		return nil
	})
	if err != nil {
		return &messages.TxReply{Id: request.Id, Error: messages.FromError(err)}
	}
	return reply
}

// close cancels the session's statements, and rolls back when they have let go.
func (s *session) close() {
	s.cancel(schema.Errorf(schema.CodeCanceled, "the session was closed"))
	go func() {
		s.turn <- struct{}{}
		s.rollback()
	}()
}
