package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/messages"
)

// clusterStatus is what troupe status shows. Counts leave out the replicated partition,
// which every node has; it is the last in Lost and Moving.
type clusterStatus struct {
	Cluster string `json:"cluster"`
	// Healthy is true when every partition has all its copies and none is moving.
	Healthy    bool `json:"healthy"`
	Partitions int  `json:"partitions"`
	Backups    int  `json:"backups"`
	// Copies is how many of the WantedCopies are in place.
	Copies       int          `json:"copies"`
	WantedCopies int          `json:"wantedCopies"`
	Moving       []int        `json:"moving"`
	Lost         []int        `json:"lost"`
	Nodes        []nodeStatus `json:"nodes"`
}

type nodeStatus struct {
	Address   string `json:"address"`
	Member    string `json:"member"`
	State     string `json:"state"`
	Voter     bool   `json:"voter"`
	Durable   bool   `json:"durable"`
	Primaries int    `json:"primaries"`
	Backups   int    `json:"backups"`
	// Incoming counts the copies that the node has yet to receive.
	Incoming int `json:"incoming"`
}

func newStatusCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "status",
		Short:   "Show the nodes, their partitions and what is moving",
		Example: "  troupe status --addr 127.0.0.1:7410 --format json",
		Args:    cobra.NoArgs,
	}
	addresses := addressesFlag(command)
	format := command.Flags().String("format", "table", "table or json")
	command.RunE = func(command *cobra.Command, _ []string) error {
		write, known := map[string]func(clusterStatus, io.Writer) error{
			"table": clusterStatus.writeTable,
			"json":  clusterStatus.writeJSON,
		}[*format]
		if !known {
			return fmt.Errorf("--format is table or json, not %q", *format)
		}
		// A node cut off from the majority still shows the last that it knew.
		reply, err := askCluster(command.Context(), *addresses, &messages.StatusRequest{})
		if reply.GetMap() == nil {
			return err
		}
		return errors.Join(write(describeCluster(reply), command.OutOrStdout()), err)
	}
	return command
}

func describeCluster(reply *messages.AdminReply) clusterStatus {
	cluster := reply.Map
	status := clusterStatus{
		Cluster: cluster.ClusterId, Healthy: reply.Healthy(),
		Partitions: len(cluster.Partitions) - 1, Backups: int(cluster.Backups), Moving: []int{}, Lost: cluster.LostPartitions(),
	}
	for number, partition := range cluster.Partitions {
		if !partition.Lost() && !partition.Settled() {
			status.Moving = append(status.Moving, number)
		}
		if number < status.Partitions {
			status.WantedCopies += len(partition.Target)
		}
	}
	status.Copies = status.WantedCopies
	for _, member := range cluster.Members {
		node := describeNode(reply, member)
		status.Copies -= node.Incoming
		status.Nodes = append(status.Nodes, node)
	}
	return status
}

func describeNode(reply *messages.AdminReply, member *messages.Member) nodeStatus {
	node := nodeStatus{Address: member.Address, Member: member.Id, State: member.Condition(), Voter: member.Voter, Durable: member.Durable}
	if slices.Contains(reply.Unreachable, member.Id) {
		node.State = "unreachable"
	}
	for _, partition := range reply.Map.Partitions[:len(reply.Map.Partitions)-1] {
		switch {
		case partition.Primary == member.Id:
			node.Primaries++
		case partition.Holds(member.Id):
			node.Backups++
		case slices.Contains(partition.Target, member.Id):
			node.Incoming++
		}
	}
	return node
}

func (s clusterStatus) writeJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(s)
}

func (s clusterStatus) writeTable(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "cluster %s: %s\n", s.Cluster, s.verdict())
	fmt.Fprintf(table, "%d partitions, %d of %d copies in place\n\n", s.Partitions, s.Copies, s.WantedCopies)
	fmt.Fprintln(table, "ADDRESS\tMEMBER\tSTATE\tVOTER\tPRIMARIES\tBACKUPS\tINCOMING")
	for _, node := range s.Nodes {
		voter := map[bool]string{true: "yes", false: "no"}[node.Voter]
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%d\t%d\n", node.Address, node.Member, node.State, voter, node.Primaries, node.Backups, node.Incoming)
	}
	return table.Flush()
}

func (s clusterStatus) verdict() string {
	switch {
	case len(s.Lost) > 0:
		return fmt.Sprintf("partitions %v are lost: start a node that holds them, or run troupe accept-loss", s.Lost)
	case len(s.Moving) > 0:
		return fmt.Sprintf("rebalancing, with %d partitions to go", len(s.Moving))
	case !s.Healthy:
		return "not all nodes answer"
	default:
		return "healthy"
	}
}
