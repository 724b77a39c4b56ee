package actors

import (
	"context"
	"time"
)

const (
	// queryGrace is how long a leaving node waits for the queries that use it.
	queryGrace = 2 * time.Second
	quietPoll  = 10 * time.Millisecond
)

// Leave hands the node's work to the rest of the cluster, so that closing it fails no request.
func (n *Node) Leave(ctx context.Context) error {
	if n.Placement.Map() == nil {
		return nil
	}
	err := n.Placement.Leave(ctx)
	ctx, cancel := context.WithTimeout(ctx, queryGrace)
	defer cancel()
	for n.OpenQueries() > 0 && ctx.Err() == nil {
		time.Sleep(quietPoll)
	}
	return err
}
