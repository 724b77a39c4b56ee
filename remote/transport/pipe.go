package transport

import "net"

// Pipe connects a client in the node's own process, with no socket and no handshake, to a session that open starts.
func (s *Server) Pipe(open SessionOpener, config DialConfig) *Conn {
	near, far := net.Pipe()
	go func() { _ = s.serveSession(far, open) }() // The client hears why it ended.
	return startConn(near, nil, config)
}
