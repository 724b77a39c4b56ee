package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/schema"
)

const (
	defaultHost = "127.0.0.1"
	defaultPort = "7400"
	// defaultPatience outlasts a failover several times.
	defaultPatience = 20 * time.Second
)

// Grid is a client of one cluster. Share one across a program: it pipelines all callers over one connection a node.
type Grid struct {
	seeds    []string
	schema   string
	patience time.Duration
	life     context.Context
	end      context.CancelFunc

	routes     atomic.Pointer[routes]
	adopting   sync.Mutex
	mapIsStale chan struct{}
	turn       atomic.Uint32

	// id, with each partition's sequence, names a write so that a retry applies once.
	id        uint64
	sequences []sequence
	// transactions numbers those that the client commits by itself.
	transactions sequence
	hot          hotKeys
	// seen is the highest version that any reply has shown.
	seen atomic.Uint64

	lastSession atomic.Uint64
	hints       routingHints
	actors      partitionActors
}

// Option adjusts Connect.
type Option func(*Grid)

// RetryFor sets how long a request is retried while its data has no reachable
// owner, as in a failover. The default is 20 seconds; a context can end it sooner.
func RetryFor(patience time.Duration) Option { return func(g *Grid) { g.patience = patience } }

// Connect reaches a cluster through any of its nodes. The address is
// "host:port", several joined by commas, or "troupe://host1,host2/schema".
func Connect(ctx context.Context, address string, options ...Option) (*Grid, error) {
	g := &Grid{patience: defaultPatience, id: rand.Uint64() | 1, mapIsStale: make(chan struct{}, 1)}
	if err := g.parseAddress(address); err != nil {
		return nil, err
	}
	for _, option := range options {
		option(g)
	}
	g.life, g.end = context.WithCancel(context.Background())
	g.routes.Store(&routes{})
	g.adopt(nil)
	l, err := g.anyLink(ctx)
	if err == nil {
		ctx, cancel := context.WithTimeout(ctx, silenceLimit)
		defer cancel()
		err = g.fetchMap(ctx, l)
	}
	if err != nil {
		_ = g.Close()
		return nil, err
	}
	g.sequences = make([]sequence, len(g.routes.Load().primaries))
	go g.watch()
	return g, nil
}

func (g *Grid) parseAddress(address string) error {
	hosts, isURL := strings.CutPrefix(address, "troupe://")
	if isURL {
		hosts, g.schema, _ = strings.Cut(hosts, "/")
	}
	if strings.ContainsAny(hosts, "/@?") || strings.Contains(g.schema, "?") {
		return schema.Errorf(schema.CodeBadArgument, "the address must be HOST:PORT,... or troupe://HOST:PORT,.../SCHEMA")
	}
	for seed := range strings.SplitSeq(hosts, ",") {
		host, port, err := net.SplitHostPort(strings.TrimSpace(seed))
		if err != nil {
			host = strings.Trim(seed, " []")
		}
		g.seeds = append(g.seeds, net.JoinHostPort(cmp.Or(host, defaultHost), cmp.Or(port, defaultPort)))
	}
	return nil
}

// Close ends the client's connections, and with them its open cursors and transactions.
func (g *Grid) Close() error {
	g.end()
	for _, e := range g.routes.Load().known {
		e.hangUp()
	}
	g.actors.stop()
	return nil
}

// Partitions is the number of partitions in the cluster.
func (g *Grid) Partitions() int { return g.routes.Load().partitions() }

func (g *Grid) observe(version uint64) {
	for seen := g.seen.Load(); version > seen && !g.seen.CompareAndSwap(seen, version); {
		seen = g.seen.Load()
	}
}
