package mysql

import (
	"context"
	"crypto/tls"
	"strings"

	wire "github.com/go-mysql-org/go-mysql/mysql"
	"github.com/go-mysql-org/go-mysql/server"

	"github.com/troupe-db/troupe/schema"
)

// login is the handshake's view of a connection.
//
// A cluster keeps only slow hashes of passwords, against which MySQL's challenges cannot be checked.
// So a secured node asks for the password itself, inside TLS, by the full exchange of caching_sha2_password:
// every driver speaks that with no further option.
type login struct{ *connection }

// fullAuthentication is the packet by which caching_sha2_password asks for the password.
var fullAuthentication = []byte{wire.MORE_DATE_HEADER, wire.CACHE_SHA2_FULL_AUTH}

// GetCredential picks the method, alike for all names so that it tells nothing of which exist.
func (l login) GetCredential(string) (server.Credential, bool, error) {
	method := wire.AUTH_NATIVE_PASSWORD
	if l.server.config.TLS != nil {
		method = wire.AUTH_CACHING_SHA2_PASSWORD
	}
	return server.Credential{AuthPluginName: method, Passwords: []string{""}}, true, nil // Authenticate ignores the passwords.
}

// Validate accepts the server's default method.
func (login) Validate(string) bool { return true }

// Authenticate checks the password, and opens the user's session.
func (l login) Authenticate(conn *server.Conn, _ string, scramble []byte) error {
	l.wire, l.user = conn, conn.GetUser()
	if l.server.sockets.Load() > schema.MaxConnections {
		return wireError(schema.Errorf(schema.CodeLimit, "the node has reached its limit of %d MySQL connections", schema.MaxConnections))
	}
	password, err := l.readPassword(scramble)
	if err != nil {
		return wireError(err)
	}
	ctx, cancel := context.WithTimeout(l.server.lifetime, handshakeTimeout)
	defer cancel()
	open, err := l.server.config.LogIn(ctx, l.user, password)
	if err != nil {
		return wireError(err)
	}
	l.session = openSession(l.server.config.System, open, l.socket.isAbandoned)
	return nil
}

func (l login) readPassword(scramble []byte) (string, error) {
	if l.server.config.TLS == nil {
		return "", nil
	}
	if _, encrypted := l.wire.Conn.Conn.(*tls.Conn); !encrypted {
		return "", &wire.MyError{Code: errSecureTransportRequired, State: "HY000", Message: "this node accepts only connections with TLS"}
	}
	if len(scramble) <= 1 { // The client has no password, and expects a verdict.
		return "", nil
	}
	if err := l.wire.WritePacket(append(make([]byte, headerBytes), fullAuthentication...)); err != nil {
		return "", err
	}
	password, err := l.wire.ReadPacket()
	return strings.TrimSuffix(string(password), "\x00"), err
}

// OnAuthSuccess has nothing to add to Authenticate.
func (login) OnAuthSuccess(*server.Conn) error { return nil }

// OnAuthFailure leaves the failure to be logged with the rest of the handshake's.
func (login) OnAuthFailure(*server.Conn, error) {}
