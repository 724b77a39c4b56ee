package client

import (
	"context"
	"encoding/base64"
	"errors"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

var errWatchClosed = errors.New("the watch is closed")

// stream merges the feeds of a table's partitions. The client alone knows how far it has read in
// each, so after a failover it asks the new primary for the same number, and nothing is lost or repeated.
// It holds one answer a partition, and asks for no more until that is taken.
type stream struct {
	ctx   context.Context
	end   context.CancelCauseFunc
	table *tableHandle
	// scan has the condition, for snapshots and polls alike.
	scan *messages.QueryRequest

	// positions has one place for each of the table's partitions, which begin at first.
	positions []*messages.FeedPosition
	first     int
	// snapshotted counts the partitions whose snapshots are read or not wanted.
	snapshotted int
	// answers is nil until the snapshot is over.
	answers chan []change
	pending []change
}

// change is an event whose rows are still packed. With no kind, it only moves a position.
type change struct {
	kind     EventKind
	old, new []byte
	matches  bool
	// reached is the position of partition first+lane once the change is given out; nil in a snapshot.
	lane    int
	reached *messages.FeedPosition
}

func openStream(ctx context.Context, table *tableHandle, options []WatchOption) (*stream, error) {
	var o watchOptions
	for _, option := range options {
		option.adjustWatch(&o)
	}
	query, err := newEntryQuery(messages.TableCommand_SCAN, o.conditions)
	if err != nil {
		return nil, err
	}
	s := &stream{table: table, scan: query.request, positions: make([]*messages.FeedPosition, table.grid.Partitions())}
	if table.binding.Load().Table.Replicated {
		s.first, s.positions = len(s.positions), s.positions[:1]
	}
	s.ctx, s.end = context.WithCancelCause(ctx)
	stop := context.AfterFunc(table.grid.life, func() { s.end(errClosed()) })
	context.AfterFunc(s.ctx, func() { stop() })
	if o.token != "" {
		err = s.resume(o.token)
	} else {
		err = s.openFeeds()
	}
	if err != nil {
		s.end(err)
		return nil, err
	}
	if o.token != "" || !o.snapshot {
		s.startPolling()
	}
	return s, nil
}

func (s *stream) openFeeds() error {
	var group errgroup.Group
	for lane := range s.positions {
		group.Go(func() error {
			reply, err := s.poll(lane, nil)
			s.positions[lane] = reply.GetPosition()
			return err
		})
	}
	return group.Wait()
}

func (s *stream) tableID() uint32 { return uint32(s.table.binding.Load().Table.ID) }

func (s *stream) token() string {
	if s.answers == nil {
		return ""
	}
	encoded, _ := proto.Marshal(&messages.WatchToken{Table: s.tableID(), Positions: s.positions}) // it holds only numbers
	return base64.RawURLEncoding.EncodeToString(encoded)
}

func (s *stream) resume(text string) error {
	var token messages.WatchToken
	encoded, err := base64.RawURLEncoding.DecodeString(text)
	if err != nil || proto.Unmarshal(encoded, &token) != nil || token.Table != s.tableID() || len(token.Positions) != len(s.positions) {
		return schema.Errorf(schema.CodeBadArgument, "the token is not from a watch of %s", s.table.name)
	}
	s.positions = token.Positions
	return nil
}

// next waits for a change, and moves past it.
func (s *stream) next() (next change, err error) {
	for next.kind == "" {
		if err := s.fill(); err != nil {
			s.end(err)
			return change{}, s.failure()
		}
		if next, s.pending = s.pending[0], s.pending[1:]; next.reached != nil {
			s.positions[next.lane] = next.reached
		}
	}
	return next, nil
}

func (s *stream) failure() error {
	cause := context.Cause(s.ctx)
	if errors.Is(cause, errWatchClosed) {
		return cause
	}
	return schema.AsError(cause)
}

// fill sees to it that some change is pending.
func (s *stream) fill() (err error) {
	for err = s.ctx.Err(); err == nil && len(s.pending) == 0; {
		switch {
		case s.answers != nil:
			select {
			case s.pending = <-s.answers:
			case <-s.ctx.Done():
				err = s.ctx.Err()
			}
		case s.snapshotted < len(s.positions):
			s.pending, err = persist(s.ctx, s.table.grid, func() ([]change, error) { return s.readSnapshot(s.snapshotted) })
			s.snapshotted++
		default:
			s.startPolling()
			s.pending = []change{{kind: CaughtUp}}
		}
	}
	return err
}

// readSnapshot reads a whole partition before any of it is given out, so that after a failover it can start again.
func (s *stream) readSnapshot(lane int) (existing []change, err error) {
	InPartition(s.first + lane)(s.scan)
	rows, binding, err := s.table.command(s.ctx, s.table.grid, s.scan)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	for rows.Next() {
		existing = append(existing, change{kind: Existing, new: binding.Table.Pack(nil, rows.Row()), matches: true})
	}
	if rows.Err() != nil {
		return nil, rows.Err()
	}
	s.positions[lane].Snapshot = rows.snapshot
	return existing, nil
}

func (s *stream) startPolling() {
	s.answers = make(chan []change)
	for lane, position := range s.positions {
		go func() { s.end(s.follow(lane, position)) }()
	}
}

// follow passes on one partition's changes until the stream ends.
func (s *stream) follow(lane int, position *messages.FeedPosition) error {
	for {
		reply, err := s.poll(lane, position)
		if err != nil {
			return err
		}
		position = reply.Position
		select {
		case s.answers <- changesOf(reply, lane):
		case <-s.ctx.Done():
			return s.ctx.Err()
		}
	}
}

func changesOf(reply *messages.WatchReply, lane int) []change {
	changes := make([]change, max(len(reply.Events), 1))
	for i, watched := range reply.Events {
		changes[i] = change{
			kind: eventKinds[watched.Event.GetKind()], old: watched.Event.GetOld(), new: watched.Event.GetNew(), matches: watched.Matches,
			lane: lane, reached: &messages.FeedPosition{Feed: reply.Position.GetFeed(), Next: watched.Number + 1, Snapshot: reply.Position.GetSnapshot()},
		}
	}
	last := &changes[len(changes)-1]
	last.lane, last.reached = lane, reply.Position
	return changes
}

// poll asks a partition for what follows a position, and catches up with the definition that the answer has.
func (s *stream) poll(lane int, position *messages.FeedPosition) (*messages.WatchReply, error) {
	def := s.table.binding.Load().Table
	request := &messages.WatchRequest{
		Partition: uint32(s.first + lane), Table: uint32(def.ID), TableVersion: def.Version,
		Position: position, Where: s.scan.Command.Where, Parameters: s.scan.Parameters,
	}
	return persist(s.ctx, s.table.grid, func() (*messages.WatchReply, error) {
		reply, err := askNear[*messages.WatchReply](s.ctx, s.table.grid, request.Partition, request, &request.Id)
		if err != nil {
			return nil, err
		}
		return reply, s.table.reach(s.ctx, reply.TableVersion)
	})
}

// reach brings the handle to at least a version of its table, or fails in a way that is worth retrying.
func (t *tableHandle) reach(ctx context.Context, version uint64) error {
	binding, err := t.refresh(ctx, version-1)
	if err == nil && binding.Table.Version < version {
		return schema.Errorf(schema.CodeSchemaChanged, "cache %s has been altered", t.name)
	}
	return err
}
