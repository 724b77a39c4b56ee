package node

import (
	"cmp"
	"log/slog"
	"net"
	"time"

	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/schema"
)

// The defaults of [Config].
const (
	DefaultAddress   = "127.0.0.1:7400"
	DefaultDataDir   = "troupe-data"
	DefaultBackups   = 1
	DefaultSlowQuery = time.Second
)

// NoBackups is the value of Config.Backups for a cluster that keeps one copy of its data.
const NoBackups = -1

// minFailureTimeout leaves Raft the least time that it accepts.
const minFailureTimeout = 100 * time.Millisecond

// Config describes a node. Every field has a useful zero value.
type Config struct {
	// Listen is the HOST:PORT to serve on, by default DefaultAddress. Port 0 picks a free one.
	Listen string
	// Advertise is the HOST:PORT at which clients and other nodes reach this one, if not Listen.
	Advertise string
	// MySQL is the HOST:PORT for the MySQL protocol, or Off. By default it is one port above Listen.
	MySQL string
	// HTTP is the HOST:PORT for the console, metrics and health, or Off. By default it is two ports above Listen.
	HTTP string
	// Join lists nodes of the cluster to join. With none, the node creates a cluster, or resumes
	// the one in its data folder.
	Join []string
	// Expect makes a new cluster wait for that many nodes. They may all have the same Join.
	Expect int

	// Security is this node's folder from troupe secure. Without one the node has neither TLS nor users,
	// and listens only on loopback.
	Security string
	// ResetAdmin makes that folder's first user an administrator with the folder's password again, as the node joins.
	ResetAdmin bool

	// DataDir holds the log and the node's identity, by default in DefaultDataDir.
	DataDir string
	// InMemory keeps nothing on disk. Each start is then a new member.
	InMemory bool

	// Partitions and Backups are fixed when a cluster is created: by default 32 and DefaultBackups.
	Partitions, Backups int

	// Memory is the size in bytes at which the node's data may no longer grow. The default is
	// three quarters of [AvailableMemory].
	Memory int64
	// QueryMemory is the working memory of one query on this node, past which it spills to disk.
	// The default is a sixteenth of AvailableMemory; all queries together get twice that.
	QueryMemory int64
	// QueryTimeout bounds the statements that name no time-out. The default is no bound.
	QueryTimeout time.Duration
	// CursorTimeout is how long a client may leave a result unread, by default five minutes.
	CursorTimeout time.Duration
	// SlowQuery is the time from which a statement is logged, by default DefaultSlowQuery. If it is negative, none is.
	SlowQuery time.Duration
	// TraceOQL runs every OQL query that this node receives as if it began with <trace>.
	TraceOQL bool
	// FailureTimeout is the silence after which a node counts as dead, by default 3.5 seconds.
	// All the nodes of a cluster need the same.
	FailureTimeout time.Duration

	// Functions is the user's own code. Every node of a cluster needs the same.
	Functions []function.Function

	// Logger defaults to slog's own.
	Logger *slog.Logger
	// Now is the wall clock, by default time.Now. No promise depends on its being right.
	Now func() time.Time
}

func (c Config) check() error {
	for _, address := range append([]string{cmp.Or(c.Listen, DefaultAddress)}, c.Join...) {
		if _, _, err := net.SplitHostPort(address); err != nil {
			return schema.Errorf(schema.CodeBadArgument, "the address %q is not HOST:PORT", address)
		}
	}
	switch {
	case c.InMemory && c.DataDir != "":
		return schema.Errorf(schema.CodeBadArgument, "a node is either in memory or has a data folder, not both")
	case c.Partitions > schema.MaxPartitions:
		return schema.Errorf(schema.CodeLimit, "a cluster has at most %d partitions", schema.MaxPartitions)
	case c.Partitions < 0 || c.Backups < NoBackups || c.Expect < 0 || c.Memory < 0 || c.QueryMemory < 0 || min(c.QueryTimeout, c.CursorTimeout) < 0:
		return schema.Errorf(schema.CodeBadArgument, "counts, sizes and time-outs cannot be negative")
	case c.FailureTimeout != 0 && c.FailureTimeout < minFailureTimeout:
		return schema.Errorf(schema.CodeBadArgument, "the failure time-out must be at least %v", minFailureTimeout)
	}
	return nil
}

func (c Config) withDefaults() Config {
	c.Listen = cmp.Or(c.Listen, DefaultAddress)
	if !c.InMemory {
		c.DataDir = cmp.Or(c.DataDir, DefaultDataDir)
	}
	c.Backups = max(cmp.Or(c.Backups, DefaultBackups), 0)
	c.FailureTimeout = cmp.Or(c.FailureTimeout, placement.DefaultFailureTimeout)
	c.SlowQuery = cmp.Or(c.SlowQuery, DefaultSlowQuery)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	if c.Now == nil {
		c.Now = time.Now
	}
	return c
}
