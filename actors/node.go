package actors

import (
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/actors/catalog"
	"github.com/troupe-db/troupe/actors/coordinator"
	"github.com/troupe-db/troupe/actors/internal/clock"
	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/actors/metrics"
	"github.com/troupe-db/troupe/actors/partition"
	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/actors/transaction"
	"github.com/troupe-db/troupe/schema"
)

// Config describes the actors of a node.
type Config struct {
	System  *actor.ActorSystem
	Logger  *slog.Logger
	Network placement.Network
	Cluster placement.Settings
	// Secured makes clients log in.
	Secured bool
	// Dir is the data folder, or empty to keep nothing.
	Dir string
	// Now is the wall clock.
	Now func() time.Time
	// Functions are those that the user has registered on this node.
	Functions schema.Functions
	// Procedures returns what runs a session's calls of the functions that read and write.
	Procedures func(Twin) Procedures

	// DataMemory bounds the entries, WorkMemory all queries together, and QueryMemory each.
	DataMemory, WorkMemory, QueryMemory int64
	QueryTimeout, CursorTimeout         time.Duration
	// SlowQuery is the time from which a statement is logged, if it is positive.
	SlowQuery time.Duration
	TraceOQL  bool
}

// Node is the actors of one node.
type Node struct {
	// Placement is the node's part in the cluster.
	Placement *placement.Service

	config       Config
	partitions   *partition.Host
	fragments    *fragment.Node
	primaries    *primaries
	catalog      *catalog.Service
	transactions *transaction.Manager
	coordinator  *coordinator.Service
	sessions     sessions
	requests     metrics.Requests
	doorkeeper   *access.Doorkeeper
	// closers stop what has been started, and run last to first.
	closers []func() error
}

// Open recovers the node's data and starts its actors. They serve once Placement has joined.
func Open(config Config) (*Node, error) {
	n := &Node{config: config}
	hybridClock := clock.New(config.Now)
	err := n.openStorage(hybridClock)
	if err == nil {
		err = n.openStatements(hybridClock)
	}
	if err != nil {
		return nil, errors.Join(err, n.Close())
	}
	n.doorkeeper = access.NewDoorkeeper(n.Placement.Catalog)
	n.Placement.Subscribe(n.sessions.tellOfMembers(config.System))
	go n.retireIfDrained()
	return n, nil
}

// openStorage starts the partitions, whose log locks the data folder, and then placement.
func (n *Node) openStorage(hybridClock *clock.Clock) error {
	config := n.config
	identity, err := placement.LoadIdentity(config.Dir)
	if err != nil {
		return err
	}
	n.Placement = placement.New(placement.Config{
		System: config.System, Network: config.Network, Clock: hybridClock, Logger: config.Logger,
		Identity: identity, Settings: config.Cluster,
	})
	n.partitions, err = partition.Open(partition.Config{
		System: config.System, Logger: config.Logger, Member: identity.Member(), Clock: hybridClock, Placement: n.Placement,
		Dir: n.folder("log"), Resumed: identity.Resumed(), Memory: config.DataMemory,
		KeyRequestArrived: func() { n.fragments.KeyRequestArrived() },
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, n.partitions.Close)
	n.primaries = newPrimaries(config.System, n.Placement, n.partitions)
	if err := n.Placement.Open(); err != nil {
		return err
	}
	n.closers = append(n.closers, n.Placement.Close)
	return nil
}

func (n *Node) openStatements(hybridClock *clock.Clock) (err error) {
	config := n.config
	n.fragments = fragment.NewNode(fragment.Config{
		System: config.System, Partitions: n.partitions, Clock: hybridClock, Functions: config.Functions,
		NodeMemory: config.WorkMemory, QueryMemory: config.QueryMemory, SpillDir: config.Dir,
	})
	n.catalog = catalog.New(catalog.Config{System: config.System, Logger: config.Logger, Placement: n.Placement, Primary: n.primaries.of})
	n.closers = append(n.closers, infallible(n.fragments.Close), infallible(n.catalog.Close))

	n.transactions, err = transaction.New(transaction.Config{
		System: config.System, Clock: hybridClock, Placement: n.Placement, Primary: n.primaries.of, CopyName: partition.Name,
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, n.transactions.Close)

	n.coordinator, err = coordinator.New(coordinator.Config{
		System: config.System, Placement: n.Placement, Definer: n.catalog, Functions: config.Functions,
		Fragments: n.fragments, Transactions: n.transactions, WriteBytes: config.DataMemory / 4, QueryMemory: config.QueryMemory,
		Timeout: config.QueryTimeout, CursorIdle: config.CursorTimeout, TraceOQL: config.TraceOQL, Logger: config.Logger,
		Partitions: n.partitions, Requests: &n.requests, SlowQuery: config.SlowQuery,
	})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, infallible(n.coordinator.Close))
	return nil
}

// folder names a folder within the data folder, if there is one.
func (n *Node) folder(name string) string {
	if n.config.Dir == "" {
		return ""
	}
	return filepath.Join(n.config.Dir, name)
}

func infallible(stop func()) func() error {
	return func() error {
		stop()
		return nil
	}
}

// OpenQueries is the number of queries that hold anything on this node.
func (n *Node) OpenQueries() int { return n.fragments.OpenQueries() }

// Close stops the actors at once, and unlocks the data folder.
func (n *Node) Close() (err error) {
	for _, stop := range slices.Backward(n.closers) {
		err = errors.Join(err, stop())
	}
	return err
}
