package cli

import (
	"fmt"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/security"
	"github.com/troupe-db/troupe/remote/transport"
)

func newSecureCommand() *cobra.Command {
	var newPassword bool
	command := &cobra.Command{
		Use:   "secure DIR HOST...",
		Short: "Make the certificates and the first user that a cluster needs beyond loopback",
		Long: `Make a certificate authority and a first user in DIR, unless it has them, and for each HOST
a folder to copy to that machine and name with troupe start --security. A HOST is the name or
address at which a node is reached, or several between commas. Run it again to add a node or
to renew a certificate; a running node notices new files by itself.`,
		Example: "  troupe secure secrets 10.0.0.1 10.0.0.2 db3.example.com,10.0.0.3",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			dir, nodes, out := args[0], args[1:], command.OutOrStdout()
			if newPassword {
				if err := security.NewPassword(dir); err != nil {
					return err
				}
			}
			if err := security.Issue(dir, nodes...); err != nil {
				return err
			}
			for _, names := range nodes {
				fmt.Fprintf(out, "for %s: troupe start --security %s\n", names, security.NodePath(dir, names))
			}
			host, _, _ := strings.Cut(nodes[0], ",")
			fmt.Fprintf(out, "to log in: %s=%s troupe sql --addr 'troupe://%s@%s?ca=%s'\n", transport.PasswordFileVariable,
				security.PasswordPath(dir), security.FirstUserName, net.JoinHostPort(host, transport.DefaultPort), security.AuthorityPath(dir))
			return nil
		},
	}
	command.Flags().BoolVar(&newPassword, "new-password", false, "replace the first user's lost password; troupe start --reset-admin then gives it effect")
	return command
}
