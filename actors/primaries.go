package actors

import (
	"strconv"
	"sync/atomic"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/cluster"

	"github.com/troupe-db/troupe/actors/partition"
	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// primaries finds the virtual actor of each partition. It asks the cluster's identity lookup
// once for each map, rather than for each message.
type primaries struct {
	cluster *cluster.Cluster
	mapped  *messages.ClusterMap // what pids was made from; only the subscription uses it
	pids    atomic.Pointer[[]*actor.PID]
}

func newPrimaries(system *actor.ActorSystem, service *placement.Service, host *partition.Host) *primaries {
	lookup := &placement.Lookup{Self: service.Self(), Map: service.Map, Activate: host.Activate, Name: partition.Name}
	p := &primaries{cluster: cluster.New(system, cluster.Configure("troupe", nil, lookup, nil))}
	lookup.Setup(p.cluster, []string{placement.PartitionKind}, false)
	service.Subscribe(func(latest *messages.ClusterMap, _ *schema.Catalog) {
		host.Refresh()
		p.refresh(latest)
	})
	return p
}

func (p *primaries) refresh(latest *messages.ClusterMap) {
	if latest == p.mapped {
		return
	}
	pids := make([]*actor.PID, len(latest.Partitions))
	for number := range pids {
		pids[number] = p.cluster.Get(strconv.Itoa(number), placement.PartitionKind)
	}
	p.mapped = latest
	p.pids.Store(&pids)
}

// of is the actor of a partition's primary, or nil while it has none.
func (p *primaries) of(partition int) *actor.PID {
	if pids := p.pids.Load(); pids != nil && 0 <= partition && partition < len(*pids) {
		return (*pids)[partition]
	}
	return nil
}
