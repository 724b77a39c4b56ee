package client

import (
	"context"
	"math"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// InPartition reads only one partition's rows of each partitioned table. [Cache.Partition] gives a key's.
func InPartition(number int) QueryOption {
	return within(&messages.Within{Place: &messages.Within_Partition{Partition: uint32(min(uint(number), math.MaxUint32))}})
}

// OnNode reads only the rows of partitioned tables that one node is the primary of.
// It takes an id or an address, as SYS.NODES lists them. Replicated tables are read whole, once.
func OnNode(node string) QueryOption {
	return within(&messages.Within{Place: &messages.Within_Node{Node: node}})
}

// Local is [OnNode] for the first address given to [Connect], or in a session for that session's node.
func Local() QueryOption { return within(&messages.Within{Place: &messages.Within_Local{Local: true}}) }

func within(place *messages.Within) QueryOption {
	return func(request *messages.QueryRequest) { request.Within = place }
}

// ConfinedTo makes a transaction's scans and statements read as with [InPartition].
func ConfinedTo(partition int) TxOption {
	return func(o *txOptions) { o.confine = InPartition(partition) }
}

// checkWithin keeps one who reads a replicated cache a partition at a time from getting its entries many times over.
func (t *tableHandle) checkWithin(within *messages.Within) error {
	one, isOne := within.GetPlace().(*messages.Within_Partition)
	if own := t.grid.Partitions(); isOne && t.binding.Load().Table.Replicated && int(one.Partition) != own {
		return schema.Errorf(schema.CodeBadArgument, "cache %s is replicated: all its entries are in partition %d", t.name, own)
	}
	return nil
}

// linkWithin picks the node that has the rows.
func (g *Grid) linkWithin(ctx context.Context, within *messages.Within) (*link, error) {
	r := g.routes.Load()
	if within.GetLocal() {
		if l := r.known[g.seeds[0]].reach(ctx); l != nil {
			return l, nil
		}
		return nil, schema.Errorf(ErrUnavailable, "the local node %s cannot be reached", g.seeds[0])
	}
	if one, ok := within.Place.(*messages.Within_Partition); ok && int(one.Partition) < len(r.primaries) {
		l, _, err := g.linkTo(ctx, int(one.Partition))
		return l, err
	}
	return g.anyLink(ctx)
}
