package client

import (
	"context"
	"crypto/tls"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/remote/transport"
)

// defaultPatience outlasts a failover several times.
const defaultPatience = 20 * time.Second

// Grid is a client of one cluster. Share one across a program: it pipelines all callers over a few connections a node.
type Grid struct {
	seeds    []string
	schema   string
	login    transport.Login
	patience time.Duration
	dial     func(ctx context.Context, address string, config transport.DialConfig) (*transport.Conn, error)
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

// Login gives the user and the password, in place of the address and the environment. They are sent only under TLS.
func Login(user, password string) Option {
	return func(g *Grid) { g.login.User, g.login.Password = user, password }
}

// TLS says how to verify the nodes, in place of the address's ca. With nil the client uses no TLS.
func TLS(config *tls.Config) Option { return func(g *Grid) { g.login.TLS = config } }

// Connect reaches a cluster through any of its nodes. The address is "host:port", several joined by
// commas, or "troupe://user@host1,host2/schema?ca=FILE". The user's password is in the environment
// variable TROUPE_PASSWORD, or in the file that TROUPE_PASSWORD_FILE or the option password-file names.
func Connect(ctx context.Context, address string, options ...Option) (*Grid, error) {
	target, err := transport.ParseTarget(address)
	if err != nil {
		return nil, err
	}
	g := &Grid{
		seeds: target.Seeds, schema: target.Schema, login: target.Login, dial: transport.Dial,
		patience: defaultPatience, id: rand.Uint64() | 1, mapIsStale: make(chan struct{}, 1),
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
