package placement

import (
	"context"
	"log/slog"
	"net"
	"time"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// DefaultFailureTimeout leaves time to serve a dead node's partitions again within five seconds.
const DefaultFailureTimeout = 3500 * time.Millisecond

// Config is what a [Service] needs from its node.
type Config struct {
	System   *actor.ActorSystem
	Network  Network
	Clock    Clock
	Logger   *slog.Logger
	Identity *Identity
	Settings
}

// Settings are the operator's choices.
type Settings struct {
	// Seeds are addresses of nodes to join. With none, a new member founds a cluster.
	Seeds []string
	// Expect lets that many new members with the same seeds found one cluster together.
	Expect int
	// Partitions is the number that the cluster must have; 0 accepts any, or the default.
	Partitions int
	// Backups counts only if this member founds the cluster.
	Backups int
	// FailureTimeout is the silence after which a member is down. All members need the same.
	FailureTimeout time.Duration
}

// Network reaches other nodes where actors' messages cannot.
type Network interface {
	// Probe asks whoever is at an address who it is.
	Probe(ctx context.Context, address string) (*messages.Introduction, error)
	// DialRaft connects to the Raft of that member, and of no other at its address.
	DialRaft(ctx context.Context, address, member string) (net.Conn, error)
	// Disconnect gives up the links to an address.
	Disconnect(address string)
}

// Clock is the node's hybrid clock, whose versions count nanoseconds.
type Clock interface {
	Now() schema.Version
	Observe(schema.Version)
}

// beat is the unit of all the timing, half a second by default. A member renews its lease
// each beat, the lease lasts six, and seven silent ones mean death. Raft replaces a dead
// leader in one to three beats, so the leases of the living outlast the election.
func (c *Config) beat() time.Duration { return c.FailureTimeout / 7 }

func (c *Config) leaseTerm() time.Duration { return c.FailureTimeout - c.beat() }
