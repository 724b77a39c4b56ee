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
	err := n.Placement.Leave(ctx)
	ctx, cancel := context.WithTimeout(ctx, statementGrace)
	defer cancel()
	for quiet := false; !quiet && ctx.Err() == nil; {
		quiet = n.isIdle()
		time.Sleep(quietSpell)
		quiet = quiet && n.isIdle()
	}
	return err
}

func (n *Node) isIdle() bool { return n.coordinator.OpenStatements() == 0 && n.OpenQueries() == 0 }
