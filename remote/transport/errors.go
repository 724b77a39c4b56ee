package transport

import (
	"errors"
	"net"

	"github.com/troupe-db/troupe/schema"
)

var (
	errClosed  = schema.Errorf(schema.CodeUnavailable, "the connection is closed")
	errBacklog = schema.Errorf(schema.CodeUnavailable, "the other end has left %d MiB unread", maxBacklogBytes>>20)
)

func protocolError(format string, args ...any) error {
	return schema.Errorf(schema.CodeProtocol, format, args...)
}

func frameTooLarge(length, limit int) error {
	return schema.Errorf(schema.CodeLimit, "a message of %d bytes exceeds the limit of %d", length, limit)
}

func unreachable(address string, cause error) error {
	// The operation's own text would repeat the address.
	if operation, ok := errors.AsType[*net.OpError](cause); ok {
		cause = operation.Err
	}
	return schema.Errorf(schema.CodeUnavailable, "cannot reach a node at %s: %v", address, cause)
}

func lost(socket net.Conn, cause error) error {
	if _, named := errors.AsType[*schema.Error](cause); named {
		return cause
	}
	return schema.Errorf(schema.CodeUnavailable, "lost the connection to %s: %v", socket.RemoteAddr(), cause)
}
