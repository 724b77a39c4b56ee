package actors

import (
	"context"
	"time"
)

const (
	// statementGrace is how long a leaving node waits for the statements that use it.
	statementGrace = 5 * time.Second
	// quietSpell lets the last replies leave, and the requests arrive that clients sent before
	// they heard that the node was leaving.
	quietSpell = 20 * time.Millisecond
)

// Leave hands the node's work to the rest of the cluster, so that closing it fails no request.
func (n *Node) Leave(ctx context.Context) error {
	if n.Placement.Map() == nil {
		return nil
	}
	err := n.Placement.HandOver(ctx)
	n.retire(ctx)
	return err
}

// retireIfDrained completes a drain that an operator has ordered.
func (n *Node) retireIfDrained() {
	if n.Placement.AwaitDrained() == nil {
		n.retire(context.Background())
	}
}

// retire lets the statements end that use this node, for which it must still be a member.
func (n *Node) retire(ctx context.Context) {
	deadline := time.Now().Add(statementGrace)
	for quiet := false; !quiet && time.Now().Before(deadline) && ctx.Err() == nil && n.Placement.Err() == nil; {
		quiet = n.isIdle()
		time.Sleep(quietSpell)
		quiet = quiet && n.isIdle()
	}
	n.Placement.Retire(ctx)
}

func (n *Node) isIdle() bool { return n.coordinator.OpenStatements() == 0 && n.OpenQueries() == 0 }
