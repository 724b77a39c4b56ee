package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/transport"
)

const modulePath = "github.com/troupe-db/troupe"

func newVersionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Show the release and the version of its protocol",
		Long:    "Show the release and the version of its protocol. Nodes and clients work together if their protocols are the same.",
		Example: "  troupe version",
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(command.OutOrStdout(), "troupe %s, protocol %d, %s %s/%s\n",
				release(), transport.ProtocolVersion, runtime.Version(), runtime.GOOS, runtime.GOARCH)
			return err
		},
	}
}

// release is Troupe's own version, also in a program that adds its functions to the command.
func release() string {
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath {
				return module.Version
			}
		}
	}
	return "(unknown)"
}
