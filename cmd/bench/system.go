package main

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/cmd/bench/internal/process"
)

// family is a set of the kinds of product.
type family uint8

const (
	troupe family = 1 << iota
	ignite
	igniteH2
	redis
	duckdb

	grids = troupe | ignite
	// sqlGrids has both of Ignite's SQL engines, since neither is always the faster.
	sqlGrids = grids | igniteH2
)

// product is Troupe or a peer.
type product struct {
	name   string
	family family
	// start launches the product in an empty folder, adding its processes to the site.
	start func(ctx context.Context, at *site) (system, error)
}

func products() []product {
	return []product{
		{"troupe", troupe, startTroupe},
		{"ignite", ignite, igniteBuild{}.start},
		{"ignite-h2", igniteH2, igniteBuild{profile: "h2"}.start},
		{"redis", redis, startRedis},
		{"duckdb", duckdb, startDuckDB},
	}
}

// layout is the servers that a product runs, and so the guarantees that it gives.
type layout struct {
	nodes, backups int
	durable        bool
}

// site is where one product runs.
type site struct {
	*bench
	layout
	dir string
	// processes starts with the servers.
	processes process.Group
	// startup is how long the servers took to be ready.
	startup time.Duration
}

// operation names what a system's callers do. Each driver knows how, and how to check the answer.
type operation struct {
	name string
	sql  string
}

// system is a running product.
type system interface {
	// round keeps some callers at an operation. With no duration, each calls once.
	round(ctx context.Context, op operation, callers int, duration time.Duration) (measure.Sample, error)
	close()
}

// database is a system that speaks SQL.
type database interface {
	// query takes strings and non-negative int64s, and gives each row as its fields joined by "|".
	query(ctx context.Context, sql string, args ...any) (rows []string, elapsed time.Duration, err error)
}

// missingError says that something is not installed. The benchmark reports that, and goes on without it.
type missingError struct{ reason string }

func (e missingError) Error() string { return e.reason }

// findProgram returns the first of some programs that exists.
func findProgram(names ...string) (string, error) {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", missingError{names[0] + " is not on the path"}
}

func errNoOperation(op operation) error { return fmt.Errorf("the driver has no operation %q", op.name) }

// check is the outcome of a call: its own error, or one for a wrong answer.
func check(right bool, err error) error {
	if err == nil && !right {
		return errors.New("wrong answer")
	}
	return err
}
