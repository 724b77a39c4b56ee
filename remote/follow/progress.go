package follow

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/troupe-db/troupe/remote/client"
)

// Position is how far a follower has come. It is a row of the table follow.positions.
type Position struct {
	Slot string `troupe:"slot"`
	// LSN is the place in PostgreSQL's log up to which all is applied; empty until the first copy is done.
	LSN string `troupe:"lsn"`
	// LagSeconds is how long after its commit the last transaction was applied; 0 once nothing is waiting.
	LagSeconds float64   `troupe:"lag_seconds"`
	LagBytes   int64     `troupe:"lag_bytes"`
	UpdatedAt  time.Time `troupe:"updated_at"`
	// LastRowID numbers the rows of tables that have no key.
	LastRowID int64
}

// progress is what Troupe remembers for one slot of one server.
type progress struct {
	key       string
	positions *client.Cache[string, Position]
	layouts   *client.Cache[string, []*sourceTable]
	// claimed says that this cluster made the slot, or was about to.
	claimed bool
	// stored is the position in Troupe, and next is the one that the open transaction will store.
	stored, next Position
}

func openProgress(ctx context.Context, grid *client.Grid, src *source) (*progress, error) {
	server, err := src.identity(ctx)
	if err != nil {
		return nil, err
	}
	p := &progress{key: server + "/" + src.slot}
	if p.positions, err = client.OpenCache[string, Position](ctx, grid, "follow", client.Table("positions")); err != nil {
		return nil, err
	}
	if p.layouts, err = client.OpenCache[string, []*sourceTable](ctx, grid, "follow_layouts"); err != nil {
		return nil, err
	}
	p.stored, p.claimed, err = p.positions.Get(ctx, p.key)
	p.next, p.next.Slot = p.stored, src.slot
	return p, err
}

func (p *progress) isCopied() bool { return p.stored.LSN != "" }

func (p *progress) lsn() pglogrepl.LSN {
	lsn, _ := pglogrepl.ParseLSN(p.stored.LSN) // 0 before the first copy
	return lsn
}

// claim marks the slot as this cluster's before it is made, so that one left by an unfinished copy may be dropped.
func (p *progress) claim(ctx context.Context) error {
	_, err := p.positions.PutIfAbsent(ctx, p.key, p.next)
	return err
}

// commit ends a transaction with the move to a new position. It fails if anyone
// else has moved the position, so no change applies twice whatever locks were lost.
func (p *progress) commit(ctx context.Context, tx *client.Tx, lsn pglogrepl.LSN) error {
	found, _, err := p.positions.In(tx).Get(ctx, p.key)
	if err != nil {
		return err
	}
	if found.LSN != p.stored.LSN {
		return fmt.Errorf("%w %s", errSlotBusy, p.next.Slot)
	}
	p.next.LSN, p.next.UpdatedAt = lsn.String(), time.Now()
	if err := p.positions.In(tx).Put(ctx, p.key, p.next); err != nil {
		return err
	}
	if err := tx.Commit(ctx); err != nil {
		return err
	}
	p.stored = p.next
	return nil
}

func (p *progress) forget(ctx context.Context) error {
	_, positionErr := p.positions.Delete(ctx, p.key)
	_, layoutErr := p.layouts.Delete(ctx, p.key)
	return errors.Join(positionErr, layoutErr)
}
