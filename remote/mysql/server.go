package mysql

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/server"

	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

const (
	// serverVersion decides what drivers expect of the server.
	serverVersion    = "8.0.11-Troupe"
	handshakeTimeout = 10 * time.Second
	acceptRetryDelay = 50 * time.Millisecond
	// A stranger may send only small packets. After the login, one has room for the largest entry.
	handshakePacketBytes = 64 << 10
	packetBytes          = 2 * schema.MaxEntryBytes
)

// Config is what a server needs of its node.
type Config struct {
	System *actor.ActorSystem
	Logger *slog.Logger
	// Ready is closed when the node can run statements. Callers wait until then.
	Ready <-chan struct{}
	// TLS is required of every client, if it is set. Without it no password is asked for.
	TLS *tls.Config
	// LogIn checks a password, and returns what opens that user's sessions.
	LogIn func(ctx context.Context, user, password string) (transport.SessionOpener, error)
}

// Server is a node's MySQL port.
type Server struct {
	config   Config
	listener net.Listener
	sockets  atomic.Int64
	// connections holds those that have logged in, by the id that KILL names.
	connections sync.Map

	// lifetime ends at Close, and closes every socket as it does.
	lifetime context.Context
	end      context.CancelFunc
	tasks    sync.WaitGroup
}

// Serve starts to serve the listener, which Close will close.
func Serve(listener net.Listener, config Config) *Server {
	s := &Server{config: config, listener: listener}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.tasks.Go(s.accept)
	return s
}

// Address is the HOST:PORT that the server listens on.
func (s *Server) Address() string { return s.listener.Addr().String() }

// Close ends every connection, and waits until their sessions have closed.
func (s *Server) Close() {
	s.end()
	_ = s.listener.Close()
	s.tasks.Wait()
}

func (s *Server) accept() {
	select {
	case <-s.config.Ready:
	case <-s.lifetime.Done():
	}
	for {
		accepted, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			s.config.Logger.Warn("cannot accept a MySQL connection", "error", err)
			time.Sleep(acceptRetryDelay)
			continue
		}
		s.tasks.Go(func() { s.serve(newSocket(accepted)) })
	}
}

// serve runs one connection. Whatever goes wrong with it ends that connection alone.
func (s *Server) serve(socket *socket) {
	s.sockets.Add(1)
	defer s.sockets.Add(-1)
	defer socket.Close()
	defer context.AfterFunc(s.lifetime, func() { _ = socket.Close() })()
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Logger.Error("a MySQL connection panicked", "from", socket.RemoteAddr(), "panic", cause, "stack", string(debug.Stack()))
		}
	}()

	c := newConnection(s, socket)
	defer c.close()
	if err := s.greet(c); err != nil {
		s.config.Logger.Debug("refused a MySQL connection", "from", socket.RemoteAddr(), "error", err)
		return
	}
	s.connections.Store(c.wire.ConnectionID(), c)
	defer s.connections.Delete(c.wire.ConnectionID())
	for !c.wire.Closed() && c.wire.HandleCommand() == nil {
	}
}

func (s *Server) greet(c *connection) error {
	entrance := login{c}
	protocol := server.NewServerWithAuth(serverVersion, textCollation, wire.AUTH_NATIVE_PASSWORD, nil, s.config.TLS, entrance)
	protocol.MaxAllowedPacket = handshakePacketBytes
	protocol.SetCursorsEnabled(false) // Every result is streamed.
	err := errors.Join(
		// Without the second flag, drivers would escape strings with backslashes, which Troupe takes literally.
		protocol.SetInitialStatus(wire.SERVER_STATUS_AUTOCOMMIT|wire.SERVER_STATUS_NO_BACKSLASH_ESCAPED),
		protocol.SetCapability(wire.CLIENT_MULTI_STATEMENTS|wire.CLIENT_FOUND_ROWS),
		c.socket.SetReadDeadline(time.Now().Add(handshakeTimeout)))
	if err != nil {
		return err
	}
	if _, err := protocol.NewCustomizedConn(c.socket, entrance, c); err != nil {
		return err
	}
	c.wire.MaxAllowedPacket = packetBytes
	c.takesScripts = c.wire.HasCapability(wire.CLIENT_MULTI_STATEMENTS)
	return c.socket.SetReadDeadline(time.Time{})
}
