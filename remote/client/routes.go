package client

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// routes is what the client knows of the cluster at one moment. It never changes.
type routes struct {
	cluster *messages.ClusterMap
	// known has every address worth trying: the seeds, and the members'.
	known map[string]*endpoint
	// active lists the members that take new work.
	active []*endpoint
	// primaries is by partition; nil where there is none.
	primaries    []*endpoint
	linksPerNode int
}

// partitions counts the ordinary partitions; the replicated one comes after them.
func (r *routes) partitions() int { return len(r.primaries) - 1 }

// adopt makes a map the client's own, unless it has a newer one.
func (g *Grid) adopt(cluster *messages.ClusterMap) {
	g.adopting.Lock()
	defer g.adopting.Unlock()
	old := g.routes.Load()
	if old.cluster != nil && cluster.GetVersion() <= old.cluster.Version {
		return
	}
	next := &routes{cluster: cluster, known: map[string]*endpoint{}, primaries: make([]*endpoint, len(cluster.GetPartitions()))}
	know := func(address string) {
		if next.known[address] = old.known[address]; next.known[address] == nil {
			next.known[address] = newEndpoint(g, address)
		}
	}
	for _, address := range g.seeds {
		know(address)
	}
	for _, member := range cluster.GetMembers() {
		if next.known[member.Address] == nil {
			know(member.Address)
		}
		if member.IsActive() {
			next.active = append(next.active, next.known[member.Address])
		}
	}
	for partition := range next.primaries {
		next.primaries[partition] = next.known[cluster.Primary(partition).GetAddress()]
	}
	next.linksPerNode = min(linksPerCore*runtime.GOMAXPROCS(0)/max(len(next.active), 1), mostLinksPerNode)
	g.routes.Store(next)
	for address, e := range old.known {
		// Whoever waits for a node that the cluster has given up should ask its successor.
		if next.known[address] == nil || isDown(cluster, address) {
			e.hangUp()
		}
	}
}

func isDown(cluster *messages.ClusterMap, address string) bool {
	return slices.ContainsFunc(cluster.GetMembers(), func(m *messages.Member) bool { return m.Address == address && !m.IsUp() }) &&
		!slices.ContainsFunc(cluster.GetMembers(), func(m *messages.Member) bool { return m.Address == address && m.IsUp() })
}

// linkTo returns a link to a partition's primary, or else to a node that must relay.
func (g *Grid) linkTo(ctx context.Context, partition int) (l *link, relay bool, err error) {
	if primary := g.routes.Load().primaries[partition]; primary != nil {
		if l = primary.reach(ctx); l != nil {
			return l, false, nil
		}
	}
	l, err = g.anyLink(ctx)
	return l, true, err
}

// anyLink returns a link to some node, taking the active members in turn.
func (g *Grid) anyLink(ctx context.Context) (*link, error) {
	r := g.routes.Load()
	turn := int(g.turn.Add(1))
	for i := range r.active {
		e := r.active[(turn+i)%len(r.active)]
		if l := e.open(); l != nil {
			return l, nil
		}
		_, _ = e.startDial() // for a later turn
	}
	return g.dialAll(ctx, r)
}

// dialAll returns the first link that opens to any known address.
func (g *Grid) dialAll(ctx context.Context, r *routes) (*link, error) {
	ended := make(chan *endpoint, len(r.known))
	for _, e := range r.known {
		if l := e.open(); l != nil {
			return l, nil
		}
		dialled, _ := e.startDial()
		go func() { <-dialled; ended <- e }()
	}
	for range r.known {
		select {
		case e := <-ended:
			if l := e.open(); l != nil {
				return l, nil
			}
		case <-ctx.Done():
			return nil, schema.AsError(ctx.Err())
		}
	}
	if g.life.Err() != nil {
		return nil, errClosed()
	}
	return nil, r.errUnreachable()
}

func (r *routes) errUnreachable() error {
	var causes []string
	for _, address := range slices.Sorted(maps.Keys(r.known)) {
		switch failure := r.known[address].lastFailure(); {
		case slices.Contains([]schema.Code{schema.CodeWrongCluster, schema.CodeProtocol, ErrBadLogin}, schema.CodeOf(failure)):
			return failure
		case failure != nil:
			causes = append(causes, schema.AsError(failure).Message)
		}
	}
	return schema.Errorf(ErrUnavailable, "no node can be reached: %s", strings.Join(causes, "; "))
}

// fetchMap asks one node for its map, and adopts it.
func (g *Grid) fetchMap(ctx context.Context, l *link) error {
	request := &messages.MapRequest{}
	reply, err := ask[*messages.MapReply](ctx, l, request, &request.Id)
	if err != nil {
		return err
	}
	return g.receiveMap(l, reply)
}

// receiveMap adopts a node's map, asked for or not.
func (g *Grid) receiveMap(l *link, reply *messages.MapReply) error {
	if known := len(g.routes.Load().primaries); len(reply.Map.GetPartitions()) < 2 || known > 0 && len(reply.Map.Partitions) != known {
		return schema.Errorf(ErrUnavailable, "node %s has no partition map yet", l.address)
	}
	g.adopt(reply.Map)
	return nil
}
