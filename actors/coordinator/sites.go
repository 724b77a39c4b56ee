package coordinator

import (
	"math/rand/v2"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// primaryOf is the address of the node that serves a partition.
func primaryOf(cluster *messages.ClusterMap, partition int) (string, error) {
	if primary := cluster.Primary(partition); primary != nil {
		return primary.Address, nil
	}
	if cluster.Partitions[partition].Lost() {
		return "", schema.Errorf(schema.CodePartitionLost,
			"every copy of partition %d is gone; bring back a node that held one, or run troupe accept-loss", partition)
	}
	return "", schema.Errorf(schema.CodeUnavailable, "partition %d has no node yet", partition)
}

// spread is the sites of all the partitions in one map of the cluster.
type spread struct {
	cluster *messages.ClusterMap
	sites   []*messages.StageSite
}

// sitesOf groups distinct partitions by the nodes that serve them, for a snapshot that was pinned
// under an earlier map if that is not nil. The result must not be changed.
func (s *Service) sitesOf(cluster, pinned *messages.ClusterMap, partitions []uint32) ([]*messages.StageSite, error) {
	all := len(partitions) > 1 && len(partitions) == len(cluster.Partitions)-1 && (pinned == nil || pinned == cluster)
	if known := s.everywhere.Load(); all && known != nil && known.cluster == cluster {
		return known.sites, nil
	}
	sites, err := groupByNode(cluster, pinned, partitions)
	if all && err == nil {
		s.everywhere.Store(&spread{cluster, sites})
	}
	return sites, err
}

func groupByNode(cluster, pinned *messages.ClusterMap, partitions []uint32) (sites []*messages.StageSite, err error) {
	for _, partition := range partitions {
		address := cluster.FormerPrimary(pinned, int(partition)).GetAddress()
		if address == "" {
			if address, err = primaryOf(cluster, int(partition)); err != nil {
				return nil, err
			}
		}
		sites = withPartitions(sites, address, partition)
	}
	return sites, nil
}

func withPartitions(sites []*messages.StageSite, address string, partitions ...uint32) []*messages.StageSite {
	i := slices.IndexFunc(sites, func(site *messages.StageSite) bool { return site.Address == address })
	if i < 0 {
		i, sites = len(sites), append(sites, &messages.StageSite{Address: address})
	}
	sites[i].Partitions = append(sites[i].Partitions, partitions...)
	return sites
}

// handyPartition picks one for a stage that could run anywhere: one of this node's if it has any.
func (s *Service) handyPartition() int {
	cluster, self := s.config.Placement.Map(), s.config.Placement.Self()
	count := len(cluster.Partitions) - 1
	first := rand.N(count)
	handy := first
	for i := range count {
		switch partition := (first + i) % count; cluster.Partitions[partition].Primary {
		case self:
			return partition
		case "":
		default:
			handy = partition
		}
	}
	return handy
}

func allPartitions(count int) []uint32 {
	all := make([]uint32, count)
	for partition := range all {
		all[partition] = uint32(partition)
	}
	return all
}
