package transport

import (
	"context"
	"errors"
	"net"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A guest is a caller, as the handshake shows it.
type guest struct {
	conn  net.Conn
	hello *messages.Hello
	// openSession is set for a client that has logged in.
	openSession SessionOpener
}

// greet is the callee's side of the handshake.
func (s *Server) greet(socket net.Conn) (g guest, err error) {
	defer func() { <-s.handshakes }()
	deadline := time.Now().Add(handshakeTimeout)
	ctx, cancel := context.WithDeadline(s.lifetime, deadline)
	defer cancel()
	if err := socket.SetDeadline(deadline); err != nil {
		return g, err
	}
	if g.conn, err = s.secureAnswer(socket); err != nil {
		return g, err
	}
	if g.hello, err = readHandshake[*messages.Hello](g.conn); err != nil {
		return g, err
	}
	welcome := &messages.Welcome{Callee: s.membership.Introduce()}
	refusal := s.admit(ctx, &g, welcome.Callee)
	if refusal != nil {
		welcome = &messages.Welcome{Error: messages.FromError(refusal)}
	}
	return g, errors.Join(refusal, writeHandshake(g.conn, welcome), socket.SetDeadline(time.Time{}))
}

func (s *Server) admit(ctx context.Context, g *guest, self *messages.Introduction) (err error) {
	if err := s.authenticate(g.conn, g.hello.Role); err != nil {
		return err
	}
	switch err = vet(g.hello, self); {
	case err != nil:
	case g.hello.Role != messages.Hello_ROLE_CLIENT:
		s.membership.Meet(g.hello.Caller)
	case !s.hasJoined():
		err = schema.Errorf(schema.CodeUnavailable, "node %s is still waiting for the rest of its cluster", self.Address)
	case s.clients.Load() >= schema.MaxConnections:
		err = schema.Errorf(schema.CodeLimit, "node %s has reached its limit of %d client connections", self.Address, schema.MaxConnections)
	default:
		g.openSession, err = s.reception(ctx, g.hello.User, g.hello.Password)
		g.hello.Password = ""
	}
	return err
}
