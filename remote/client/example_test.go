package client_test

import (
	"context"
	"log/slog"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
)

// startGrid gives an example a client of a node of its own.
func startGrid(functions ...function.Function) (grid *client.Grid, stop func()) {
	ctx := context.Background()
	n := must(node.Start(ctx, node.Config{
		Listen: "127.0.0.1:0", MySQL: node.Off, InMemory: true, Partitions: 4, Logger: slog.New(slog.DiscardHandler), Functions: functions,
	}))
	grid = must(client.Connect(ctx, n.Address()))
	return grid, func() {
		check(grid.Close())
		check(n.Close())
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
