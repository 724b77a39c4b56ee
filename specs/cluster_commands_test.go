package specs_test

import (
	"encoding/json"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type shownStatus struct {
	Healthy bool
	Lost    []int
	Nodes   []struct {
		Address, State     string
		Primaries, Backups int
	}
}

func showStatus(addresses ...string) (status shownStatus) {
	GinkgoHelper()
	result := harness.Run("status", "--format", "json", "--addr", strings.Join(addresses, ","))
	Expect(json.Unmarshal([]byte(result.Stdout), &status)).To(Succeed(), result.Stderr)
	return status
}

var _ = Describe("The cluster's commands", Label("norace"), func() {
	patience := SpecTimeout(3 * time.Minute)

	DescribeTable("serves a killed process's partitions again", func(ctx SpecContext, within time.Duration) {
		cluster := harness.Start(harness.Options{Nodes: 3, Processes: true, Durable: true})
		cache := fillSquares(ctx, cluster.Client())
		all := cluster.Addresses()
		Expect(showStatus(all...)).To(And(
			HaveField("Healthy", true),
			HaveField("Nodes", And(HaveLen(3), HaveEach(And(HaveField("Address", BeElementOf(all)), HaveField("Primaries", BeElementOf(10, 11))))))))

		killed := time.Now()
		cluster.Node(0).Kill() // The founder, and so Raft's leader.
		Expect(showStatus(all...).Healthy).To(BeFalse())
		for key := range int64(squareCount) {
			Expect(cache.Put(ctx, key, key*key)).To(Succeed())
		}
		Expect(time.Since(killed)).To(BeNumerically("<", within))

		cluster.AwaitHealthy()
		Eventually(showStatus).WithArguments(all[1]).Should(HaveField("Nodes", ContainElement(And(HaveField("Primaries", 16), HaveField("Backups", 16)))))
		cache.expectWhole(ctx)
	},
		Entry("on any machine", patience, harness.Patience),
		Entry("within five seconds, on an idle one", patience, Label("long"), 5*time.Second),
	)

	It("drains a node while the cluster works, and keeps it out", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Processes: true, Durable: true})
		finish := fillSquares(ctx, cluster.Client()).keepBusy(ctx)
		leaver := cluster.Node(0)

		Expect(harness.Run("drain", "--addr", leaver.Address(), leaver.Address())).To(HaveField("Stdout", "removed "+leaver.Address()+"\n"))
		Expect(leaver.AwaitExit()).To(Succeed())
		finish()
		Eventually(showStatus).WithArguments(cluster.Node(1).Address()).Should(HaveField("Nodes", HaveLen(2)))

		leaver.Launch()
		Expect(leaver.AwaitReady()).To(MatchError(ContainSubstring("was removed from the cluster")))
	}, patience)

	It("starts lost partitions empty only when told to", func(ctx SpecContext) {
		config := node.Config{Partitions: 6, Backups: node.NoBackups, FailureTimeout: harness.SteadyFailure}
		cluster := harness.Start(harness.Options{Nodes: 3, Config: config})
		cache, survivor := fillSquares(ctx, cluster.Client()), cluster.Node(0).Address()
		Expect(harness.Run("accept-loss", "--addr", survivor).Stdout).To(Equal("no partition is lost\n"))

		cluster.Node(2).Kill()
		Eventually(showStatus).WithArguments(survivor).Should(HaveField("Lost", HaveLen(2)))
		Expect(harness.Run("status", "--addr", survivor).Stdout).To(ContainSubstring("are lost: start a node that holds them"))
		Expect(cache.count(ctx)).Error().To(MatchError(schema.CodePartitionLost))

		Expect(harness.Run("accept-loss", "--addr", survivor).ExitCode).To(BeZero())
		cluster.AwaitHealthy()
		Expect(cache.count(ctx)).To(BeNumerically("~", squareCount*2/3, squareCount/6))
		fillSquares(ctx, cache.grid).expectWhole(ctx)
	}, patience)

	It("stops a whole cluster on SIGTERM, and resumes it", func(ctx SpecContext) {
		cluster := harness.Start(harness.Options{Nodes: 3, Processes: true, Durable: true})
		cache := fillSquares(ctx, cluster.Client())
		for _, n := range cluster.Nodes() {
			cache.expectWhole(ctx)
			n.Stop()
		}
		cluster.StartAll()
		cache.expectWhole(ctx)
	}, patience)

	DescribeTable("names a mistake and exits with status 1",
		func(line, complaint string) {
			Expect(harness.Run(strings.Fields(line)...)).To(And(
				HaveField("ExitCode", 1), HaveField("Stdout", ""), HaveField("Stderr", ContainSubstring(complaint))))
		},
		Entry(nil, "start --in-memory --data here", "not both"),
		Entry(nil, "start --in-memory --memory lots", "a size reads like 512MiB"),
		Entry(nil, "start --in-memory --partitions 0", "at least 1"),
		Entry(nil, "start --in-memory --partitions 5000", "at most 1024"),
		Entry(nil, "start --in-memory --listen 7400", "not HOST:PORT"),
		Entry(nil, "start --in-memory --listen 127.0.0.1:0 --advertise nowhere", "not HOST:PORT"),
		Entry(nil, "status --format xml", "table or json"),
	)

	It("names a node that is not there", func() {
		cluster := harness.Start(harness.Options{})
		address := cluster.Node(0).Address()
		Expect(harness.Run("drain", "--addr", address, "nobody").Stderr).To(ContainSubstring("has no node nobody"))
		Expect(harness.Run("drain", "--addr", address, address).Stderr).To(ContainSubstring("no other node is up"))
		cluster.Node(0).Kill()
		Expect(harness.Run("status", "--addr", address).Stderr).To(ContainSubstring("cannot reach a node at " + address))
	})
})
