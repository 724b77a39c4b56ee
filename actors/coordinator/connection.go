package coordinator

import (
	"context"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Connection holds the statements and sessions of one client's connection.
type Connection struct {
	service    *Service
	procedures Procedures
	caller     *access.Caller
	ctx        context.Context
	close      context.CancelCauseFunc

	mutex      sync.Mutex
	statements map[uint64]*statement
	sessions   map[uint64]*session
}

// Connect opens a Connection for a caller. It must be closed.
func (s *Service) Connect(caller *access.Caller, procedures Procedures) *Connection {
	c := &Connection{service: s, caller: caller, procedures: procedures, statements: map[uint64]*statement{}, sessions: map[uint64]*session{}}
	c.ctx, c.close = context.WithCancelCause(access.With(s.ctx, caller))
	return c
}

// Handle serves a client's message, and reports whether it was one for a coordinator.
// It never blocks. Replies go to the sender.
func (c *Connection) Handle(message any, sender *actor.PID) bool {
	switch m := message.(type) {
	case *messages.QueryRequest:
		c.query(m, sender)
	case *messages.NextPage:
		if !c.demandPage(m.Id) {
			c.refuse(sender, m.Id, schema.Errorf(schema.CodeUnknownCursor,
				"the result is no longer open: it has ended, or went unread for %v", c.service.config.CursorIdle))
		}
	case *messages.CancelQuery:
		if s := c.statement(m.Id); s != nil {
			s.dismiss(schema.Errorf(schema.CodeCanceled, "the statement was canceled"))
		}
	case *messages.CloseSession:
		c.closeSession(m.Session)
	case *messages.TxRequest:
		if m.Session == 0 {
			return false
		}
		c.serveKeys(m, sender)
	default:
		return false
	}
	return true
}

// Close cancels the connection's statements and rolls back its transactions.
func (c *Connection) Close() {
	c.close(schema.Errorf(schema.CodeCanceled, "the client's connection closed"))
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, s := range c.sessions {
		s.close()
	}
	clear(c.sessions)
}

func (c *Connection) query(request *messages.QueryRequest, sender *actor.PID) {
	session, err := c.session(request.Session)
	if err != nil {
		c.refuse(sender, request.Id, err)
		return
	}
	call, err := newCall(c, session, request, sender)
	switch {
	case err != nil:
		c.refuse(sender, request.Id, err)
	case !call.tryPoint():
		c.coordinate(call)
	}
}

// coordinate gives a call a coordinator actor.
func (c *Connection) coordinate(call *call) {
	s := newStatement(call)
	if err := c.register(s); err != nil {
		s.release()
		c.refuse(call.client, call.request.Id, err)
		return
	}
	root := c.service.config.System.Root
	props := actor.PropsFromProducer(func() actor.Actor { return s }, actor.WithDispatcher(c.service.dispatcher))
	root.Send(root.Spawn(props), call.request)
}

func (c *Connection) register(s *statement) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	switch {
	case c.statements[s.request.Id] != nil:
		return schema.Errorf(schema.CodeProtocol, "statement %d is still open", s.request.Id)
	case len(c.statements) >= schema.MaxOpenCursors:
		return schema.Errorf(schema.CodeLimit, "a connection may have at most %d statements open", schema.MaxOpenCursors)
	}
	if err := c.service.running.add(s); err != nil {
		return err
	}
	c.statements[s.request.Id] = s
	return nil
}

func (c *Connection) forget(s *statement) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	delete(c.statements, s.request.Id)
}

// demandPage holds the lock throughout, so that a statement which has been forgotten has seen every demand.
func (c *Connection) demandPage(id uint64) (open bool) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	s := c.statements[id]
	if s != nil {
		s.pages.demand()
	}
	return s != nil
}

func (c *Connection) statement(id uint64) *statement {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return c.statements[id]
}

// session finds or opens a session. Number 0 is none, and gives nil.
func (c *Connection) session(number uint64) (*session, error) {
	if number == 0 {
		return nil, nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.sessions[number] == nil {
		if len(c.sessions) >= schema.MaxSessions {
			return nil, schema.Errorf(schema.CodeLimit, "a connection may have at most %d sessions open", schema.MaxSessions)
		}
		c.sessions[number] = newSession(c.ctx)
	}
	return c.sessions[number], nil
}

func (c *Connection) closeSession(number uint64) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if s := c.sessions[number]; s != nil {
		s.close()
		delete(c.sessions, number)
	}
}

// serveKeys runs operations by key in a session's transaction.
func (c *Connection) serveKeys(request *messages.TxRequest, sender *actor.PID) {
	session, err := c.session(request.Session)
	if err != nil {
		c.reply(sender, &messages.TxReply{Id: request.Id, Error: messages.FromError(err)})
		return
	}
	go func() { c.reply(sender, session.serveKeys(request)) }()
}

func (c *Connection) refuse(client *actor.PID, id uint64, err error) {
	c.reply(client, &messages.Page{Id: id, Error: messages.FromError(err), Last: true})
}

func (c *Connection) reply(client *actor.PID, message any) {
	c.service.config.System.Root.Send(client, message)
}
