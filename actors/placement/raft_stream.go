package placement

import (
	"context"
	"net"
	"sync/atomic"
	"time"

	"github.com/hashicorp/raft"
)

const raftRedialDelay = 50 * time.Millisecond

// raftStream runs Raft's connections through the node's one port.
type raftStream struct {
	config   *Config
	owner    atomic.Pointer[consensus]
	accepted chan net.Conn
	lifetime context.Context
	end      context.CancelFunc
}

func newRaftStream(lifetime context.Context, config *Config) *raftStream {
	stream := &raftStream{config: config, accepted: make(chan net.Conn)}
	stream.lifetime, stream.end = context.WithCancel(lifetime)
	return stream
}

// AcceptRaft takes over a connection from another member's Raft.
func (s *Service) AcceptRaft(conn net.Conn) {
	stream := s.raft.stream
	select {
	case stream.accepted <- stream.tie(conn):
	case <-stream.lifetime.Done():
	}
}

func (r *raftStream) Accept() (net.Conn, error) {
	select {
	case conn := <-r.accepted:
		return conn, nil
	case <-r.lifetime.Done():
		return nil, net.ErrClosed
	}
}

// Dial keeps trying while this node leads that member. After a run of failures Raft would
// wait ten seconds between attempts, and a member that returned would wait as long.
func (r *raftStream) Dial(server raft.ServerAddress, timeout time.Duration) (net.Conn, error) {
	member := string(server)
	for {
		ctx, cancel := context.WithTimeout(r.lifetime, min(timeout, 2*r.config.beat()))
		conn, err := r.config.Network.DialRaft(ctx, r.config.Identity.addressOf(member), member)
		cancel()
		if err == nil {
			return r.tie(conn), nil
		}
		if owner := r.owner.Load(); owner == nil || !owner.leads() || !owner.includes(member) {
			return nil, err
		}
		select {
		case <-time.After(raftRedialDelay):
		case <-r.lifetime.Done():
			return nil, err
		}
	}
}

func (r *raftStream) Addr() net.Addr { return memberAddress(r.config.Identity.Member()) }

func (r *raftStream) Close() error {
	r.end()
	return nil
}

// tie has a connection closed with the stream, which Raft itself does not see to.
func (r *raftStream) tie(conn net.Conn) net.Conn {
	return tiedConn{Conn: conn, untie: context.AfterFunc(r.lifetime, func() { _ = conn.Close() })}
}

type tiedConn struct {
	net.Conn
	untie func() bool
}

func (c tiedConn) Close() error {
	c.untie()
	return c.Conn.Close()
}

type memberAddress string

func (memberAddress) Network() string  { return "troupe" }
func (m memberAddress) String() string { return string(m) }
