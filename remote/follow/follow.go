package follow

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

const restartPause = 500 * time.Millisecond

// Config says what to follow.
type Config struct {
	// URL names the source database. Its password comes from PGPASSWORD or a password file.
	URL string
	// Tables lists the tables as PostgreSQL spells them; none means all. It counts only until the first copy is done.
	Tables []string
	// Slot names the replication slot and the publication; by default "troupe_" and the database's name.
	Slot string

	Logger *slog.Logger
	// Copied, if set, is told how far the first copy has come. The total is PostgreSQL's estimate.
	Copied func(rows, total int64)
	// Applied, if set, is told of each new position.
	Applied func(Position)
}

// Run follows the source until ctx ends, or until it meets something that it cannot follow.
// Once it has reached both sides, it waits out the failures of either.
func Run(ctx context.Context, grid *client.Grid, config Config) error {
	for reached, lastFailure := false, ""; ; {
		f, err := open(ctx, grid, config)
		if err == nil {
			reached, lastFailure = true, ""
			err = f.follow(ctx)
			f.source.close()
		}
		switch {
		case ctx.Err() != nil:
			return nil
		case !reached || !isPassing(err):
			return err
		case err.Error() != lastFailure:
			lastFailure = err.Error()
			config.Logger.Warn("following was interrupted, and will resume", "cause", err)
		}
		select {
		case <-time.After(restartPause):
		case <-ctx.Done():
		}
	}
}

// Remove drops the slot and the publication, and forgets the position. The copied tables stay.
func Remove(ctx context.Context, grid *client.Grid, config Config) error {
	f, err := open(ctx, grid, config)
	if err != nil {
		return err
	}
	defer f.source.close()
	if err := f.source.dropSlot(ctx); err != nil {
		return err
	}
	return f.progress.forget(ctx)
}

// follower is one attempt, from connecting until the first failure.
type follower struct {
	Config
	grid     *client.Grid
	source   *source
	progress *progress
}

func open(ctx context.Context, grid *client.Grid, config Config) (*follower, error) {
	src, err := connect(ctx, config.URL, config.Slot)
	if err != nil {
		return nil, err
	}
	progress, err := openProgress(ctx, grid, src)
	if err != nil {
		src.close()
		return nil, err
	}
	return &follower{Config: config, grid: grid, source: src, progress: progress}, nil
}

func (f *follower) follow(ctx context.Context) error {
	if !f.progress.isCopied() {
		if err := f.copyAll(ctx); err != nil {
			return err
		}
	}
	if err := f.source.checkSlotResumesAt(ctx, f.progress.lsn()); err != nil {
		return err
	}
	return f.stream(ctx)
}

// errSlotBusy passes when it follows a failure, since PostgreSQL may not yet have noticed our old connection's end.
var errSlotBusy = errors.New("another follower is using the slot")

func isPassing(err error) bool {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connectionClass, interventionClass, objectInUse = "08", "57", "55006"
		return strings.HasPrefix(refusal.Code, connectionClass) || strings.HasPrefix(refusal.Code, interventionClass) || refusal.Code == objectInUse
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return true
	}
	for _, passing := range []error{
		errSlotBusy, io.EOF, io.ErrUnexpectedEOF, pgconn.ErrConnClosed,
		client.ErrOutcomeUnknown, client.ErrNodeLost, client.ErrTimeout, client.ErrPartitionLost,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return schema.CodeOf(err).Retryable()
}
