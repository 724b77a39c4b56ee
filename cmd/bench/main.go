// Command troupe-bench runs Troupe and its peers on the same data, one after the other, checks their answers, and
// prints their figures side by side. docs/performance.md describes the method.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

type options struct {
	peers, only  []string
	scale        float64
	seed         uint64
	format       string
	troupe, tpch string
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "troupe-bench:", err)
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var o options
	command := &cobra.Command{
		Use:           "troupe-bench",
		Short:         "Time Troupe beside Apache Ignite, Redis and DuckDB",
		Example:       "  troupe-bench --only get,group --scale 0.1\n  troupe-bench --peers none --only tpch",
		Args:          cobra.NoArgs,
		SilenceErrors: true,
		SilenceUsage:  true,
		RunE: func(command *cobra.Command, _ []string) error {
			return run(command.Context(), o, command.OutOrStdout(), command.ErrOrStderr())
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&o.peers, "peers", []string{"ignite", "ignite-h2", "redis", "duckdb"}, "`NAME,...` of ignite, ignite-h2, redis and duckdb, or none")
	flags.StringSliceVar(&o.only, "only", nil, "`NAME,...` of "+strings.Join(workloadNames(), ", ")+", or of a variant such as get/16")
	flags.Float64Var(&o.scale, "scale", 1, "the size of the data: `F` million keys and customers")
	flags.Uint64Var(&o.seed, "seed", 1, "`N` from which the data is generated")
	flags.StringVar(&o.format, "format", "table", "`table` or json")
	flags.StringVar(&o.troupe, "troupe", "", "the troupe `PROGRAM` (default: the one beside this program, or on the path)")
	flags.StringVar(&o.tpch, "tpch", "../shared/data/tpch", "the `DIR` that holds TPC-H's schema.sql and queries")
	return command
}

func (o options) check() error {
	const maxScale = 100 // Invoices have 32-bit ids.
	if !(o.scale > 0 && o.scale <= maxScale) {
		return fmt.Errorf("--scale must lie above 0 and at most at %d", maxScale)
	}
	if o.format != "table" && o.format != "json" {
		return fmt.Errorf("--format is table or json, not %q", o.format)
	}
	for _, name := range o.only {
		if !slices.ContainsFunc(allWorkloads(), func(w workload) bool { return w.isNamed(name) }) {
			return fmt.Errorf("there is no workload %q; the workloads are %s", name, strings.Join(workloadNames(), ", "))
		}
	}
	for _, name := range o.peers {
		if name != "none" && !slices.ContainsFunc(products(), func(p product) bool { return p.name == name }) {
			return fmt.Errorf("there is no peer %q; the peers are ignite, ignite-h2, redis and duckdb", name)
		}
	}
	return nil
}

// selected lists the workloads of a stage that were asked for, and that a product can run.
func (o options) selected(s stage, p product) []workload {
	return slices.DeleteFunc(slices.Clone(s.workloads), func(w workload) bool {
		return w.on&p.family == 0 || len(o.only) > 0 && !slices.ContainsFunc(o.only, w.isNamed)
	})
}

// run goes on after a product fails, so that a long run is not lost to one fault.
func run(ctx context.Context, o options, out, progress io.Writer) error {
	if err := o.check(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "troupe-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)

	b := newBench(o, dir, &report{out: out, progress: progress, json: o.format == "json"})
	var failures []error
	for _, stage := range stages() {
		for _, p := range products() {
			if workloads := o.selected(stage, p); len(workloads) > 0 && (p.family == troupe || slices.Contains(o.peers, p.name)) {
				failures = append(failures, b.runStage(ctx, p, stage.layout, workloads))
			}
			if ctx.Err() != nil {
				return errors.Join(b.report.finish(), ctx.Err())
			}
		}
	}
	return errors.Join(append(failures, b.report.finish())...)
}
