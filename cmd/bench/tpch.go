package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

const tpchQueries = 22

// importer is a database that can fill a table from a CSV file with a header.
type importer interface {
	importFile(ctx context.Context, table, path string) error
}

// tpchPlacement is how Troupe spreads the tables that it does not spread by their whole keys.
var tpchPlacement = map[string]string{
	"lineitem": "affinity_key=l_orderkey", "partsupp": "affinity_key=ps_partkey",
	"nation": "template=replicated", "region": "template=replicated",
}

var (
	tableDefinition = regexp.MustCompile(`CREATE TABLE (\w+)[^;]*`)
	primaryKey      = regexp.MustCompile(`,\s*PRIMARY KEY \([^)]*\)`)
)

// tpchTimes records each query's time and their sum.
func tpchTimes(ctx context.Context, s *session, name string) error {
	if err := s.loadTPCH(ctx); err != nil {
		return err
	}
	s.report.note("Figures for tpch are not comparable to published TPC-H results.")
	var total float64
	for number := 1; number <= tpchQueries; number++ {
		query := fmt.Sprintf("q%02d", number)
		sample, err := s.timeTPCH(ctx, query)
		if err != nil {
			return fmt.Errorf("%s: %w", query, err)
		}
		if err := s.record(name+"/"+query, "ms", sample.Millis(), 0); err != nil {
			return err
		}
		total += sample.Millis()
	}
	return s.record(name, "ms", total, 0)
}

// timeTPCH holds every answer against the first that any product gave. Its own first run is the warm-up.
func (s *session) timeTPCH(ctx context.Context, query string) (measure.Sample, error) {
	text, err := os.ReadFile(filepath.Join(s.tpch, "queries", query+".sql"))
	if err != nil {
		return measure.Sample{}, err
	}
	ask := func() (measure.Sample, error) {
		rows, elapsed, err := s.query(ctx, strings.TrimRight(string(text), "; \r\n"))
		if err != nil {
			return measure.Sample{}, err
		}
		if _, known := s.tpchAnswers[query]; !known {
			s.tpchAnswers[query] = rows
		}
		return measure.Sample{Calls: 1, Elapsed: elapsed}, sameRows(rows, s.tpchAnswers[query])
	}
	if sample, err := ask(); err != nil {
		return sample, err
	}
	return measure.Median(ask)
}

func (s *session) loadTPCH(ctx context.Context) error {
	definitions, err := os.ReadFile(filepath.Join(s.tpch, "schema.sql"))
	if err != nil {
		return missingError{fmt.Sprintf("tpch needs its schema and queries, in the folder that --tpch names: %v", err)}
	}
	dir, err := s.generateTPCH(ctx)
	if err != nil {
		return err
	}
	for _, match := range tableDefinition.FindAllStringSubmatch(string(definitions), -1) {
		definition, table := match[0], match[1]
		if s.product.family == duckdb {
			definition = primaryKey.ReplaceAllString(definition, "")
		} else if placement := tpchPlacement[table]; placement != "" {
			definition += ` WITH "` + placement + `"`
		}
		if err := s.execute(ctx, definition); err != nil {
			return err
		}
		if err := s.system.(importer).importFile(ctx, table, filepath.Join(dir, table+".csv")); err != nil {
			return fmt.Errorf("loading %s: %w", table, err)
		}
	}
	return nil
}

// generateTPCH returns the folder of CSV files. The generator skips those that are there already.
func (b *bench) generateTPCH(ctx context.Context) (dir string, err error) {
	program, err := findProgram("tpchgen-cli")
	if err != nil {
		return "", missingError{"tpch needs tpchgen-cli, which pip installs"}
	}
	dir = filepath.Join(b.scratch, "tpch")
	output, err := exec.CommandContext(ctx, program, "csv", "--scale-factor", fmt.Sprint(b.scale), "--output-dir", dir).CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("tpchgen-cli: %w: %s", err, output)
	}
	return dir, nil
}
