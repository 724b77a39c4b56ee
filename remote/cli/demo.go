package cli

import (
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/cli/internal/demo"
)

func newDemoCommand() *cobra.Command {
	var serve bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Take a short tour of a cluster that runs in this process",
		Long: `Start three nodes in this process, fill them with a generated store, and answer one question
by key, by scan and by SQL. It takes a few seconds, and reads and writes no files.`,
		Example: "  troupe demo\n  troupe demo --serve",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return demo.Run(command.Context(), command.OutOrStdout(), serve)
		},
	}
	command.Flags().BoolVar(&serve, "serve", false, "leave the cluster up afterwards, and print the address of its console")
	return command
}
