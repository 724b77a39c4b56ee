package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

func TestBench(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "Benchmark")
}

func execute(ctx context.Context, args ...string) (out, progress string, err error) {
	var outBuffer, progressBuffer bytes.Buffer
	command := newCommand()
	command.SetArgs(args)
	command.SetOut(&outBuffer)
	command.SetErr(&progressBuffer)
	err = command.ExecuteContext(ctx)
	return outBuffer.String(), progressBuffer.String(), err
}

func buildTroupe() string {
	program := filepath.Join(GinkgoT().TempDir(), "troupe")
	output, err := exec.Command("go", "build", "-o", program, "../node").CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), string(output))
	return program
}

var _ = Describe("troupe-bench", func() {
	It("gives a figure a line from real nodes, and names a peer that is missing", Label("norace"), func(ctx context.Context) {
		program := buildTroupe()
		GinkgoT().Setenv("PATH", "")
		out, progress, err := execute(ctx, "--troupe", program, "--only", "get/16,join", "--peers", "redis", "--scale", "0.002", "--format", "json")
		Expect(err).NotTo(HaveOccurred())
		Expect(progress).To(ContainSubstring("missing for redis"))

		var figures []string
		for line := range strings.Lines(out) {
			var figure result
			Expect(json.Unmarshal([]byte(line), &figure)).To(Succeed())
			Expect(figure.Value).To(BeNumerically(">", 0))
			figures = append(figures, figure.Workload+" "+figure.System+" "+figure.Unit)
		}
		Expect(figures).To(Equal([]string{"get/16 troupe ops/s", "join troupe ms"}))
	})

	It("gets right answers in every workload from every product that is installed", Label("long"), func(ctx context.Context) {
		out, _, err := execute(ctx, "--troupe", buildTroupe(), "--scale", "0.01", "--tpch", "../../../shared/data/tpch")
		Expect(err).NotTo(HaveOccurred())
		for _, name := range workloadNames() {
			Expect(out).To(ContainSubstring(name))
		}
	})

	DescribeTable("refuses a bad flag by name",
		func(ctx context.Context, flag, value, message string) {
			Expect(execute(ctx, flag, value)).Error().To(MatchError(ContainSubstring(message)))
		},
		Entry(nil, "--only", "ge", `no workload "ge"`),
		Entry(nil, "--peers", "oracle", `no peer "oracle"`),
		Entry(nil, "--scale", "0", "--scale"),
		Entry(nil, "--format", "xml", "--format"),
	)

	It("takes an answer that is a cent out as wrong, and another spelling as right", func() {
		Expect(sameRows([]string{"Chile|145000000.10"}, []string{"Chile|145000000.1"})).To(Succeed())
		Expect(sameRows([]string{"Chile|145000000.11"}, []string{"Chile|145000000.10"})).NotTo(Succeed())
		Expect(sameRows(nil, []string{"Chile|1"})).NotTo(Succeed())
	})

	It("gives Troupe's lead as above 1 for a higher rate and for a lower time", func() {
		var out bytes.Buffer
		r := &report{out: &out, results: []result{
			{"get", "troupe", "ops/s", 3000, 0}, {"join", "troupe", "ms", 5, 0},
			{"get", "ignite", "ops/s", 1000, 0}, {"join", "ignite", "ms", 100, 0},
		}}
		Expect(r.finish()).To(Succeed())
		Expect(out.String()).To(MatchRegexp(`get +ignite +1,000 ops/s +3.00×\njoin +troupe.*\njoin +ignite +100 ms +20.00×`))
	})

	It("warms up while the rate rises, and then takes the median round", func() {
		calls := []int{10, 50, 100, 101, 99, 70, 500, 98, 102, 97}
		sample, err := measure.WarmUp{Patience: 2 * time.Second, Limit: time.Hour}.Steady(func() (measure.Sample, error) {
			sample := measure.Sample{Calls: calls[0], Elapsed: time.Second}
			calls = calls[1:]
			return sample, nil
		})
		Expect(err).NotTo(HaveOccurred())
		Expect(sample.Calls).To(Equal(98))
	})
})
