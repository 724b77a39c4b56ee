package specs_test

import (
	"context"
	"io"
	"log/slog"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"

	"github.com/troupe-db/troupe/remote/cli"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

var _ = Describe("Operating a node", func() {
	It("logs slow statements, without their arguments", func(ctx context.Context) {
		log := gbytes.NewBuffer()
		cluster := harness.Start(harness.Options{Adjust: func(_ int, config *node.Config) {
			config.Partitions, config.SlowQuery, config.Logger = 4, time.Nanosecond, slog.New(slog.NewTextHandler(log, nil))
		}})
		Expect(cluster.Client().Exec(ctx, "SELECT UPPER(?)", "private")).Error().NotTo(HaveOccurred())
		Eventually(log.Contents).Should(And(MatchRegexp(`slow query.*SELECT UPPER`), Not(ContainSubstring("private"))))
	})

	command := func(ctx context.Context, args ...string) (string, error) {
		var out strings.Builder
		root := cli.NewCommand()
		root.SetArgs(args)
		root.SetOut(&out)
		root.SetErr(io.Discard)
		err := root.ExecuteContext(ctx)
		return out.String(), err
	}

	It("takes from the environment the flags that the command line lacks", func(ctx context.Context) {
		GinkgoT().Setenv("TROUPE_ADDR", harness.Start(harness.Options{}).Node(0).Address())
		GinkgoT().Setenv("TROUPE_FORMAT", "json")
		Expect(command(ctx, "status")).To(HavePrefix("{"))
		Expect(command(ctx, "status", "--format", "table")).To(HavePrefix("cluster"))
		GinkgoT().Setenv("TROUPE_QUERY_MEMORY", "plenty")
		Expect(command(ctx, "start")).Error().To(MatchError(ContainSubstring("TROUPE_QUERY_MEMORY")))
	})

	It("tells its version", func(ctx context.Context) {
		Expect(command(ctx, "version")).To(MatchRegexp(`^troupe .*, protocol \d+, go`))
	})
})
