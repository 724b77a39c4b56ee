package specs_test

import (
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// A fault harms a cluster, calls meanwhile if it should still serve, and undoes the harm.
type fault func(cluster *harness.Cluster, victim *harness.Node, meanwhile func())

func killNode(_ *harness.Cluster, victim *harness.Node, meanwhile func()) {
	By("killing " + victim.Address())
	victim.Kill()
	meanwhile()
	victim.Start()
}

// bounceNode is back before the others have noticed.
func bounceNode(_ *harness.Cluster, victim *harness.Node, _ func()) {
	By("killing and restarting " + victim.Address())
	victim.Kill()
	victim.Start()
}

func pauseNode(_ *harness.Cluster, victim *harness.Node, meanwhile func()) {
	By("pausing " + victim.Address() + " past its lease")
	victim.Pause()
	meanwhile()
	victim.Resume()
}

func isolateNode(_ *harness.Cluster, victim *harness.Node, meanwhile func()) {
	By("isolating " + victim.Address())
	victim.Isolate()
	meanwhile()
	victim.Heal()
}

func replaceNode(cluster *harness.Cluster, victim *harness.Node, meanwhile func()) {
	By("adding a node and draining " + victim.Address())
	added := cluster.Add()
	Expect(harness.Run("drain", "--addr", added.Address(), victim.Address())).To(HaveField("ExitCode", 0))
	Expect(victim.AwaitExit()).To(Succeed())
	meanwhile()
}

func killAllNodes(cluster *harness.Cluster, _ *harness.Node, _ func()) {
	By("killing every node, and starting them in some order")
	nodes := cluster.Running()
	cluster.KillAll()
	for _, i := range rand.Perm(len(nodes)) {
		nodes[i].Launch()
	}
	for _, n := range nodes {
		Expect(n.AwaitReady()).To(Succeed())
	}
}

// shuffledRounds returns each fault a number of times, in any order.
func shuffledRounds(rounds int, faults ...fault) []fault {
	all := slices.Repeat(faults, rounds)
	rand.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return all
}

var _ = DescribeTable("Under faults, keys stay linearizable, queries see snapshots, and no acknowledged write is lost",
	func(ctx SpecContext, options harness.Options, faults []fault) {
		options.Nodes, options.Proxied = 3, true
		options.Config = node.Config{Partitions: chaosPartitions, FailureTimeout: harness.QuickFailure}
		cluster := harness.Start(options)
		load := startChaosLoad(ctx, cluster)
		load.awaitProgress()
		for _, harm := range faults {
			nodes := cluster.Running()
			harm(cluster, nodes[rand.N(len(nodes))], load.awaitProgress)
			cluster.AwaitHealthy()
			load.awaitProgress()
		}
		load.verify(ctx, cluster)
	},
	Entry("in one process", harness.Options{Durable: true}, []fault{isolateNode, killNode}),
	Entry("with real processes", Label("norace"), harness.Options{Processes: true, Durable: true},
		[]fault{killNode, pauseNode, isolateNode, replaceNode, killAllNodes}),
	Entry("for long, with disks", Label("long"), harness.Options{Processes: true, Durable: true},
		shuffledRounds(15, killNode, bounceNode, pauseNode, isolateNode, replaceNode, killAllNodes)),
	Entry("for long, in memory", Label("long"), harness.Options{Processes: true},
		shuffledRounds(15, killNode, bounceNode, pauseNode, isolateNode, replaceNode)),
)
