package client

import (
	"context"
	"errors"
	"slices"

	"github.com/troupe-db/troupe/messages"
)

// start runs a statement in the transaction.
func (tx *Tx) start(ctx context.Context, request *messages.QueryRequest) (*Rows, error) {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	if tx.ended != nil {
		return nil, tx.ended
	}
	if _, err := tx.runInSession(ctx, nil); err != nil {
		return nil, err
	}
	if tx.options.confine != nil {
		tx.options.confine(request)
	}
	rows, err := tx.session.start(ctx, request)
	if request.Command != nil && isStale(err) {
		return nil, err // The cache catches up with its table and asks again.
	}
	return rows, tx.failed(ctx, err)
}

// runInSession moves the transaction to a node, if it is not there yet, with all that it has kept.
// It then runs a request there, if there is one.
func (tx *Tx) runInSession(ctx context.Context, request *messages.KeyRequest) (*messages.KeyReply, error) {
	opening := tx.session == nil
	if opening {
		if err := tx.openSession(ctx); err != nil {
			return nil, tx.lost(ctx, err)
		}
	}
	if kept := tx.kept; len(kept.reads)+len(kept.writes) > 0 || opening && (tx.options.locking || tx.options.bulk) {
		tx.kept = keptWork{}
		if _, err := tx.run(ctx, kept.seen(), kept.requests()); err != nil {
			return nil, tx.lost(ctx, kept.explain(ctx, err))
		}
	}
	if request == nil {
		return nil, nil
	}
	replies, err := tx.run(ctx, nil, []*messages.KeyRequest{request})
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// lost ends a transaction that has lost work which its caller takes for done.
func (tx *Tx) lost(ctx context.Context, err error) error {
	err = tx.failed(ctx, err)
	tx.end(err)
	return err
}

func (tx *Tx) openSession(ctx context.Context) (err error) {
	tx.releaseLocks() // The node knows the transaction by another name, and would wait for them.
	if tx.session, err = tx.grid.Session(ctx); err != nil {
		return err
	}
	begin := "BEGIN"
	if tx.options.readOnly {
		begin = "START TRANSACTION READ ONLY"
	}
	_, err = tx.session.Exec(ctx, begin)
	return err
}

func (tx *Tx) run(ctx context.Context, seen []*messages.Seen, requests []*messages.KeyRequest) ([]*messages.KeyReply, error) {
	request := &messages.TxRequest{
		Session: tx.session.number, Seen: seen, Requests: requests,
		Locking: tx.options.locking, Bulk: tx.options.bulk, Transaction: &messages.Transaction{Born: uint64(tx.options.born.UnixNano())},
	}
	reply, err := ask[*messages.TxReply](ctx, tx.session.link, request, &request.Id)
	return reply.GetReplies(), err
}

// runKeys serves a Cache in the transaction: by itself while it can, and from then on through a node.
func (tx *Tx) runKeys(ctx context.Context, table *tableHandle, request *messages.KeyRequest) (*messages.KeyReply, error) {
	tx.mutex.Lock()
	defer tx.mutex.Unlock()
	switch {
	case tx.ended != nil:
		return nil, tx.ended
	case table.grid != tx.grid:
		return nil, errOtherGrid()
	case !tx.options.readOnly:
		if reply, err := tx.runAlone(ctx, table, request); !errors.Is(err, errNeedsSession) {
			return reply, tx.failed(ctx, err)
		}
	}
	for {
		version := request.TableVersion
		reply, err := tx.runInSession(ctx, request)
		if !isStale(err) || tx.ended != nil || table.catchUp(ctx, request) != nil || request.TableVersion == version {
			return reply, tx.failed(ctx, err)
		}
	}
}

// explain brings the caches up to date if an altered table was what failed kept work, so that the next attempt succeeds.
func (k *keptWork) explain(ctx context.Context, err error) error {
	if !isStale(err) {
		return err
	}
	for _, used := range slices.Concat(k.reads, k.writes) {
		if _, failure := used.table.refresh(ctx, used.request.TableVersion); failure != nil {
			return failure
		}
	}
	return err
}
