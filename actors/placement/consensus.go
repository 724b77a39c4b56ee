package placement

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/raft"
	raftboltdb "github.com/hashicorp/raft-boltdb/v2"
	"go.etcd.io/bbolt"

	"github.com/troupe-db/troupe/schema"
)

// Renewals fill the log steadily, so it is cut often and kept short.
const (
	snapshotInterval = 20 * time.Second
	snapshotEntries  = 1024
	keptSnapshots    = 2
)

// raftFormat is the version of the entries and snapshots in Raft's folder. It is kept beside the votes.
const (
	raftFormat    = 1
	raftFormatKey = "TroupeFormat"
)

// batchEntries lets a whole rebalance's changes share a write to disk.
const batchEntries = 1024

// consensus is a running Raft and what it stands on. A server's Raft address is its member
// id: members move, and a new one at an old address must not be taken for its predecessor.
type consensus struct {
	*raft.Raft
	stream *raftStream
	stores raftStores
}

type raftStores struct {
	log       raft.LogStore
	votes     raft.StableStore
	snapshots raft.SnapshotStore
	close     func() error
}

func openConsensus(lifetime context.Context, config *Config, machine raft.FSM) (*consensus, error) {
	logger := raftLogger(config.Logger)
	stores, err := openRaftStores(config.Identity, logger)
	if err != nil {
		return nil, err
	}
	settings := raft.DefaultConfig()
	settings.LocalID, settings.Logger = raft.ServerID(config.Identity.Member()), logger
	settings.LeaderLeaseTimeout = config.beat()
	settings.HeartbeatTimeout, settings.ElectionTimeout = config.beat()+time.Millisecond, config.beat()+time.Millisecond // See campaign.
	settings.CommitTimeout = config.beat() / 2
	settings.SnapshotInterval, settings.SnapshotThreshold, settings.TrailingLogs = snapshotInterval, snapshotEntries, snapshotEntries
	settings.MaxAppendEntries = batchEntries
	settings.BatchApplyCh, settings.ShutdownOnRemove = true, false

	c := &consensus{stream: newRaftStream(lifetime, config), stores: stores}
	network := raft.NewNetworkTransportWithLogger(c.stream, 2, config.FailureTimeout, logger)
	if c.Raft, err = startRaft(settings, machine, stores, network); err != nil {
		return nil, errors.Join(damagedRaft(config.Identity, err), network.Close(), stores.close())
	}
	c.stream.owner.Store(c)
	return c, nil
}

// startRaft turns into an error the panic with which Raft meets a log that it cannot read.
func startRaft(settings *raft.Config, machine raft.FSM, stores raftStores, network raft.Transport) (started *raft.Raft, err error) {
	defer recoverDamage(&err)
	return raft.NewRaft(settings, machine, stores.log, stores.votes, stores.snapshots, network)
}

func recoverDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
}

func raftDir(identity *Identity) string { return filepath.Join(identity.dir, "raft") }

func raftFile(identity *Identity) string { return filepath.Join(raftDir(identity), "raft.db") }

func damagedRaft(identity *Identity, cause error) error {
	return schema.Errorf(schema.CodeCorrupt, "cannot resume from %s: %v", raftFile(identity), cause)
}

func openRaftStores(identity *Identity, logger hclog.Logger) (stores raftStores, err error) {
	if !identity.durable() {
		memory := raft.NewInmemStore()
		return raftStores{memory, memory, raft.NewInmemSnapshotStore(), func() error { return nil }}, nil
	}
	// Raft would make its folder of snapshots readable by all.
	if err := os.MkdirAll(filepath.Join(raftDir(identity), "snapshots"), 0o700); err != nil {
		return stores, err
	}
	snapshots, err := raft.NewFileSnapshotStoreWithLogger(raftDir(identity), keptSnapshots, logger)
	if err != nil {
		return stores, err
	}
	file, err := openRaftFile(raftFile(identity))
	if err != nil {
		return stores, damagedRaft(identity, err)
	}
	if err := checkRaftFormat(file, identity); err != nil {
		return stores, errors.Join(err, file.Close())
	}
	stores = raftStores{file, file, snapshots, file.Close}
	if err := stores.belongTo(identity); err != nil {
		return stores, errors.Join(damagedRaft(identity, err), file.Close())
	}
	return stores, nil
}

// checkRaftFormat marks a new file with the format, and refuses a file of another.
func checkRaftFormat(file raft.StableStore, identity *Identity) error {
	format, err := markRaftFormat(file)
	switch {
	case err != nil:
		return damagedRaft(identity, err)
	case format != raftFormat:
		return schema.Errorf(schema.CodeUnsupported, "%s has format %d, and this release reads format %d", raftFile(identity), format, raftFormat)
	}
	return nil
}

func markRaftFormat(file raft.StableStore) (format uint64, err error) {
	defer recoverDamage(&err)
	if format, err = file.GetUint64([]byte(raftFormatKey)); errors.Is(err, raftboltdb.ErrKeyNotFound) {
		return raftFormat, file.SetUint64([]byte(raftFormatKey), raftFormat)
	}
	return format, err
}

// belongTo checks that the folder has lost neither a member's votes nor the votes' member.
func (s raftStores) belongTo(identity *Identity) (err error) {
	defer recoverDamage(&err)
	used, err := raft.HasExistingState(s.log, s.votes, s.snapshots)
	switch {
	case err != nil:
		return err
	case used && !identity.Resumed():
		return fmt.Errorf("%s is missing", identity.path())
	case !used && identity.current().Admitted:
		return errors.New("the member's votes are missing")
	}
	return nil
}

func openRaftFile(path string) (file *raftboltdb.BoltStore, err error) {
	defer recoverDamage(&err)
	return raftboltdb.New(raftboltdb.Options{Path: path, BoltOptions: &bbolt.Options{Timeout: time.Second}})
}

// raftLogger silences Raft, which reports every failed attempt to reach a dead member,
// unless the node logs for debugging.
func raftLogger(logger *slog.Logger) hclog.Logger {
	if !logger.Enabled(context.Background(), slog.LevelDebug) {
		return hclog.New(&hclog.LoggerOptions{Level: hclog.Off, Output: io.Discard})
	}
	lines := slog.NewLogLogger(logger.Handler(), slog.LevelDebug).Writer()
	return hclog.New(&hclog.LoggerOptions{Name: "raft", Level: hclog.Info, Output: lines, DisableTime: true})
}

// bootstrap makes a member the only voter of a new cluster, unless Raft has begun already.
func (c *consensus) bootstrap(member string) error {
	founder := raft.Server{ID: raft.ServerID(member), Address: raft.ServerAddress(member)}
	if err := c.BootstrapCluster(raft.Configuration{Servers: []raft.Server{founder}}).Error(); !errors.Is(err, raft.ErrCantBootstrap) {
		return err
	}
	return nil
}

// campaign has a voter that knows no leader stand for election now rather than in a second.
// Raft does that when its heartbeat timeout is shortened.
func (c *consensus) campaign() error {
	settings := c.ReloadableConfig()
	settings.HeartbeatTimeout -= time.Millisecond
	return c.ReloadConfig(settings)
}

func (c *consensus) leads() bool { return c.State() == raft.Leader }

func (c *consensus) leader() string {
	_, id := c.LeaderWithID()
	return string(id)
}

// servers lists who gets the log, in the latest configuration.
func (c *consensus) servers() []raft.Server { return c.GetConfiguration().Configuration().Servers }

func (c *consensus) includes(member string) bool {
	return slices.ContainsFunc(c.servers(), func(server raft.Server) bool { return string(server.ID) == member })
}

func (c *consensus) close() error {
	return errors.Join(c.Shutdown().Error(), c.stores.close())
}
