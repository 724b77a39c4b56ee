package cli

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// flagsFromEnvironment gives each flag that is not on the command line the value of its
// variable, such as TROUPE_QUERY_MEMORY for --query-memory.
func flagsFromEnvironment(command *cobra.Command, _ []string) (err error) {
	command.Flags().VisitAll(func(flag *pflag.Flag) {
		variable := "TROUPE_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		if value := os.Getenv(variable); value != "" && !flag.Changed && err == nil {
			if err = command.Flags().Set(flag.Name, value); err != nil {
				err = fmt.Errorf("%s: %w", variable, err)
			}
		}
	})
	return err
}
