package harness

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
)

// Node is a place in a cluster: an address and perhaps a data folder, which outlast restarts.
type Node struct {
	cluster *Cluster
	index   int
	// Dir is the data folder, or empty in memory.
	Dir    string
	paused atomic.Bool

	mutex           sync.Mutex
	listen, address string
	run             *run
}

// A run is one start of a node.
type run struct {
	ready  chan struct{}
	exited chan struct{}
	// err is why the run ended, once exited is closed.
	err error
	// signal has the node do what a process would on that signal.
	signal func(syscall.Signal)
	// embedded is nil for a process.
	embedded *node.Node
	pid      int
}

func newRun() *run { return &run{ready: make(chan struct{}), exited: make(chan struct{})} }

func (c *Cluster) newNode() *Node {
	GinkgoHelper()
	c.mutex.Lock()
	defer c.mutex.Unlock()
	n := &Node{cluster: c, index: len(c.nodes)}
	if c.options.Durable {
		n.Dir = filepath.Join(c.dir, fmt.Sprint("node", n.index))
	}
	n.Move()
	c.nodes = append(c.nodes, n)
	return n
}

// Move gives the node a new address from its next start.
func (n *Node) Move() {
	GinkgoHelper()
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.listen = freeAddress()
	n.address = n.listen
	if n.cluster.options.Proxied {
		n.address = n.cluster.network.proxy(n.listen)
	}
}

// Address is where clients and other nodes reach the node.
func (n *Node) Address() string {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.address
}

func (n *Node) current() *run {
	n.mutex.Lock()
	defer n.mutex.Unlock()
	return n.run
}

// Embedded is the running node, if it is in this process.
func (n *Node) Embedded() *node.Node { return n.current().embedded }

// Running reports a node that has been started and has not exited.
func (n *Node) Running() bool {
	current := n.current()
	if current == nil {
		return false
	}
	select {
	case <-current.exited:
		return false
	default:
		return true
	}
}

// Start starts a node that is not running, and waits until it serves.
func (n *Node) Start() {
	GinkgoHelper()
	n.cluster.launch([]*Node{n}, 0)
}

// Launch starts a node that is not running, and does not wait.
func (n *Node) Launch() { n.launch(0) }

func (n *Node) launch(expect int) {
	GinkgoHelper()
	config, start := n.config(expect), startEmbedded
	if n.cluster.options.Processes {
		start = startProcess
	}
	started := start(config)
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.run = started
	n.paused.Store(false)
}

func (n *Node) config(expect int) node.Config {
	config := n.cluster.options.Config
	n.mutex.Lock()
	config.Listen, config.Advertise = n.listen, n.address
	n.mutex.Unlock()
	// The ports above may be reserved for other nodes.
	config.MySQL, config.HTTP = cmp.Or(config.MySQL, "127.0.0.1:0"), cmp.Or(config.HTTP, "127.0.0.1:0")
	config.Expect, config.DataDir, config.InMemory = expect, n.Dir, n.Dir == ""
	config.Logger = slog.New(slog.NewTextHandler(GinkgoWriter, nil)).With("node", n.index)
	if nodes := n.cluster.Nodes(); len(nodes) > 1 {
		for _, seed := range nodes {
			config.Join = append(config.Join, seed.Address())
		}
	}
	if adjust := n.cluster.options.Adjust; adjust != nil {
		adjust(n.index, &config)
	}
	return config
}

// AwaitReady waits until a launched node serves, or returns why it never will.
func (n *Node) AwaitReady() error {
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	select {
	case <-n.current().ready:
		return nil
	case <-n.current().exited:
		return fmt.Errorf("the node exited: %w", n.current().err)
	case <-ctx.Done():
		return os.ErrDeadlineExceeded
	}
}

// AwaitExit waits until the node has exited, and returns its error.
func (n *Node) AwaitExit() error {
	GinkgoHelper()
	Eventually(n.current().exited, Patience).Should(BeClosed(), "node %d should exit", n.index)
	return n.current().err
}

// Stop stops the node cleanly, as SIGTERM does.
func (n *Node) Stop() {
	GinkgoHelper()
	n.current().signal(syscall.SIGTERM)
	Expect(n.AwaitExit()).To(Succeed())
}

// Kill ends the node without warning, if it runs.
func (n *Node) Kill() {
	GinkgoHelper()
	if n.Running() {
		n.current().signal(syscall.SIGKILL)
		_ = n.AwaitExit()
	}
}

// Pause freezes a process, as a long collection or a suspended machine would.
func (n *Node) Pause() { n.freeze(true, syscall.SIGSTOP) }

// Resume undoes Pause.
func (n *Node) Resume() { n.freeze(false, syscall.SIGCONT) }

func (n *Node) freeze(paused bool, signal syscall.Signal) {
	Expect(n.cluster.options.Processes).To(BeTrue(), "only a process can be paused")
	n.paused.Store(paused)
	n.current().signal(signal)
}

// Isolate stalls all traffic between this node and the others. Clients still reach it.
func (n *Node) Isolate() {
	Expect(n.cluster.options.Proxied).To(BeTrue(), "only a proxied node can be isolated")
	n.cluster.network.isolate(n.Address(), true)
}

// Heal undoes Isolate.
func (n *Node) Heal() { n.cluster.network.isolate(n.Address(), false) }

// RefuseClients lets only other nodes connect to this one, as a firewall would.
func (n *Node) RefuseClients() {
	Expect(n.cluster.options.Proxied).To(BeTrue(), "only a proxied node can refuse clients")
	n.cluster.network.hide(n.Address())
}
