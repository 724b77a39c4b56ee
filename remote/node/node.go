package node

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors"
	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/mysql"
	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/remote/web"
	"github.com/troupe-db/troupe/schema"
)

// Node is a running node. It is safe for concurrent use.
type Node struct {
	server *transport.Server
	// mysql and web are nil if their ports are off.
	mysql  *mysql.Server
	web    *web.Server
	actors *actors.Node
	// identity is nil for an open node.
	identity   *security.Identity
	resetAdmin bool
	logger     *slog.Logger
	close      func() error
}

// Start starts a node, and returns when it serves as a member of its cluster. The context
// bounds only the start.
func Start(ctx context.Context, config Config) (*Node, error) {
	n, err := Open(config)
	if err != nil {
		return nil, err
	}
	if err := n.Join(ctx); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// Open is the first half of [Start]: it binds the port and recovers the data. It is for
// a caller that needs the node's address while the node waits for others.
func Open(config Config) (*Node, error) {
	if err := config.check(); err != nil {
		return nil, err
	}
	config = config.withDefaults()
	functions, err := function.NewRegistry(config.Functions, expr.FunctionNames())
	if err != nil {
		return nil, err
	}
	system := newActorSystem(config.Logger)
	identity, err := security.Load(config.Security, config.Logger)
	if err != nil {
		return nil, err
	}
	server, err := listen(config, system, identity)
	if err != nil {
		return nil, err
	}
	data, work, query := config.budgets(AvailableMemory())
	cast, err := actors.Open(actors.Config{
		System: system, Logger: config.Logger, Network: server, Secured: identity != nil, Dir: config.DataDir, Now: config.Now,
		DataMemory: data, WorkMemory: work, QueryMemory: query,
		Functions: functions.Computed, Procedures: proceduresOf(functions, server),
		QueryTimeout: config.QueryTimeout, CursorTimeout: config.CursorTimeout, TraceOQL: config.TraceOQL, SlowQuery: config.SlowQuery,
		Cluster: placement.Settings{
			Seeds: config.Join, Expect: config.Expect,
			Partitions: config.Partitions, Backups: config.Backups, FailureTimeout: config.FailureTimeout,
		},
	})
	if err != nil {
		server.Close()
		return nil, err
	}
	server.Serve(cast.Placement, reception(cast))
	n := &Node{server: server, actors: cast, identity: identity, resetAdmin: config.ResetAdmin, logger: config.Logger}
	n.close = sync.OnceValue(func() error {
		if n.web != nil {
			n.web.Close()
		}
		if n.mysql != nil {
			n.mysql.Close()
		}
		server.Close()
		return cast.Close()
	})
	if err := errors.Join(n.serveMySQL(config, system), n.serveHTTP(config, system)); err != nil {
		return nil, errors.Join(err, n.Close())
	}
	return n, nil
}

// Join is the second half of [Start]. If it fails, the node must still be closed.
func (n *Node) Join(ctx context.Context) error {
	first, err := n.identity.FirstUser()
	if err != nil {
		return err
	}
	if n.resetAdmin && first == nil {
		return schema.Errorf(schema.CodeBadArgument, "--reset-admin needs a security folder that names a first user: troupe secure makes it")
	}
	if err := n.actors.Placement.Join(ctx); err != nil {
		return err
	}
	if n.resetAdmin {
		n.logger.Warn("resetting the first user's password and rights", "user", first.Name)
		return n.actors.RestoreUser(ctx, *first)
	}
	return n.actors.ProvideUsers(ctx, first)
}

// Address is the HOST:PORT at which clients and other nodes reach this one.
func (n *Node) Address() string { return n.server.Address() }

// Member is the node's id in its cluster.
func (n *Node) Member() string { return n.actors.Placement.Self() }

// Map is the node's latest view of the cluster, or nil before it has joined. It must not be changed.
func (n *Node) Map() *messages.ClusterMap { return n.actors.Placement.Map() }

// OpenQueries is the number of queries that hold anything on this node.
func (n *Node) OpenQueries() int { return n.actors.OpenQueries() }

// Done is closed when the node has no part in its cluster any more, as after a drain. It must
// still be stopped.
func (n *Node) Done() <-chan struct{} { return n.actors.Placement.Done() }

// Err says why Done was closed. It is nil if the node was stopped or drained.
func (n *Node) Err() error {
	if err := n.actors.Placement.Err(); !errors.Is(err, schema.CodeClosed) {
		return err
	}
	return nil
}

// Stop hands the node's partitions and vote to the others, and closes it. If the context ends
// first the node closes all the same, and the others fail over.
func (n *Node) Stop(ctx context.Context) error {
	return errors.Join(n.actors.Leave(ctx), n.Close())
}

// Close stops the node at once. To the other nodes it has crashed.
func (n *Node) Close() error { return n.close() }

// newActorSystem keeps Proto.Actor's routine log out of ours: it quotes undelivered messages
// whole, users' data included.
func newActorSystem(logger *slog.Logger) *actor.ActorSystem {
	return actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(errorsOnly{logger.Handler()})
	}))
}

type errorsOnly struct{ slog.Handler }

func (h errorsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelError && h.Handler.Enabled(ctx, level)
}
