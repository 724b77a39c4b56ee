package transport

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// ProtocolVersion changes when processes of two releases can no longer work together.
const ProtocolVersion = 1

const (
	// greeting opens a connection in both directions, so that each end knows at once when
	// the other is some other program.
	greeting          = "TROUPE\r\n"
	handshakeTimeout  = 5 * time.Second
	maxHandshakeBytes = 4 << 10
)

// call connects to a node and shakes hands with it, under TLS unless security is nil.
func call(ctx context.Context, address string, security *tls.Config, hello *messages.Hello) (net.Conn, *messages.Introduction, error) {
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, nil, unreachable(address, err)
	}
	keep := context.AfterFunc(ctx, func() { _ = socket.Close() })
	conn := socket
	if security != nil {
		conn, err = secureCall(ctx, socket, address, security)
	}
	var welcome *messages.Welcome
	if err == nil {
		hello.Protocol = ProtocolVersion
		welcome, err = exchange(conn, hello)
	}
	switch {
	case !keep():
		err = unreachable(address, ctx.Err())
	case errors.Is(err, schema.CodeBadLogin):
	case err != nil:
		err = unreachable(address, err)
	case welcome.Error != nil:
		err = welcome.Error.Err()
	default:
		return conn, welcome.Callee, nil
	}
	_ = socket.Close()
	return nil, nil, err
}

func exchange(socket net.Conn, hello *messages.Hello) (*messages.Welcome, error) {
	if err := writeHandshake(socket, hello); err != nil {
		return nil, err
	}
	return readHandshake[*messages.Welcome](socket)
}

// vet decides whether the node self may accept a caller.
func vet(hello *messages.Hello, self *messages.Introduction) error {
	cluster := hello.Caller.GetClusterId()
	fromNode := hello.Role == messages.Hello_ROLE_PEER || hello.Role == messages.Hello_ROLE_RAFT
	switch {
	case hello.Protocol != ProtocolVersion:
		return protocolError("node %s speaks protocol version %d, not %d", self.Address, ProtocolVersion, hello.Protocol)
	case hello.Role == messages.Hello_ROLE_PROBE:
		return nil
	case !fromNode && hello.Role != messages.Hello_ROLE_CLIENT:
		return protocolError("unknown role %d", hello.Role)
	case self.ClusterId == "":
		return schema.Errorf(schema.CodeUnavailable, "node %s has not joined a cluster yet", self.Address)
	case cluster != self.ClusterId && (cluster != "" || fromNode):
		return schema.Errorf(schema.CodeWrongCluster, "node %s belongs to cluster %s, not to cluster %q", self.Address, self.ClusterId, cluster)
	case hello.Callee != "" && hello.Callee != self.Member:
		return schema.Errorf(schema.CodeUnavailable, "node %s is now member %s, not %s", self.Address, self.Member, hello.Callee)
	}
	return nil
}

func writeHandshake(socket io.Writer, message proto.Message) error {
	word, err := handshakeWords.spell(message)
	if err != nil {
		return err
	}
	frame, err := appendFrame([]byte(greeting), word.tag, nil, message)
	if err != nil {
		return err
	}
	_, err = socket.Write(frame)
	return err
}

// readHandshake reads not a byte past its message, since the rest may be Raft's.
func readHandshake[M proto.Message](socket io.Reader) (none M, err error) {
	head := make([]byte, len(greeting)+lengthBytes)
	if _, err := io.ReadFull(socket, head); err != nil {
		return none, err
	}
	if string(head[:len(greeting)]) != greeting {
		return none, errors.New("it does not speak Troupe's protocol")
	}
	length, err := frameLength(head[len(greeting):], maxHandshakeBytes)
	if err != nil {
		return none, err
	}
	frame := make([]byte, length)
	if _, err := io.ReadFull(socket, frame); err != nil {
		return none, err
	}
	message, err := handshakeWords.decode(binary.LittleEndian.Uint32(frame), frame[tagBytes:])
	if err != nil {
		return none, err
	}
	expected, ok := message.(M)
	if !ok {
		return none, protocolError("unexpected %T in a handshake", message)
	}
	return expected, nil
}
