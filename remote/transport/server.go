package transport

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// acceptRetryDelay is the pause after a failed accept, such as one short of descriptors.
const acceptRetryDelay = 50 * time.Millisecond

// Membership is what a Server needs of the node's part in the cluster.
type Membership interface {
	// Introduce says who this node is.
	Introduce() *messages.Introduction
	// Meet is told of each node that calls.
	Meet(*messages.Introduction)
	// AcceptRaft takes over a connection from another member's Raft.
	AcceptRaft(net.Conn)
	// Joined is closed once the node has a map. Until then clients are refused, and peers'
	// messages wait unless they are placement's own.
	Joined() <-chan struct{}
}

// ServerConfig says where a Server listens and whose messages it carries.
type ServerConfig struct {
	// Listen is the HOST:PORT to bind. Port 0 picks a free one.
	Listen string
	// Advertise is the HOST:PORT at which others reach this node. It defaults to the bound one.
	Advertise string
	// System must have no actors yet, since it takes the advertised address as its own.
	System *actor.ActorSystem
	Logger *slog.Logger
	// Security is nil for a node that takes every caller at its word.
	Security Security
}

// A Server is a node's one port, and its links to the other nodes.
type Server struct {
	system   *actor.ActorSystem
	logger   *slog.Logger
	listener net.Listener
	security Security
	// handshakes holds a token for each connection that has yet to say who it is.
	handshakes chan struct{}

	membership Membership
	reception  Reception
	clients    atomic.Int64
	peers      sync.Map // address to *peer

	// lifetime ends at Close, and closes every socket as it does.
	lifetime context.Context
	end      context.CancelFunc
	mutex    sync.Mutex // orders the start of a task and the end of the lifetime
	tasks    sync.WaitGroup
}

// Listen binds the port and makes the server the actor system's way to other nodes.
// Callers wait, and messages to other nodes are dropped, until [Server.Serve].
func Listen(config ServerConfig) (*Server, error) {
	listener, err := net.Listen("tcp", config.Listen)
	if err != nil {
		return nil, err
	}
	address, err := advertised(config.Advertise, listener.Addr().(*net.TCPAddr))
	if err != nil {
		return nil, errors.Join(err, listener.Close())
	}
	s := &Server{system: config.System, logger: config.Logger, listener: listener, security: config.Security}
	s.handshakes = make(chan struct{}, schema.MaxHandshakes)
	s.lifetime, s.end = context.WithCancel(context.Background())
	registry := config.System.ProcessRegistry
	registry.Address = address
	// Names never repeat across restarts, so a late reply cannot reach the wrong actor.
	registry.SequenceID = uint64(time.Now().UnixNano())
	registry.RegisterAddressResolver(s.resolve)
	return s, nil
}

func advertised(chosen string, bound *net.TCPAddr) (string, error) {
	if chosen == "" {
		if bound.IP.IsUnspecified() {
			return "", schema.Errorf(schema.CodeBadArgument, "others cannot dial %s: name this node's address with --advertise", bound)
		}
		return bound.String(), nil
	}
	if host, port, err := net.SplitHostPort(chosen); err != nil || host == "" || port == "" {
		return "", schema.Errorf(schema.CodeBadArgument, "the advertised address %q is not HOST:PORT", chosen)
	}
	return chosen, nil
}

// Address is the address at which others reach this node.
func (s *Server) Address() string { return s.system.ProcessRegistry.Address }

// BoundAddress is the address that the node listens on.
func (s *Server) BoundAddress() net.Addr { return s.listener.Addr() }

// Serve starts to accept connections. Actors with well-known names must exist by now:
// Proto.Actor cannot take a message for an actor that it is still spawning.
func (s *Server) Serve(membership Membership, reception Reception) {
	s.mutex.Lock()
	s.membership, s.reception = membership, reception
	s.mutex.Unlock()
	s.start(s.accept)
}

// Close ends every connection at once, and waits until their sessions have closed.
func (s *Server) Close() {
	s.mutex.Lock()
	s.end()
	s.mutex.Unlock()
	_ = s.listener.Close()
	s.tasks.Wait()
}

// start runs a task that Close waits for, unless the server is not serving.
func (s *Server) start(task func()) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	serving := s.membership != nil && s.lifetime.Err() == nil
	if serving {
		s.tasks.Go(task)
	}
	return serving
}

func (s *Server) accept() {
	for s.lifetime.Err() == nil {
		socket, err := s.listener.Accept()
		switch {
		case err == nil:
			s.handshakes <- struct{}{} // Each ends within its deadline, or when the server closes.
			s.tasks.Go(func() { s.serve(socket) })
		case !errors.Is(err, net.ErrClosed):
			s.logger.Warn("cannot accept a connection", "error", err)
			time.Sleep(acceptRetryDelay)
		}
	}
}

// serve runs one connection. Whatever goes wrong with it ends that connection alone.
func (s *Server) serve(socket net.Conn) {
	defer context.AfterFunc(s.lifetime, func() { _ = socket.Close() })()
	defer func() {
		if cause := recover(); cause != nil {
			s.logger.Error("a connection panicked", "from", socket.RemoteAddr(), "panic", cause, "stack", string(debug.Stack()))
			_ = socket.Close()
		}
	}()
	guest, err := s.greet(socket)
	switch role := guest.hello.GetRole(); {
	case err != nil:
	case role == messages.Hello_ROLE_RAFT:
		s.membership.AcceptRaft(guest.conn)
		return
	case role == messages.Hello_ROLE_CLIENT:
		err = s.serveClient(guest.conn, guest.openSession)
	case role == messages.Hello_ROLE_PEER:
		err = s.servePeer(guest.conn, guest.hello.Caller.GetAddress())
	}
	_ = socket.Close()
	if code := schema.CodeOf(err); code == schema.CodeProtocol || code == schema.CodeLimit || code == schema.CodeBadLogin {
		s.logger.Warn("closed a connection", "from", socket.RemoteAddr(), "error", err)
	}
}

func (s *Server) hasJoined() bool {
	select {
	case <-s.membership.Joined():
		return true
	default:
		return false
	}
}

// Probe asks whoever is at address who it is. It needs no cluster on either side.
func (s *Server) Probe(ctx context.Context, address string) (*messages.Introduction, error) {
	socket, callee, err := s.callNode(ctx, address, &messages.Hello{Role: messages.Hello_ROLE_PROBE})
	if err != nil {
		return nil, err
	}
	return callee, socket.Close()
}

// DialRaft connects to the Raft of the given member, and to no other at that address.
func (s *Server) DialRaft(ctx context.Context, address, member string) (net.Conn, error) {
	socket, _, err := s.callNode(ctx, address, &messages.Hello{Role: messages.Hello_ROLE_RAFT, Callee: member})
	return socket, err
}
