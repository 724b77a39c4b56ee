package transport

import (
	"context"
	"net"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/schema"
)

// clientBacklogBytes of unread replies make a node stop reading that client's requests.
const clientBacklogBytes = 32 << 20

// A Session serves one client connection. Its methods are called on that connection's goroutine.
type Session interface {
	// Receive handles one request, and must not block.
	Receive(message proto.Message)
	// Close frees what the client left behind.
	Close()
}

// A SessionOpener starts the session of a new client. Whatever is sent to the PID, from
// any node, is written to the client's connection.
type SessionOpener func(client *actor.PID) Session

// A Reception checks a client's login, and returns what opens its session.
type Reception func(ctx context.Context, user, password string) (SessionOpener, error)

func (s *Server) serveClient(socket net.Conn, openSession SessionOpener) error {
	s.clients.Add(1)
	defer s.clients.Add(-1)
	return s.serveSession(socket, openSession)
}

func (s *Server) serveSession(socket net.Conn, openSession SessionOpener) error {
	conn := newConn(socket, nil)
	defer conn.Close()
	registry := s.system.ProcessRegistry
	client, _ := registry.Add(&clientProcess{conn: conn}, "client"+registry.NextId())
	defer registry.Remove(client)

	session := openSession(client)
	defer session.Close()
	return conn.run(turnTaker{conn}, func(message proto.Message) {
		session.Receive(message)
		conn.outbox.awaitRoom(clientBacklogBytes)
	})
}

// A turnTaker reads a client's requests, having first written the replies to the last lot. Most
// are answered on the reading goroutine, so a lot costs one read, one write and no wake-up.
type turnTaker struct{ conn *Conn }

func (t turnTaker) Read(buffer []byte) (int, error) {
	if err := t.conn.outbox.release(t.conn.socket); err != nil {
		return 0, err
	}
	defer t.conn.outbox.hold()
	return t.conn.socket.Read(buffer)
}

// A clientProcess stands for a client among the actors.
type clientProcess struct {
	beyondSupervision
	conn *Conn
}

// SendUserMessage writes a reply to the client. If it cannot, it closes the connection, so
// that the client does not wait for ever.
func (p *clientProcess) SendUserMessage(_ *actor.PID, message any) {
	reply, ok := actor.UnwrapEnvelopeMessage(message).(proto.Message)
	if _, bounced := reply.(*actor.DeadLetterResponse); bounced {
		return // It names no request, so the client could do nothing with it.
	}
	if !ok {
		p.conn.fail(schema.Errorf(schema.CodeProtocol, "a %T cannot be sent to a client", message))
	} else if err := p.conn.Send(reply); err != nil {
		p.conn.fail(err)
	}
}

// beyondSupervision completes actor.Process for another process's actors, which this node
// can neither watch nor stop.
type beyondSupervision struct{}

func (beyondSupervision) SendSystemMessage(*actor.PID, any) {}
func (beyondSupervision) Stop(*actor.PID)                   {}
