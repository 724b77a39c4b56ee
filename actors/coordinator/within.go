package coordinator

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// restrict keeps a job to the partitions that its request names. The others look empty, and
// are left out of each stage in which they would have nothing but their own rows to work on.
func (j *job) restrict() error {
	if j.request.Within == nil {
		return nil
	}
	numbers, err := j.service.partitionsWithin(j.request.Within)
	if err != nil {
		return err
	}
	j.within = &messages.Partitions{Numbers: numbers}
	for number, stage := range j.plan.Stages {
		if len(numbers) > 0 && stage.Site == messages.Stage_SITE_ALL_PARTITIONS && !j.readsRepartition(stage) {
			j.partitions[number] = numbers
		}
	}
	return nil
}

func (j *job) readsRepartition(stage *fragment.Stage) bool {
	return slices.ContainsFunc(stage.Inputs, func(input int) bool {
		return j.plan.Stages[input].Delivery == messages.Stage_DELIVERY_REPARTITION
	})
}

// partitionsWithin never lists the replicated partition.
func (s *Service) partitionsWithin(within *messages.Within) ([]uint32, error) {
	cluster := s.config.Placement.Map()
	count := uint32(len(cluster.Partitions) - 1)
	switch place := within.Place.(type) {
	case *messages.Within_Partition:
		if place.Partition > count {
			return nil, schema.Errorf(schema.CodeBadArgument, "the cluster has no partition %d; it has 0 to %d", place.Partition, count-1)
		} else if place.Partition == count {
			return nil, nil
		}
		return []uint32{place.Partition}, nil
	case *messages.Within_Node:
		return primariesOf(cluster, place.Node)
	default:
		return primariesOf(cluster, s.config.Placement.Self())
	}
}

// primariesOf takes a node's id or address.
func primariesOf(cluster *messages.ClusterMap, node string) ([]uint32, error) {
	i := slices.IndexFunc(cluster.Members, func(m *messages.Member) bool { return m.IsUp() && (m.Id == node || m.Address == node) })
	if i < 0 {
		return nil, schema.Errorf(schema.CodeBadArgument, "no running node has the id or address %q; SYS.NODES lists them", node)
	}
	return slices.DeleteFunc(allPartitions(len(cluster.Partitions)-1), func(partition uint32) bool {
		return cluster.Partitions[partition].Primary != cluster.Members[i].Id
	}), nil
}
