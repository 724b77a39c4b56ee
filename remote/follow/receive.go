package follow

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
	"golang.org/x/sync/semaphore"
)

const (
	// statusInterval is how often PostgreSQL is told what is stored, and asked where its log ends.
	statusInterval = 500 * time.Millisecond
	silenceLimit   = time.Minute
	// Changes wait to be applied up to these bounds, and then in PostgreSQL.
	mostWaitingEvents = 8192
	mostWaitingBytes  = 32 << 20
)

// event is a change, or else, with no message, word that everything up to sentUpTo has been sent.
type event struct {
	message  pglogrepl.Message
	sentUpTo pglogrepl.LSN
	size     int64
}

// receiver reads the replication stream ahead of the applier.
type receiver struct {
	conn   *pgconn.PgConn
	events chan event
	room   *semaphore.Weighted
	// stored is how far Troupe has committed, and so what PostgreSQL may forget. latest is how far PostgreSQL has sent.
	stored, latest atomic.Uint64
	heardAt        time.Time
}

func (s *source) startReceiver(ctx context.Context, from pglogrepl.LSN) (*receiver, error) {
	conn, err := s.replicationConn(ctx)
	if err != nil {
		return nil, err
	}
	r := &receiver{conn: conn, events: make(chan event, mostWaitingEvents), room: semaphore.NewWeighted(mostWaitingBytes), heardAt: time.Now()}
	r.stored.Store(uint64(from))
	options := pglogrepl.StartReplicationOptions{PluginArgs: []string{"proto_version '1'", fmt.Sprintf(`publication_names '"%s"'`, s.slot)}}
	return r, pglogrepl.StartReplication(ctx, conn, `"`+s.slot+`"`, from, options)
}

func (r *receiver) run(ctx context.Context) error {
	var waiting *event
	for ctx.Err() == nil {
		status := pglogrepl.StandbyStatusUpdate{WALWritePosition: pglogrepl.LSN(r.stored.Load()), ReplyRequested: true}
		if err := pglogrepl.SendStandbyStatusUpdate(ctx, r.conn, status); err != nil {
			return err
		}
		turn, cancel := context.WithTimeout(ctx, statusInterval)
		var err error
		waiting, err = r.receiveUntil(turn, waiting)
		cancel()
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

// receiveUntil passes events on until ctx ends, and returns the one that has found no room.
func (r *receiver) receiveUntil(ctx context.Context, waiting *event) (*event, error) {
	for ; waiting == nil || r.pass(ctx, waiting); r.heardAt = time.Now() {
		message, err := r.conn.ReceiveMessage(ctx)
		if pgconn.Timeout(err) && time.Since(r.heardAt) < silenceLimit {
			return nil, nil
		}
		if err == nil {
			waiting, err = r.decode(message)
		}
		if err != nil {
			return nil, err
		}
	}
	r.heardAt = time.Now()
	return waiting, nil
}

func (r *receiver) pass(ctx context.Context, e *event) bool {
	if r.room.Acquire(ctx, e.size) != nil {
		return false
	}
	r.events <- *e
	return true
}

func (r *receiver) decode(message pgproto3.BackendMessage) (*event, error) {
	// Counting each event as at least this much keeps the channel from filling before room does.
	const leastSize = mostWaitingBytes / mostWaitingEvents
	switch m := message.(type) {
	case *pgproto3.ErrorResponse:
		return nil, pgconn.ErrorResponseToPgError(m)
	case *pgproto3.CopyDone, *pgproto3.CommandComplete:
		return nil, fmt.Errorf("PostgreSQL ended the stream: %w", io.EOF)
	case *pgproto3.CopyData:
		if data, isKeepalive := bytes.CutPrefix(m.Data, []byte{pglogrepl.PrimaryKeepaliveMessageByteID}); isKeepalive {
			keepalive, err := pglogrepl.ParsePrimaryKeepaliveMessage(data)
			r.latest.Store(max(r.latest.Load(), uint64(keepalive.ServerWALEnd)))
			return &event{sentUpTo: keepalive.ServerWALEnd, size: leastSize}, err
		}
		record, err := pglogrepl.ParseXLogData(bytes.Clone(bytes.TrimPrefix(m.Data, []byte{pglogrepl.XLogDataByteID})))
		if err != nil {
			return nil, err
		}
		r.latest.Store(max(r.latest.Load(), uint64(record.ServerWALEnd)))
		change, err := pglogrepl.Parse(record.WALData)
		return &event{message: change, size: min(max(int64(len(record.WALData)), leastSize), mostWaitingBytes)}, err
	default:
		return nil, nil
	}
}
