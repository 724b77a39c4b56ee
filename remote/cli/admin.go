package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/proto"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/transport"
	"github.com/troupe-db/troupe/schema"
)

const (
	adminTimeout = 30 * time.Second
	drainPoll    = 200 * time.Millisecond
)

// askCluster sends a request to one node after another, of --addr and then of others, until one can serve it.
// If none can, it returns the last reply that there was, with the error.
func askCluster(ctx context.Context, addresses []string, request proto.Message, others ...string) (*messages.AdminReply, error) {
	target, err := transport.ParseTarget(strings.Join(addresses, ","))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, adminTimeout)
	defer cancel()
	var last *messages.AdminReply
	failures := []error{}
	for _, address := range slices.Concat(target.Seeds, others) {
		reply, err := transport.Ask[*messages.AdminReply](ctx, address, target.Login, request)
		if err == nil {
			last, err = reply, reply.Error.Err()
		}
		if !errors.Is(err, schema.CodeUnavailable) {
			return reply, err
		}
		failures = append(failures, err)
	}
	return last, errors.Join(failures...)
}

func newDrainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "drain NODE",
		Short: "Move a node's partitions to the others, and remove it",
		Long: `Move a node's partitions to the others, and remove it from the cluster. Its process then
exits. NODE is an address or a member id, as troupe status shows them; it may be down.
The drain goes on if this command is interrupted.`,
		Example: "  troupe drain 127.0.0.1:7420",
		Args:    cobra.ExactArgs(1),
	}
	addresses := addressesFlag(command)
	command.RunE = func(command *cobra.Command, args []string) error {
		status, err := askCluster(command.Context(), *addresses, &messages.StatusRequest{})
		if err != nil {
			return err
		}
		member, err := findMember(status.Map, args[0])
		if err != nil {
			return err
		}
		if _, err := askCluster(command.Context(), *addresses, &messages.DrainRequest{Member: member.Id}); err != nil {
			return err
		}
		// The node that was asked may be the one that goes.
		var others []string
		for _, other := range status.Map.Members {
			if other.IsUp() && other != member {
				others = append(others, other.Address)
			}
		}
		return followDrain(command, *addresses, others, member)
	}
	return command
}

func findMember(cluster *messages.ClusterMap, name string) (*messages.Member, error) {
	matches := slices.DeleteFunc(slices.Clone(cluster.Members), func(m *messages.Member) bool { return m.Id != name && m.Address != name })
	switch len(matches) {
	case 0:
		return nil, fmt.Errorf("the cluster has no node %s: troupe status lists them", name)
	case 1:
		return matches[0], nil
	default:
		return nil, fmt.Errorf("members %s and %s have both had the address %s: name one by its id", matches[0].Id, matches[1].Id, name)
	}
}

// followDrain reports progress until a member has been removed.
func followDrain(command *cobra.Command, addresses, others []string, member *messages.Member) error {
	reported := 0
	for {
		status, err := askCluster(command.Context(), addresses, &messages.StatusRequest{}, others...)
		if err != nil {
			return err
		}
		if status.Map.Member(member.Id) == nil {
			fmt.Fprintln(command.OutOrStdout(), "removed", member.Address)
			return nil
		}
		if node := describeNode(status, member); node.Primaries+node.Backups != reported {
			reported = node.Primaries + node.Backups
			fmt.Fprintf(command.ErrOrStderr(), "draining %s: %d copies left\n", member.Address, reported)
		}
		time.Sleep(drainPoll)
	}
}

func newAcceptLossCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "accept-loss",
		Short: "Give up the partitions of which no copy is left",
		Long: `Start every lost partition again, empty. A partition is lost while all the nodes that hold
it are down, and operations on it fail. If one of those nodes can be started with its data
folder, do that instead: after this command, the rows in its copies are discarded.`,
		Example: "  troupe accept-loss --addr 127.0.0.1:7410",
		Args:    cobra.NoArgs,
	}
	addresses := addressesFlag(command)
	command.RunE = func(command *cobra.Command, _ []string) error {
		status, err := askCluster(command.Context(), *addresses, &messages.StatusRequest{})
		if err != nil {
			return err
		}
		lost := status.Map.LostPartitions()
		if len(lost) == 0 {
			fmt.Fprintln(command.OutOrStdout(), "no partition is lost")
			return nil
		}
		if _, err := askCluster(command.Context(), *addresses, &messages.AcceptLossRequest{}); err != nil {
			return err
		}
		fmt.Fprintln(command.OutOrStdout(), "these partitions start again empty:", lost)
		return nil
	}
	return command
}
