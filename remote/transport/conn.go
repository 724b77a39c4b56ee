package transport

import (
	"context"
	"errors"
	"io"
	"math"
	"net"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
)

// DialConfig says which cluster a client wants, and where its messages go.
type DialConfig struct {
	// ClusterID, if set, makes a node of any other cluster refuse the connection.
	ClusterID string
	Login     Login
	// Receive is called with each message, in order, on the connection's own goroutine.
	// It owns the message, and must not block.
	Receive func(proto.Message)
	// Closed, if set, is called once with the cause, after the last call of Receive.
	Closed func(error)
}

// A Conn is a connection between a client and a node. It is safe for concurrent use.
type Conn struct {
	socket net.Conn
	outbox *outbox
	remote *messages.Introduction
}

// Dial connects a client to the node at address. The context bounds only the dialling.
func Dial(ctx context.Context, address string, config DialConfig) (*Conn, error) {
	hello := &messages.Hello{Role: messages.Hello_ROLE_CLIENT, Caller: &messages.Introduction{ClusterId: config.ClusterID}}
	if config.Login.TLS != nil {
		hello.User, hello.Password = config.Login.User, config.Login.Password
	}
	socket, node, err := call(ctx, address, config.Login.TLS, hello)
	if err != nil {
		return nil, err
	}
	return startConn(socket, node, config), nil
}

func startConn(socket net.Conn, node *messages.Introduction, config DialConfig) *Conn {
	conn := newConn(socket, node)
	go func() {
		cause := conn.run(socket, config.Receive)
		if config.Closed != nil {
			config.Closed(cause)
		}
	}()
	return conn
}

func newConn(socket net.Conn, remote *messages.Introduction) *Conn {
	return &Conn{socket: socket, outbox: newOutbox(), remote: remote}
}

// Remote says which node, of which cluster, answered.
func (c *Conn) Remote() *messages.Introduction { return c.remote }

// Send queues a message and returns without waiting for the network. The caller may reuse
// the message at once. An error means that it was not sent.
func (c *Conn) Send(message proto.Message) error { return c.SendAmong(math.MaxInt, message) }

// SendAmong is Send for one of that many callers, each of which waits for a reply. The last of
// them has nobody to wait for, and writes the batch itself; so a lone caller wakes no other goroutine.
func (c *Conn) SendAmong(callers int, message proto.Message) error {
	word, err := clientWords.spell(message)
	if err != nil {
		return err
	}
	err, failure := c.outbox.putAndWrite(word.tag, message, callers, c.socket)
	if failure != nil {
		c.fail(lost(c.socket, failure))
	} else if errors.Is(err, errBacklog) {
		c.fail(err)
	}
	return err
}

// Close ends the connection. Messages still queued may be lost.
func (c *Conn) Close() { c.fail(errClosed) }

func (c *Conn) fail(cause error) {
	_ = c.outbox.close(cause)
	_ = c.socket.Close()
}

// run moves messages both ways until the connection ends, and returns why it did.
func (c *Conn) run(source io.Reader, receive func(proto.Message)) error {
	written := make(chan struct{})
	go func() {
		defer close(written)
		if err := c.outbox.pump(c.socket); err != nil {
			c.fail(lost(c.socket, err))
		}
	}()
	cause := c.outbox.close(c.read(source, receive))
	_ = c.socket.Close()
	<-written
	return cause
}

func (c *Conn) read(source io.Reader, receive func(proto.Message)) error {
	frames := newFrameReader(source)
	for {
		tag, payload, err := frames.next()
		if err != nil {
			return lost(c.socket, err)
		}
		message, err := clientWords.decode(tag, payload)
		if err != nil {
			return err
		}
		receive(message)
	}
}
