// Package node runs a Troupe node inside a Go program.
//
//	n, err := node.Start(ctx, node.Config{Listen: "127.0.0.1:7400", InMemory: true})
//	defer n.Stop(ctx)
//
// Nodes share no state, so one process may run several.
package node
