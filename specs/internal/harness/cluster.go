package harness

import (
	"context"
	"slices"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/remote/transport"
)

// Patience bounds each wait. Only a failing spec uses it up.
const Patience = time.Minute

// Values of FailureTimeout for specs that wait for failovers.
const (
	// QuickFailure is so short that a busy machine may cause a failover, which the spec must bear.
	QuickFailure = time.Second
	// SteadyFailure is for a spec that expects only the failovers that it causes.
	SteadyFailure = 2 * time.Second
)

// Options describe a cluster. The zero value is one in-memory node in this process.
type Options struct {
	Nodes int
	// Config holds what all nodes share. The harness sets their addresses and folders.
	Config node.Config
	// Adjust, if set, changes the configuration of one node before each of its starts.
	Adjust func(index int, config *node.Config)
	// Durable gives each node a data folder.
	Durable bool
	// Processes runs each node as troupe start, so that it can be killed and paused for real.
	Processes bool
	// Secured gives the nodes TLS and users. The cluster's own clients log in as its administrator.
	Secured bool
	// Proxied puts a proxy before each node, so that it can be isolated.
	Proxied bool
}

// Cluster is a running cluster.
type Cluster struct {
	// Admin is the login of a secured cluster's administrator, and Secrets its folder from troupe secure.
	Admin   transport.Login
	Secrets string

	options Options
	network *network
	dir     string

	mutex sync.Mutex
	nodes []*Node
}

// Start starts a cluster, and returns when it is healthy.
func Start(options Options) *Cluster {
	GinkgoHelper()
	c := &Cluster{options: options, network: newNetwork(), dir: GinkgoT().TempDir()}
	DeferCleanup(c.close)
	if options.Secured {
		c.secure()
	}
	for range max(options.Nodes, 1) {
		c.newNode()
	}
	c.launch(c.Nodes(), len(c.nodes))
	c.AwaitHealthy()
	return c
}

// Add starts one more node, and returns when it has joined. Its partitions may be on their way.
func (c *Cluster) Add() *Node {
	GinkgoHelper()
	added := c.newNode()
	added.Start()
	return added
}

// StartAll starts together all the nodes that are not running. Durable nodes need that, since
// none serves before a majority is back.
func (c *Cluster) StartAll() {
	GinkgoHelper()
	c.launch(slices.DeleteFunc(c.Nodes(), (*Node).Running), 0)
}

func (c *Cluster) launch(nodes []*Node, expect int) {
	GinkgoHelper()
	for _, n := range nodes {
		n.launch(expect)
	}
	for _, n := range nodes {
		Expect(n.AwaitReady()).To(Succeed(), "starting node %d", n.index)
	}
}

// Nodes lists the nodes in the order in which they were made, running or not.
func (c *Cluster) Nodes() []*Node {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Clone(c.nodes)
}

// Node is one of Nodes.
func (c *Cluster) Node(index int) *Node { return c.Nodes()[index] }

// Running lists the nodes that run.
func (c *Cluster) Running() []*Node {
	return slices.DeleteFunc(c.Nodes(), func(n *Node) bool { return !n.Running() })
}

// KillAll ends every node without warning.
func (c *Cluster) KillAll() {
	GinkgoHelper()
	for _, n := range c.Nodes() {
		n.Kill()
	}
}

// Addresses lists the addresses of the running nodes.
func (c *Cluster) Addresses() (addresses []string) {
	for _, n := range c.Running() {
		addresses = append(addresses, n.Address())
	}
	return addresses
}

// Status is the cluster as the first node that reaches a majority sees it, or nil if none does.
func (c *Cluster) Status() *messages.AdminReply {
	for _, n := range c.Running() {
		if !n.paused.Load() && !c.network.isIsolated(n.Address()) {
			if status := n.Status(); status != nil && status.Error == nil {
				return status
			}
		}
	}
	return nil
}

// Map is the map in Status. It waits out an election.
func (c *Cluster) Map() (known *messages.ClusterMap) {
	GinkgoHelper()
	Eventually(func() *messages.ClusterMap { known = c.Status().GetMap(); return known }, Patience).ShouldNot(BeNil())
	return known
}

// AwaitHealthy waits until every partition has all its copies, on nodes that answer.
func (c *Cluster) AwaitHealthy() {
	GinkgoHelper()
	Eventually(c.Status, Patience, 20*time.Millisecond).Should(Satisfy((*messages.AdminReply).Healthy), "the cluster should become healthy")
}

// PrimaryOf is the node that serves a partition.
func (c *Cluster) PrimaryOf(partition int) *Node {
	GinkgoHelper()
	nodes, address := c.Nodes(), c.Map().Primary(partition).GetAddress()
	index := slices.IndexFunc(nodes, func(n *Node) bool { return n.Address() == address })
	Expect(index).NotTo(Equal(-1), "partition %d should have a primary", partition)
	return nodes[index]
}

// Status is the cluster as this node sees it, or nil if the node does not answer.
func (n *Node) Status() *messages.AdminReply {
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	status, _ := transport.Ask[*messages.AdminReply](ctx, n.Address(), n.cluster.Admin, &messages.StatusRequest{})
	return status
}

func (c *Cluster) close() {
	c.KillAll()
	c.network.close()
}
