package transport

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/troupe-db/troupe/schema"
)

// What an address may leave out.
const (
	DefaultHost = "127.0.0.1"
	DefaultPort = "7400"
)

// The environment variables that hold a password, or the name of a file with one.
const (
	PasswordVariable     = "TROUPE_PASSWORD"
	PasswordFileVariable = "TROUPE_PASSWORD_FILE"
)

// Login is how a client knows a node, and a node the client. The zero Login suits an open node.
type Login struct {
	// TLS is nil for a plain connection, on which the user and the password are never sent.
	TLS            *tls.Config
	User, Password string
}

// Target is what a client's address says.
type Target struct {
	// Seeds lists nodes as HOST:PORT.
	Seeds  []string
	Schema string
	Login  Login
}

// ParseTarget reads "host:port,..." or "troupe://user@host:port,.../schema?ca=FILE&password-file=FILE".
// Its errors never quote the address, in which someone may have put a password.
func ParseTarget(address string) (target Target, err error) {
	hosts, isURL := strings.CutPrefix(address, "troupe://")
	if isURL {
		if hosts, err = target.readAround(hosts); err != nil {
			return Target{}, err
		}
	}
	if strings.ContainsAny(hosts, "/@?") {
		return Target{}, badAddress("it must be HOST:PORT,... or troupe://USER@HOST:PORT,.../SCHEMA?ca=FILE")
	}
	for seed := range strings.SplitSeq(hosts, ",") {
		host, port, err := net.SplitHostPort(strings.TrimSpace(seed))
		if err != nil {
			host = strings.Trim(seed, " []")
		}
		target.Seeds = append(target.Seeds, net.JoinHostPort(cmp.Or(host, DefaultHost), cmp.Or(port, DefaultPort)))
	}
	return target, nil
}

// readAround reads all of a URL but its hosts, of which net/url allows only one.
func (t *Target) readAround(rest string) (hosts string, err error) {
	rest, query, _ := strings.Cut(rest, "?")
	hosts, path, _ := strings.Cut(rest, "/")
	var user string
	if at := strings.LastIndexByte(hosts, '@'); at >= 0 {
		user, hosts = hosts[:at], hosts[at+1:]
	}
	options, badQuery := url.ParseQuery(query)
	if strings.Contains(user, ":") || strings.Contains(path, "@") || options.Has("password") {
		return "", badAddress("other users could see a password there; put it in %s, or in a file named by %s", PasswordVariable, PasswordFileVariable)
	}
	var badUser, badPath error
	t.Login.User, badUser = url.PathUnescape(user)
	t.Schema, badPath = url.PathUnescape(path)
	if cmp.Or(badQuery, badUser, badPath) != nil {
		return "", badAddress("it has a stray %% or ;")
	}
	for name := range options {
		if name != "ca" && name != "password-file" {
			return "", badAddress("its options are ca and password-file")
		}
	}
	if user != "" || options.Has("ca") {
		err = t.Login.read(options.Get("ca"), options.Get("password-file"))
	}
	return hosts, err
}

// read trusts the system's authorities if no file names others.
func (l *Login) read(authorityFile, passwordFile string) error {
	l.TLS = &tls.Config{}
	if authorityFile != "" {
		authorities, err := os.ReadFile(authorityFile)
		if err != nil {
			return badAddress("%v", err)
		}
		if l.TLS.RootCAs = x509.NewCertPool(); !l.TLS.RootCAs.AppendCertsFromPEM(authorities) {
			return badAddress("%s holds no certificate", authorityFile)
		}
	}
	if passwordFile == "" {
		if l.Password, passwordFile = os.Getenv(PasswordVariable), os.Getenv(PasswordFileVariable); l.Password != "" || passwordFile == "" {
			return nil
		}
	}
	password, err := os.ReadFile(passwordFile)
	if err != nil {
		return badAddress("%v", err)
	}
	l.Password = strings.TrimRight(strings.TrimPrefix(string(password), "\ufeff"), "\r\n")
	return nil
}

func badAddress(format string, args ...any) error {
	return schema.Errorf(schema.CodeBadArgument, "cannot use the address: "+format, args...)
}
