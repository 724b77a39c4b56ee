package demo

import (
	"context"
	"log/slog"

	"github.com/troupe-db/troupe/remote/node"
)

const nodeCount = 3

// cluster is some in-memory nodes on free loopback ports.
type cluster []*node.Node

// start adds the nodes one by one. Those that started are in the cluster even if it fails.
func (c *cluster) start(ctx context.Context) error {
	for range nodeCount {
		n, err := node.Start(ctx, node.Config{
			Listen: "127.0.0.1:0", Join: c.addresses(), InMemory: true, Logger: slog.New(slog.DiscardHandler),
		})
		if err != nil {
			return err
		}
		*c = append(*c, n)
	}
	return nil
}

func (c *cluster) addresses() (addresses []string) {
	for _, n := range *c {
		addresses = append(addresses, n.Address())
	}
	return addresses
}

func (c *cluster) close() {
	for _, n := range *c {
		n.Close()
	}
}
