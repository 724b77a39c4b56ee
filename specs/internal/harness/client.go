package harness

import (
	"context"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
)

// Client connects a new client to the running nodes.
func (c *Cluster) Client() *client.Grid {
	GinkgoHelper()
	return Connect(c.Addresses()...)
}

// Connect connects a new client to the nodes at the addresses.
func Connect(addresses ...string) *client.Grid {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	grid, err := client.Connect(ctx, strings.Join(addresses, ","))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(grid.Close)
	return grid
}
