package troupetest

import (
	"context"
	"log/slog"
	"os"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
)

// partitions is enough to make queries distributed, and few enough to start at once.
const partitions = 4

// T is the part of a test that New uses. *testing.T, *testing.B and GinkgoT() all have it.
type T interface {
	Helper()
	Cleanup(func())
	Fatalf(format string, args ...any)
}

// New starts an empty in-memory node on a free loopback port, and returns a client of it.
// The node has the given functions. Both are closed when the test ends.
func New(t T, functions ...function.Function) *client.Grid {
	t.Helper()
	ctx := context.Background()
	logger := slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn}))
	n, err := node.Start(ctx, node.Config{Listen: "127.0.0.1:0", MySQL: node.Off, HTTP: node.Off, InMemory: true, Partitions: partitions, Logger: logger, Functions: functions})
	if err != nil {
		t.Fatalf("troupetest: starting a node: %v", err)
	}
	t.Cleanup(func() { _ = n.Close() })
	grid, err := client.Connect(ctx, n.Address())
	if err != nil {
		t.Fatalf("troupetest: connecting: %v", err)
	}
	t.Cleanup(func() { _ = grid.Close() })
	return grid
}
