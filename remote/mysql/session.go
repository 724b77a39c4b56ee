package mysql

import (
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/internal/pages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// watchInterval is how often a waiting statement looks whether its client has gone.
const watchInterval = 100 * time.Millisecond

// session is a connection's place among the node's actors: to them, a native client.
// It runs one statement at a time, and has at most one page asked for.
type session struct {
	registry *actor.ProcessRegistryValue
	pid      *actor.PID
	node     transport.Session
	pages    pages.Inbox
	// number names the coordinator's session, and statement the last request.
	number, statement uint64

	// interrupts holds a token once another connection has asked to stop the running statement.
	interrupts  chan struct{}
	watch       *time.Timer
	isAbandoned func() bool
}

func openSession(system *actor.ActorSystem, open transport.SessionOpener, isAbandoned func() bool) *session {
	s := &session{
		registry: system.ProcessRegistry, pages: make(pages.Inbox, 1), number: 1,
		interrupts: make(chan struct{}, 1), watch: time.NewTimer(watchInterval), isAbandoned: isAbandoned,
	}
	s.pid, _ = s.registry.Add(s.pages, "mysql"+s.registry.NextId())
	s.node = open(s.pid)
	return s
}

func (s *session) close() {
	s.node.Close()
	s.registry.Remove(s.pid)
}

// reset rolls back, and forgets all settings.
func (s *session) reset() {
	s.node.Receive(&messages.CloseSession{Session: s.number})
	s.number++
}

// interrupt may be called from any goroutine.
func (s *session) interrupt() {
	select {
	case s.interrupts <- struct{}{}:
	default:
	}
}

// run gives each page of a statement to consume, while the next is being made.
func (s *session) run(request *messages.QueryRequest, consume func(*messages.Page) error) error {
	select {
	case <-s.interrupts: // It was meant for a statement that has ended.
	default:
	}
	s.statement++
	request.Id, request.Session = s.statement, s.number
	s.node.Receive(request)

	var stopped error // Once it is set, pages are only awaited, up to the last.
	for {
		page, interrupted := s.await(stopped != nil)
		if interrupted && stopped == nil && (!page.Last || page.Error != nil && schema.CodeOf(page.Error.Err()) != schema.CodeOutcomeUnknown) {
			stopped = schema.Errorf(schema.CodeCanceled, "the statement was canceled")
		}
		if !page.Last {
			s.node.Receive(&messages.NextPage{Id: s.statement})
		}
		if stopped == nil {
			if stopped = page.Error.Err(); stopped == nil {
				stopped = consume(page)
			}
		}
		if page.Last {
			return stopped
		}
	}
}

// await returns the page that has been asked for. A canceled statement answers with its last.
func (s *session) await(cancel bool) (page *messages.Page, canceled bool) {
	for {
		if cancel {
			s.node.Receive(&messages.CancelQuery{Id: s.statement})
		}
		if len(s.pages) == 0 { // A statement for one key has mostly been answered on this very goroutine.
			s.watch.Reset(watchInterval)
		}
		select {
		case page := <-s.pages:
			if page.Id == s.statement {
				return page, cancel
			}
		case <-s.interrupts:
			cancel = true
		case <-s.watch.C:
			cancel = cancel || s.isAbandoned()
		}
	}
}

// exec runs a statement for its effect.
func (s *session) exec(text string) error {
	return s.run(&messages.QueryRequest{Text: text}, ignorePage)
}

func ignorePage(*messages.Page) error { return nil }

// query returns the rows of a small result.
func (s *session) query(text string, arguments ...schema.Value) (rows []schema.Row, err error) {
	err = s.run(&messages.QueryRequest{Text: text, Parameters: schema.AppendValues(nil, arguments)}, func(page *messages.Page) error {
		return new(pages.Reader).EachRow(page, func(row schema.Row) error {
			rows = append(rows, row.Clone())
			return nil
		})
	})
	return rows, err
}

// describe binds a statement with so many parameters, and does not run it.
func (s *session) describe(text string, parameters int) (*messages.Heading, error) {
	heading := &messages.Heading{}
	request := &messages.QueryRequest{Text: text, Parameters: schema.AppendValues(nil, make([]schema.Value, parameters)), Describe: true}
	return heading, s.run(request, func(page *messages.Page) error { return proto.Unmarshal(page.Heading, heading) })
}
