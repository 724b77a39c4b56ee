package main

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/process"
	"github.com/troupe-db/troupe/remote/client"
)

// troupeSystem drives "troupe start" processes through the public client.
type troupeSystem struct {
	grid             *client.Grid
	program, address string
	// pools has database/sql with each driver, by the name of the operation that uses it.
	pools map[string]*sql.DB
	data  data.Set

	values   *client.Cache[int64, []byte]
	profiles *client.Cache[int64, data.Profile]
	accounts *client.Cache[int64, int64]
	inserted atomic.Int64
}

func (b *bench) findTroupe() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	names := []string{filepath.Join(filepath.Dir(self), "troupe"), "bin/troupe", "troupe"}
	if b.troupe != "" {
		names = []string{b.troupe}
	}
	program, err := findProgram(names...)
	if err != nil {
		return "", fmt.Errorf("there is no program %s; run make build, or name it with --troupe", names[0])
	}
	return filepath.Abs(program)
}

func startTroupe(ctx context.Context, at *site) (system, error) {
	program, err := at.findTroupe()
	if err != nil {
		return nil, err
	}
	ports, err := process.FreePorts(1)
	if err != nil {
		return nil, err
	}
	begun, first, mysqlAddress := time.Now(), "", "127.0.0.1:"+ports[0]
	for i := range at.nodes {
		address, err := at.startNode(ctx, program, i, first, mysqlAddress)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, address)
	}
	if at.nodes > 1 {
		if err := awaitBalance(ctx, program, first); err != nil {
			return nil, err
		}
	}
	grid, err := client.Connect(ctx, first)
	if err != nil {
		return nil, err
	}
	at.startup = time.Since(begun)
	mysql, err := openMySQL(mysqlAddress)
	pools := map[string]*sql.DB{"mysql": mysql, "database-sql": openPool(grid)}
	return &troupeSystem{grid: grid, program: program, address: first, pools: pools, data: at.data}, err
}

func (at *site) startNode(ctx context.Context, program string, number int, join, mysql string) (address string, err error) {
	args := []string{"start", "--listen", "127.0.0.1:0", "--backups", strconv.Itoa(at.backups)}
	if at.durable {
		args = append(args, "--data", strconv.Itoa(number))
	} else {
		args = append(args, "--in-memory")
	}
	if join != "" {
		args = append(args, "--join", join)
	} else {
		args = append(args, "--mysql", mysql)
	}
	node, err := at.processes.Start(ctx, at.dir, program, args...)
	if err != nil {
		return "", err
	}
	ready, err := node.Receive()
	return strings.TrimPrefix(ready, "ready on "), err
}

// awaitBalance waits until the nodes that joined hold their share of the partitions.
func awaitBalance(ctx context.Context, program, address string) error {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		var status struct {
			Healthy bool
			Nodes   []struct{ Primaries int }
		}
		// The command fails while the cluster is not healthy, and then so does the test below.
		output, _ := exec.CommandContext(ctx, program, "status", "--addr", address, "--format", "json").Output()
		if json.Unmarshal(output, &status) == nil && status.Healthy &&
			!slices.Contains(status.Nodes, struct{ Primaries int }{0}) {
			return nil
		}
	}
	return fmt.Errorf("the cluster did not become healthy: %w", ctx.Err())
}

func (t *troupeSystem) close() {
	for _, pool := range t.pools {
		_ = pool.Close()
	}
	t.grid.Close()
}

func (t *troupeSystem) query(ctx context.Context, sql string, args ...any) ([]string, time.Duration, error) {
	return timed(func() (*client.Rows, error) { return t.grid.Query(ctx, sql, args...) })
}

func timed(query func() (*client.Rows, error)) (lines []string, elapsed time.Duration, err error) {
	start := time.Now()
	rows, err := query()
	if err != nil {
		return nil, 0, err
	}
	for rows.Next() {
		var fields []string
		for _, value := range rows.Row() {
			fields = append(fields, value.String())
		}
		lines = append(lines, strings.Join(fields, "|"))
	}
	return lines, time.Since(start), rows.Close()
}

func (t *troupeSystem) importFile(ctx context.Context, table, path string) error {
	return t.command(ctx, "import", table, path, "--piecemeal")
}
