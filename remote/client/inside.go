package client

import (
	"context"
	"sync"

	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

// Inside makes a client of the node that it runs in, which it reaches by pipe and which relays to the others.
// It is how package function reaches the data.
func Inside(pipe func(transport.DialConfig) *transport.Conn) Option {
	return func(g *Grid) {
		g.dial = func(_ context.Context, address string, config transport.DialConfig) (*transport.Conn, error) {
			if address != g.seeds[0] {
				return nil, schema.Errorf(ErrUnavailable, "node %s is reached through this one", address)
			}
			return pipe(config), nil
		}
	}
}

// Bound returns a cache whose table is known already. Other programs than package function use [OpenCache].
func Bound[K comparable, V any](grid *Grid, name string, binding *mapping.Binding) *Cache[K, V] {
	handle := &tableHandle{grid: grid, name: name}
	handle.binding.Store(binding)
	return &Cache[K, V]{table: handle, via: grid, spare: &sync.Pool{New: func() any { return new(operation[K, V]) }}}
}
