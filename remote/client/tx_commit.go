package client

import (
	"context"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// commitKept commits a transaction that no node holds, through the node of the partition that decides it.
func (tx *Tx) commitKept(ctx context.Context) error {
	kept := tx.kept
	if len(kept.writes) == 0 {
		return nil // Its reads were of one moment.
	}
	request := &messages.TxRequest{
		Action: messages.TxRequest_COMMIT, Transaction: tx.named(),
		Seen: kept.seen(), Requests: kept.requests(), Partitions: kept.locked,
	}
	decider := request.Requests[0].Partition
	err := tx.grid.attemptTx(ctx, decider, request)
	if schema.CodeOf(err) != ErrUnavailable {
		tx.kept.locked = nil // The node has the request, and frees them.
	}
	switch {
	case isInDoubt(err):
		return tx.resolve(ctx, decider, err)
	case isAbandoned(ctx, err):
		return outcomeUnknown(err)
	}
	return kept.explain(ctx, err)
}

// resolve asks how a commit ended whose answer was lost. The decider aborts one that it has not decided.
func (tx *Tx) resolve(ctx context.Context, decider uint32, doubt error) error {
	request := &messages.TxRequest{Action: messages.TxRequest_RESOLVE, Transaction: tx.name, Partitions: []uint32{decider}}
	for retry := (retrier{}); ; {
		if err := retry.wait(ctx, tx.grid, doubt); err != nil {
			return outcomeUnknown(err)
		}
		if doubt = tx.grid.attemptTx(ctx, decider, request); doubt == nil || schema.CodeOf(doubt) == ErrConflict {
			return doubt
		}
	}
}

func (g *Grid) attemptTx(ctx context.Context, near uint32, request *messages.TxRequest) error {
	_, err := askNear[*messages.TxReply](ctx, g, near, request, &request.Id)
	return err
}

// releaseLocks frees what the transaction's own reads have locked. It does not wait: locks whose release is lost soon expire.
func (tx *Tx) releaseLocks() {
	if len(tx.kept.locked) == 0 {
		return
	}
	request := &messages.TxRequest{Action: messages.TxRequest_RELEASE, Transaction: tx.name, Partitions: tx.kept.locked}
	tx.kept.locked = nil
	go func() { _ = tx.grid.attemptTx(tx.grid.life, request.Partitions[0], request) }()
}
