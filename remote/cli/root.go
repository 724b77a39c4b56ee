package cli

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
)

// Main runs the command in the program's arguments, and exits with status 1 if it fails.
// The first SIGINT or SIGTERM asks the command to stop; a second ends the program at once.
// The nodes that it starts have the given functions.
func Main(functions ...function.Function) {
	paceCollector()
	ctx, restoreSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, restoreSignals)
	if err := NewCommand(functions...).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "troupe:", err)
		os.Exit(1)
	}
}

// NewCommand returns the troupe command with all its subcommands.
func NewCommand(functions ...function.Function) *cobra.Command {
	root := &cobra.Command{
		Use:   "troupe",
		Short: "A distributed in-memory data grid, reached by key and by SQL",
		Long: `A distributed in-memory data grid, reached by key and by SQL.
Every flag can come from the environment: --query-memory is TROUPE_QUERY_MEMORY.`,
		PersistentPreRunE: flagsFromEnvironment,
		SilenceErrors:     true,
		SilenceUsage:      true,
	}
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, command.CommandPath())
	})
	root.AddCommand(
		newDemoCommand(),
		newStartCommand(functions),
		newSecureCommand(),
		newSQLCommand(),
		newImportCommand(),
		newExportCommand(),
		newStatusCommand(),
		newWatchCommand(),
		newBackupCommand(),
		newRestoreCommand(),
		newDrainCommand(),
		newAcceptLossCommand(),
		newFollowCommand(),
		newVersionCommand(),
	)
	return root
}

// addressesFlag gives a command its --addr flag.
func addressesFlag(command *cobra.Command) *[]string {
	return command.Flags().StringSlice("addr", []string{node.DefaultAddress}, "nodes to connect to, as `HOST:PORT,...` or troupe://USER@HOST:PORT,...?ca=FILE with $TROUPE_PASSWORD")
}

// runOnGrid gives a command its --addr flag, and makes it run with a client of that cluster.
func runOnGrid(command *cobra.Command, run func(ctx context.Context, grid *client.Grid, args []string) error) {
	addresses := addressesFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		grid, err := client.Connect(command.Context(), strings.Join(*addresses, ","))
		if err != nil {
			return err
		}
		defer grid.Close()
		return run(command.Context(), grid, args)
	}
}
