package placement

import (
	"strconv"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"

	"github.com/troupe-db/troupe/messages"
)

// PartitionKind is the kind of the virtual actors whose identities are partition numbers.
const PartitionKind = "partition"

// Lookup finds the virtual actor of a partition from the committed map. The lookups that come
// with Proto.Actor place by hash, and would restart a partition empty whenever a member joined.
type Lookup struct {
	// Self is this node's member id.
	Self string
	// Map gives the latest map.
	Map func() *messages.ClusterMap
	// Activate gives the actor of a partition on this node, starting it if need be.
	Activate func(partition int) *actor.PID
	// Name is the id that a partition's actor has on any node.
	Name func(partition int) string
}

var _ cluster.IdentityLookup = (*Lookup)(nil)

// Get gives the PID of a partition's primary, or nil if it has none.
func (l *Lookup) Get(identity *cluster.ClusterIdentity) *actor.PID {
	partition, err := strconv.Atoi(identity.Identity)
	if err != nil || identity.Kind != PartitionKind {
		return nil
	}
	switch primary := l.Map().Primary(partition); {
	case primary == nil:
		return nil
	case primary.Id == l.Self:
		return l.Activate(partition)
	default:
		return actor.NewPID(primary.Address, l.Name(partition))
	}
}

// RemovePid does nothing, since the lookup remembers no PID.
func (*Lookup) RemovePid(*cluster.ClusterIdentity, *actor.PID) {}

// Setup makes this the cluster's lookup, which cluster.New leaves undone.
func (l *Lookup) Setup(c *cluster.Cluster, _ []string, _ bool) { c.IdentityLookup = l }

// Shutdown does nothing, since the actors belong to whoever activated them.
func (*Lookup) Shutdown() {}
