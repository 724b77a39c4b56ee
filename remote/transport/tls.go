package transport

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Security is how a node proves who it is, and knows the other nodes.
type Security interface {
	ServerTLS() *tls.Config
	// ClientTLS is asked for at each call to another node.
	ClientTLS() *tls.Config
	// VerifyNode fails unless a caller's certificates are those of a node.
	VerifyNode([]*x509.Certificate) error
}

// tlsHandshakeRecord is the first byte of every TLS connection.
const tlsHandshakeRecord = 0x16

// A secured connection closes at once. TLS's own Close first writes a farewell, and so would
// block an actor for seconds behind a reader that has stopped. Frames show a cut without it.
type secured struct{ *tls.Conn }

func (s secured) Close() error { return s.NetConn().Close() }

// A replayed connection begins with bytes that have been read from it already.
type replayed struct {
	net.Conn
	source io.Reader
}

func (r replayed) Read(buffer []byte) (int, error) { return r.source.Read(buffer) }

// secureCall is the caller's side of TLS.
func secureCall(ctx context.Context, socket net.Conn, address string, config *tls.Config) (net.Conn, error) {
	config = config.Clone()
	if config.MinVersion = tls.VersionTLS13; config.ServerName == "" {
		config.ServerName, _, _ = net.SplitHostPort(address)
	}
	conn := tls.Client(socket, config)
	err := conn.HandshakeContext(ctx)
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return nil, schema.Errorf(schema.CodeBadLogin, "cannot trust the node at %s: %v", address, errors.Unwrap(err))
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain {
		return nil, schema.Errorf(schema.CodeBadLogin, "the node at %s has no TLS and no users: it was started without --security", address)
	}
	return secured{conn}, err
}

// secureAnswer is the callee's side of TLS. It leaves a plain caller plain, to be told why it is refused.
func (s *Server) secureAnswer(socket net.Conn) (net.Conn, error) {
	first := make([]byte, 1)
	if _, err := io.ReadFull(socket, first); err != nil {
		return nil, err
	}
	whole := replayed{socket, io.MultiReader(bytes.NewReader(first), socket)}
	switch {
	case first[0] != tlsHandshakeRecord:
		return whole, nil
	case s.security == nil:
		_, _ = io.WriteString(socket, greeting)
		_, _ = io.CopyN(io.Discard, socket, maxHandshakeBytes) // Closing with bytes unread could discard the answer.
		return nil, schema.Errorf(schema.CodeBadLogin, "the caller wants TLS, and this node was started without --security")
	}
	config := s.security.ServerTLS()
	// Certificates are verified once the caller says that it is a node. No session outlives that check.
	config.MinVersion, config.ClientAuth, config.SessionTicketsDisabled = tls.VersionTLS13, tls.RequestClientCert, true
	conn := tls.Server(whole, config)
	return secured{conn}, conn.Handshake()
}

// authenticate refuses a plain caller of a secured node, and one that only claims to be a node.
func (s *Server) authenticate(socket net.Conn, role messages.Hello_Role) error {
	conn, encrypted := socket.(secured)
	switch {
	case s.security == nil:
	case !encrypted && role == messages.Hello_ROLE_CLIENT:
		return schema.Errorf(schema.CodeBadLogin, "this node needs TLS and a login: connect to troupe://USER@HOST:PORT?ca=FILE, with %s set", PasswordVariable)
	case !encrypted:
		return schema.Errorf(schema.CodeBadLogin, "this cluster admits only nodes started with --security")
	case role != messages.Hello_ROLE_CLIENT:
		if err := s.security.VerifyNode(conn.ConnectionState().PeerCertificates); err != nil {
			return schema.Errorf(schema.CodeBadLogin, "the caller is not one of this cluster's nodes: %v", err)
		}
	}
	return nil
}

// callNode is call with this node's certificate.
func (s *Server) callNode(ctx context.Context, address string, hello *messages.Hello) (net.Conn, *messages.Introduction, error) {
	var config *tls.Config
	if hello.Caller = s.membership.Introduce(); s.security != nil {
		config = s.security.ClientTLS()
	}
	return call(ctx, address, config, hello)
}
