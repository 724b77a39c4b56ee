package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"os"
	"runtime/debug"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/actors/placement"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
)

// handOverPatience is how long a node that is told to stop spends on handing over its partitions.
const handOverPatience = 5 * time.Minute

func newStartCommand(functions []function.Function) *cobra.Command {
	config := node.Config{Functions: functions}
	var level slog.Level
	command := &cobra.Command{
		Use:   "start",
		Short: "Run a node",
		Long: `Run a node. Without --join it creates a cluster, or resumes the one in its data folder.
It prints a line that begins with "ready" once it serves. On SIGTERM or Ctrl-C it hands
its partitions to the other nodes and stops; a second signal stops it at once.`,
		Example: `  troupe start
  troupe start --listen 127.0.0.1:7410 --data second --join 127.0.0.1:7400
  troupe start --security secrets/10.0.0.1 --listen 10.0.0.1:7400 --join 10.0.0.1:7400,10.0.0.2:7400,10.0.0.3:7400 --expect 3`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case command.Flags().Changed("partitions") && config.Partitions < 1:
				return errors.New("--partitions must be at least 1")
			case config.Backups < 0:
				return errors.New("--backups cannot be negative")
			case config.Backups == 0:
				config.Backups = node.NoBackups
			}
			config.SlowQuery = cmp.Or(config.SlowQuery, -1)
			config.Logger = slog.New(slog.NewTextHandler(command.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
			return serve(command, config)
		},
	}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&config.Listen, "listen", node.DefaultAddress, "`HOST:PORT` to serve on")
	flags.StringVar(&config.Advertise, "advertise", "", "`HOST:PORT` at which others reach this node, if not --listen")
	flags.StringVar(&config.MySQL, "mysql", "", "`HOST:PORT` for MySQL clients and JDBC, or off (default one port above --listen)")
	flags.StringVar(&config.HTTP, "http", "", "`HOST:PORT` for the console, metrics and health, or off (default two ports above --listen)")
	flags.StringSliceVar(&config.Join, "join", nil, "nodes of the cluster to join, as `HOST:PORT,...`")
	flags.IntVar(&config.Expect, "expect", 0, "form one new cluster with `N` nodes that have the same --join")
	flags.StringVar(&config.Security, "security", "", "this node's `DIR` from troupe secure; needed to listen beyond loopback")
	flags.BoolVar(&config.ResetAdmin, "reset-admin", false, "give the first user all rights and the password from troupe secure again")
	flags.StringVar(&config.DataDir, "data", "", "`DIR` for the node's data (default ./"+node.DefaultDataDir+")")
	flags.BoolVar(&config.InMemory, "in-memory", false, "keep nothing on disk")
	flags.IntVar(&config.Partitions, "partitions", 0, "`N` partitions in a new cluster (default 32)")
	flags.IntVar(&config.Backups, "backups", node.DefaultBackups, "`N` backups of each partition in a new cluster")
	flags.Var((*size)(&config.Memory), "memory", "refuse to grow the data past this size, such as 512MiB (default 3/4 of the machine's)")
	flags.Var((*size)(&config.QueryMemory), "query-memory", "a query spills to disk past this size (default 1/16 of the machine's)")
	flags.BoolVar(&config.TraceOQL, "trace-oql", false, "log the time, rows and indexes of every OQL query")
	flags.DurationVar(&config.QueryTimeout, "query-timeout", 0, "stop statements that run longer than this `DURATION`, such as 30s")
	flags.DurationVar(&config.SlowQuery, "slow-query", node.DefaultSlowQuery, "log statements that take this `DURATION` or longer; 0 for none")
	flags.DurationVar(&config.FailureTimeout, "failure-timeout", placement.DefaultFailureTimeout, "a node silent for this `DURATION` counts as dead; the same on all nodes")
	flags.TextVar(&level, "log-level", slog.LevelInfo, "least `LEVEL` to log: debug, info, warn or error")
	return command
}

// serve runs a node until it is drained or the command is told to stop.
func serve(command *cobra.Command, config node.Config) error {
	if os.Getenv("GOMEMLIMIT") == "" {
		// Near the end of memory the collector must run sooner than its pace says.
		debug.SetMemoryLimit(max(node.AvailableMemory()/20*19, config.Memory))
	}
	ctx := command.Context()
	n, err := node.Start(ctx, config)
	if err != nil {
		if ctx.Err() != nil {
			return nil
		}
		return err
	}
	fmt.Fprintln(command.OutOrStdout(), "ready on", n.Address())

	select {
	case <-ctx.Done():
		config.Logger.Info("stopping")
	case <-n.Done():
		config.Logger.Info("stopping: the node is no longer a member")
	}
	patience, cancel := context.WithTimeout(context.WithoutCancel(ctx), handOverPatience)
	defer cancel()
	return errors.Join(n.Err(), n.Stop(patience))
}

// size is a flag that counts bytes.
type size int64

func (s *size) Type() string { return "SIZE" }

func (s *size) String() string {
	if *s == 0 {
		return ""
	}
	return humanize.IBytes(uint64(*s))
}

func (s *size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes == 0 || bytes > math.MaxInt64 {
		return errors.New("a size reads like 512MiB or 8GiB")
	}
	*s = size(bytes)
	return nil
}
