package coordinator

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// registry holds the statements that a node coordinates. The zero value is ready to use.
type registry struct {
	mutex      sync.Mutex
	last       uint64
	statements map[uint64]*statement
	closed     bool
}

// add gives a statement its number.
func (r *registry) add(s *statement) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.closed {
		return errStopping()
	}
	if r.statements == nil {
		r.statements = map[uint64]*statement{}
	}
	r.last++
	s.number, r.statements[r.last] = r.last, s
	return nil
}

func (r *registry) remove(s *statement) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	delete(r.statements, s.number)
	close(s.ended)
}

func (r *registry) list() []*statement {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Collect(maps.Values(r.statements))
}

// close refuses new statements, and waits for the others to end.
func (r *registry) close() {
	r.mutex.Lock()
	r.closed = true
	r.mutex.Unlock()
	for _, s := range r.list() {
		<-s.ended
	}
}

func errStopping() error { return schema.Errorf(schema.CodeUnavailable, "the node is stopping") }

// queryID names a statement in the whole cluster.
func (s *statement) queryID() string {
	return fmt.Sprintf("%s_%d", s.service.config.Placement.Self(), s.number)
}

// OpenStatements is the number of statements that this node coordinates now.
func (s *Service) OpenStatements() int { return len(s.running.list()) + int(s.pointWrites.Load()) }

// runningRows is this node's part of SYS.SQL_QUERIES.
func (s *Service) runningRows() (rows []schema.Row) {
	for _, running := range s.running.list() {
		state := "RUNNING"
		if running.queued.Load() {
			state = "QUEUED"
		} else if running.pages.wanted.Load() == 0 {
			state = "WAITING FOR CLIENT"
		}
		rows = append(rows, row(running.queryID(), shownText(running.source.text), s.config.Placement.Self(),
			running.started, time.Since(running.started), running.source.schema, state))
	}
	return rows
}

// kill cancels a statement on whichever node coordinates it.
func (s *Service) kill(ctx context.Context, id string, wait bool) error {
	member := s.config.Placement.Map().Member(id[:max(strings.LastIndexByte(id, '_'), 0)])
	if member.IsUp() {
		killed, err := inquire[*messages.QueryKilled](ctx, s, inquiriesAt(member.Address), &messages.KillQuery{Id: id, Wait: wait})
		if err != nil || killed.Found {
			return err
		}
	}
	return schema.Errorf(schema.CodeBadArgument, "no query %q is running; SYS.SQL_QUERIES lists those that are", id)
}

func (s *Service) killHere(request *messages.KillQuery) *messages.QueryKilled {
	for _, running := range s.running.list() {
		if running.queryID() == request.Id {
			running.cancel(schema.Errorf(schema.CodeCanceled, "the statement was canceled by KILL QUERY"))
			if request.Wait {
				<-running.ended
			}
			return &messages.QueryKilled{Found: true}
		}
	}
	return &messages.QueryKilled{}
}
