package follow

import (
	"context"
	"time"

	"github.com/jackc/pglogrepl"
	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/remote/client"
)

const (
	// longestBatch bounds how long source transactions are gathered into one of Troupe's while more are waiting.
	longestBatch = 100 * time.Millisecond
	// idleInterval is how often an idle follower stores its position, which shows that it is alive.
	idleInterval = time.Second
)

// applier turns the stream into Troupe transactions, each of which holds whole source transactions.
type applier struct {
	*follower
	receiver *receiver
	layout   []*sourceTable
	targets  map[uint32]*target
	// batch is nil between Troupe transactions.
	batch *batch
	// inSource says that a source transaction has begun and not ended.
	inSource bool
}

func (f *follower) stream(ctx context.Context) (err error) {
	a := &applier{follower: f, targets: map[uint32]*target{}}
	if a.layout, _, err = f.progress.layouts.Get(ctx, f.progress.key); err != nil {
		return err
	}
	if a.receiver, err = f.source.startReceiver(ctx, f.progress.lsn()); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return a.receiver.run(ctx) })
	group.Go(func() error { return a.run(ctx) })
	return group.Wait()
}

func (a *applier) run(ctx context.Context) error {
	defer func() {
		if a.batch != nil {
			_ = a.batch.tx.Rollback(ctx)
		}
	}()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case e := <-a.receiver.events:
			a.receiver.room.Release(e.size)
			if err := a.handle(ctx, e); err != nil {
				return err
			}
		}
	}
}

func (a *applier) handle(ctx context.Context, e event) error {
	switch m := e.message.(type) {
	case nil:
		if a.inSource || a.batch == nil && time.Since(a.progress.stored.UpdatedAt) < idleInterval {
			return nil
		}
		if a.batch != nil && a.canGatherMore() {
			return nil
		}
		if a.batch != nil {
			return a.finish(ctx, max(e.sentUpTo, a.batch.end), time.Since(a.batch.committedAt))
		}
		return a.finish(ctx, max(e.sentUpTo, a.progress.lsn()), 0)
	case *pglogrepl.BeginMessage:
		a.inSource = true
		return a.begin(ctx)
	case *pglogrepl.CommitMessage:
		a.inSource, a.batch.end, a.batch.committedAt = false, m.TransactionEndLSN, m.CommitTime
		if a.canGatherMore() {
			return nil
		}
		return a.finish(ctx, m.TransactionEndLSN, time.Since(m.CommitTime))
	case *pglogrepl.RelationMessage:
		return a.relate(ctx, m)
	default:
		return a.change(ctx, m)
	}
}

// canGatherMore keeps the batch open while events wait. Keepalives come between transactions under load, and must not end it either.
func (a *applier) canGatherMore() bool {
	return len(a.receiver.events) > 0 && time.Since(a.batch.began) < longestBatch
}

func (a *applier) begin(ctx context.Context) error {
	if a.batch != nil {
		return nil
	}
	tx, err := a.grid.Begin(ctx, client.Bulk())
	if err == nil {
		a.batch = &batch{tx: tx, began: time.Now(), pending: map[*target]map[string]*pendingRow{}}
	}
	return err
}

// finish commits the batch, empty or not, with a position.
func (a *applier) finish(ctx context.Context, lsn pglogrepl.LSN, lag time.Duration) error {
	if err := a.begin(ctx); err != nil {
		return err
	}
	if err := a.batch.flush(ctx); err != nil {
		return err
	}
	a.progress.next.LagSeconds = max(lag, 0).Seconds()
	a.progress.next.LagBytes = max(int64(a.receiver.latest.Load())-int64(lsn), 0)
	if err := a.commit(ctx, a.batch.tx, lsn); err != nil {
		return err
	}
	a.batch = nil
	a.receiver.stored.Store(uint64(lsn))
	return nil
}
