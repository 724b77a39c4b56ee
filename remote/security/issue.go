package security

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/troupe-db/troupe/actors/access"
)

// FirstUserName is the administrator that Issue makes.
const FirstUserName = "admin"

// The files that stay in the cluster's folder.
const (
	authorityKeyFile = "ca-key.pem"
	passwordFile     = FirstUserName + ".password"
)

const (
	day           = 24 * time.Hour
	authorityLife = 3650 * day
	// nodeLife is the longest that Apple's systems accept.
	nodeLife      = 825 * day
	expiryWarning = 30 * day
)

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

// AuthorityPath is the certificate by which clients know the nodes that Issue has provided for in dir.
func AuthorityPath(dir string) string { return filepath.Join(dir, authorityFile) }

// PasswordPath is the file with the first user's password.
func PasswordPath(dir string) string { return filepath.Join(dir, passwordFile) }

// NodePath is the folder of the node with these names.
func NodePath(dir, names string) string {
	first, _, _ := strings.Cut(names, ",")
	return filepath.Join(dir, first)
}

// Issue writes a folder with a new certificate for each node, given as its names and addresses between
// commas. It first makes an authority and a first user, unless dir has them.
func Issue(dir string, nodes ...string) error {
	templates := make([]*x509.Certificate, len(nodes))
	for i, names := range nodes {
		var err error
		if templates[i], err = nodeTemplate(strings.Split(names, ",")); err != nil {
			return err
		}
	}
	if err := provideAuthority(dir); err != nil {
		return err
	}
	authority, err := tls.LoadX509KeyPair(AuthorityPath(dir), filepath.Join(dir, authorityKeyFile))
	if err != nil {
		return fmt.Errorf("the authority in %s: %w", dir, err)
	}
	for i, template := range templates {
		folder := NodePath(dir, nodes[i])
		if err := certify(template, &authority, folder, certificateFile, keyFile); err != nil {
			return err
		}
		if err := errors.Join(copyFile(dir, folder, authorityFile), copyFile(dir, folder, firstUserFile)); err != nil {
			return err
		}
	}
	return nil
}

func nodeTemplate(names []string) (*x509.Certificate, error) {
	template := newTemplate(names[0], nodeLife)
	template.KeyUsage = x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	for _, name := range append(names, "localhost", "127.0.0.1", "::1") {
		if ip := net.ParseIP(name); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else if hostName.MatchString(name) {
			template.DNSNames = append(template.DNSNames, name)
		} else {
			return nil, fmt.Errorf("%q is not a host's name or an IP address; give it without a port", name)
		}
	}
	return template, nil
}

// newTemplate starts a day early, for machines whose clocks are behind.
func newTemplate(name string, life time.Duration) *x509.Certificate {
	start := time.Now().Add(-day)
	return &x509.Certificate{Subject: pkix.Name{CommonName: name, OrganizationalUnit: []string{"Troupe"}}, NotBefore: start, NotAfter: start.Add(life)}
}

// NewPassword makes a random password for the first user in dir. Issue passes its hash on to the nodes' folders.
func NewPassword(dir string) error {
	password := rand.Text()
	return errors.Join(
		writeFile(dir, passwordFile, []byte(password+"\n")),
		writeFile(dir, firstUserFile, []byte(FirstUserName+":"+access.HashPassword(password)+"\n")))
}

func provideAuthority(dir string) error {
	if _, err := os.Stat(AuthorityPath(dir)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := NewPassword(dir); err != nil {
		return err
	}
	template := newTemplate("Troupe authority "+rand.Text()[:8], authorityLife)
	template.IsCA, template.BasicConstraintsValid, template.MaxPathLenZero, template.KeyUsage = true, true, true, x509.KeyUsageCertSign
	return certify(template, nil, dir, authorityFile, authorityKeyFile)
}

// certify writes a new key and its certificate, which signs itself if there is no authority.
func certify(template *x509.Certificate, authority *tls.Certificate, dir, certificateName, keyName string) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	if authority == nil {
		authority = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, authority.Leaf, key.Public(), authority.PrivateKey)
	if err != nil {
		return err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	if err := writeFile(dir, keyName, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})); err != nil {
		return err
	}
	return writeFile(dir, certificateName, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))
}

func copyFile(from, to, name string) error {
	content, err := os.ReadFile(filepath.Join(from, name))
	if err != nil {
		return err
	}
	return writeFile(to, name, content)
}

func writeFile(dir, name string, content []byte) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, name), content, 0o600)
}
