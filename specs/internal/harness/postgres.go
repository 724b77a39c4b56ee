package harness

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// Postgres is a PostgreSQL server of the spec's own, on loopback.
type Postgres struct {
	programs, dir string
	port          int
	// owner runs the server when the specs run as root, which PostgreSQL refuses to.
	owner *syscall.Credential
}

// StartPostgres starts a server with the given settings, such as "wal_level=logical".
// A spec is skipped where PostgreSQL is not installed, except in CI, where it fails.
func StartPostgres(settings ...string) *Postgres {
	GinkgoHelper()
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb")
	if path, err := exec.LookPath("initdb"); err == nil && len(found) == 0 {
		found = append(found, path)
	}
	if len(found) == 0 {
		Lacking("PostgreSQL's initdb is not installed")
	}
	dir, err := os.MkdirTemp("", "troupe-postgres")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(os.RemoveAll, dir)
	p := &Postgres{programs: filepath.Dir(found[len(found)-1]), dir: dir, port: freePort()}
	if os.Geteuid() == 0 {
		nobody, err := user.Lookup("nobody")
		Expect(err).NotTo(HaveOccurred())
		uid, _ := strconv.Atoi(nobody.Uid)
		p.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		Expect(os.Chown(dir, uid, uid)).To(Succeed())
	}
	p.run("initdb", "--no-sync", "--auth=trust", "--username=postgres", "--encoding=UTF8", "--locale=C", dir)
	settings = append(settings, "listen_addresses='127.0.0.1'", fmt.Sprint("port=", p.port), "unix_socket_directories=''", "fsync=off")
	Expect(os.WriteFile(filepath.Join(dir, "postgresql.auto.conf"), []byte(strings.Join(settings, "\n")), 0o600)).To(Succeed())
	p.Start()
	DeferCleanup(func() { _ = p.Command("pg_ctl", "stop", "-m", "immediate", "-D", dir).Run() })
	return p
}

// Start starts the server, and waits until it serves.
func (p *Postgres) Start() {
	p.run("pg_ctl", "start", "-w", "-D", p.dir, "-l", filepath.Join(p.dir, "log"))
}

// Crash ends the server with no checkpoint, as a kill would.
func (p *Postgres) Crash() { p.run("pg_ctl", "stop", "-m", "immediate", "-D", p.dir) }

// URL is the address of a database, for its superuser.
func (p *Postgres) URL(database string) string {
	return fmt.Sprintf("postgres://postgres@127.0.0.1:%d/%s", p.port, database)
}

// Connect opens a connection to a database for the rest of the spec.
func (p *Postgres) Connect(ctx context.Context, database string) *pgx.Conn {
	GinkgoHelper()
	conn, err := pgx.Connect(ctx, p.URL(database))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

// Command prepares one of PostgreSQL's programs, such as pgbench.
func (p *Postgres) Command(program string, args ...string) *exec.Cmd {
	command := exec.Command(filepath.Join(p.programs, program), args...)
	command.Dir, command.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.owner}
	return command
}

func (p *Postgres) run(program string, args ...string) {
	GinkgoHelper()
	output, err := p.Command(program, args...).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s: %s", program, output)
}
