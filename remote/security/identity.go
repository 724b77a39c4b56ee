package security

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/schema"
)

// The files in a node's folder.
const (
	authorityFile   = "ca.pem"
	certificateFile = "node.pem"
	keyFile         = "node-key.pem"
	firstUserFile   = "first-user"
)

// Identity is a node's certificate and the authorities that it trusts, as its folder has them
// at each handshake. It is safe for concurrent use.
type Identity struct {
	dir    string
	logger *slog.Logger

	mutex sync.Mutex
	// read is the files as they were last read, and current the last of those that made sense.
	read    [3][]byte
	current *credentials
}

type credentials struct {
	certificate tls.Certificate
	authorities *x509.CertPool
}

// Load reads a node's folder. No folder gives a nil Identity.
func Load(dir string, logger *slog.Logger) (*Identity, error) {
	if dir == "" {
		return nil, nil
	}
	i := &Identity{dir: dir, logger: logger}
	if err := i.reload(); err != nil {
		return nil, schema.Errorf(schema.CodeBadArgument, "the security folder %s: %v", dir, err)
	}
	return i, nil
}

// latest keeps the old credentials while the files are half replaced.
func (i *Identity) latest() *credentials {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	if err := i.reload(); err != nil {
		i.logger.Warn("keeping the old certificates", "folder", i.dir, "error", err)
	}
	return i.current
}

func (i *Identity) reload() (err error) {
	var files [3][]byte
	for n, name := range []string{authorityFile, certificateFile, keyFile} {
		var failure error
		files[n], failure = os.ReadFile(filepath.Join(i.dir, name))
		err = errors.Join(err, failure)
	}
	if i.current != nil && slices.EqualFunc(files[:], i.read[:], bytes.Equal) {
		return nil
	}
	if i.read = files; err != nil {
		return err
	}
	fresh, err := parseCredentials(files[0], files[1], files[2])
	if err == nil {
		i.current = fresh
	}
	return err
}

func parseCredentials(authorities, certificate, key []byte) (c *credentials, err error) {
	c = &credentials{authorities: x509.NewCertPool()}
	if !c.authorities.AppendCertsFromPEM(authorities) {
		return nil, fmt.Errorf("%s holds no certificate", authorityFile)
	}
	if c.certificate, err = tls.X509KeyPair(certificate, key); err != nil {
		return nil, fmt.Errorf("%s and %s: %w", certificateFile, keyFile, err)
	}
	chain, err := x509.ParseCertificates(slices.Concat(c.certificate.Certificate...))
	if err == nil {
		err = c.verifyNode(chain)
	}
	if err != nil {
		return nil, fmt.Errorf("other nodes would refuse %s: %w", certificateFile, err)
	}
	return c, nil
}

// verifyNode accepts a server's certificate from a trusted authority that has the same organization and
// unit as this node's own, so that not everyone who has one from a company's authority is a node.
func (c *credentials) verifyNode(chain []*x509.Certificate) error {
	if len(chain) == 0 {
		return errors.New("it has no certificate")
	}
	options := x509.VerifyOptions{Roots: c.authorities, Intermediates: x509.NewCertPool()}
	for _, link := range chain[1:] {
		options.Intermediates.AddCert(link)
	}
	if _, err := chain[0].Verify(options); err != nil {
		return err
	}
	theirs, ours := chain[0].Subject, c.certificate.Leaf.Subject
	if !slices.Equal(theirs.Organization, ours.Organization) || !slices.Equal(theirs.OrganizationalUnit, ours.OrganizationalUnit) {
		return fmt.Errorf("the subject %q differs in O or OU from %q", theirs, ours)
	}
	return nil
}

// VerifyNode decides whether the certificates that a caller has shown are those of one of the cluster's nodes.
func (i *Identity) VerifyNode(chain []*x509.Certificate) error { return i.latest().verifyNode(chain) }

// ServerTLS is for a port of this node. It is nil for an open node.
func (i *Identity) ServerTLS() *tls.Config {
	if i == nil {
		return nil
	}
	return &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &i.latest().certificate, nil }}
}

// ClientTLS is for this node's calls to nodes, itself included. It is nil for an open node.
func (i *Identity) ClientTLS() *tls.Config {
	if i == nil {
		return nil
	}
	return &tls.Config{
		RootCAs:              i.latest().authorities,
		GetClientCertificate: func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &i.latest().certificate, nil },
		VerifyConnection: func(state tls.ConnectionState) error {
			if err := i.VerifyNode(state.PeerCertificates); err != nil {
				return &tls.CertificateVerificationError{Err: err}
			}
			return nil
		},
	}
}

// CheckAdvertised refuses an address at which nobody would accept the node's certificate.
func (i *Identity) CheckAdvertised(address string) error {
	if i == nil {
		return nil
	}
	host, _, _ := net.SplitHostPort(address)
	leaf := i.latest().certificate.Leaf
	if err := leaf.VerifyHostname(host); err != nil {
		return schema.Errorf(schema.CodeBadArgument, "%s is not for this node's address: %v", filepath.Join(i.dir, certificateFile), err)
	}
	if time.Until(leaf.NotAfter) < expiryWarning {
		i.logger.Warn("the node's certificate expires soon", "at", leaf.NotAfter)
	}
	return nil
}

// FirstUser is the administrator for a cluster that has no users, or nil if the folder names none.
func (i *Identity) FirstUser() (*schema.User, error) {
	if i == nil {
		return nil, nil
	}
	path := filepath.Join(i.dir, firstUserFile)
	line, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	name, hash, _ := strings.Cut(strings.TrimSpace(string(line)), ":")
	if name == "" || !access.IsHash(hash) {
		return nil, schema.Errorf(schema.CodeBadArgument, "%s is not a name and a password's hash, as troupe secure writes them", path)
	}
	return &schema.User{Name: name, PasswordHash: hash, Grants: []schema.Grant{{Right: schema.AdminRight, Schema: schema.AllSchemas}}}, nil
}
