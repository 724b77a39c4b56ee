package mysql

import (
	"bufio"
	"errors"
	"net"
	"os"
	"time"

	"github.com/troupe-db/troupe/schema"
)

// socket is a client's connection, which can be asked whether the client is still there.
type socket struct {
	net.Conn
	unread *bufio.Reader
}

func newSocket(conn net.Conn) *socket { return &socket{Conn: conn, unread: bufio.NewReader(conn)} }

func (s *socket) Read(buffer []byte) (int, error) { return s.unread.Read(buffer) }

// Write gives up on a client that reads nothing for as long as a cursor may lie idle.
func (s *socket) Write(data []byte) (int, error) {
	if err := s.SetWriteDeadline(time.Now().Add(schema.MaxCursorIdle)); err != nil {
		return 0, err
	}
	return s.Conn.Write(data)
}

// isAbandoned reports that the client has hung up, which is how many drivers cancel a statement.
// What the client has sent meanwhile is kept for Read.
func (s *socket) isAbandoned() bool {
	_ = s.SetReadDeadline(time.Now().Add(time.Millisecond)) // If the socket is closed, Peek says so.
	defer func() { _ = s.SetReadDeadline(time.Time{}) }()
	_, err := s.unread.Peek(s.unread.Size())
	return err != nil && !errors.Is(err, os.ErrDeadlineExceeded)
}
