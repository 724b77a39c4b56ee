package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
	"github.com/troupe-db/troupe/cmd/bench/internal/process"
)

// duckDB is driven through its shell, on a compressed database in memory.
type duckDB struct {
	*site
	shell *process.Process
	// prepared holds the name of each query that has been prepared.
	prepared map[string]string
}

func startDuckDB(ctx context.Context, at *site) (system, error) {
	program, err := findProgram("duckdb", "/opt/duckdb/bin/duckdb")
	if err != nil {
		return nil, err
	}
	shell, err := at.processes.Start(ctx, at.dir, program, "-init", os.DevNull, "-batch", "-bail", "-list", "-noheader")
	if err != nil {
		return nil, err
	}
	d := &duckDB{site: at, shell: shell, prepared: map[string]string{}}
	_, err = d.send("SET autoinstall_known_extensions = false; ATTACH ':memory:' AS m (COMPRESS); USE m")
	return d, err
}

func (d *duckDB) close() {}

func (d *duckDB) send(statement string) (rows []string, err error) {
	const end = "<end of rows>"
	if err := d.shell.Send(statement + ";\n.print " + end); err != nil {
		return nil, err
	}
	return d.shell.ReceiveUntil(end)
}

var queryStart = regexp.MustCompile(`(?i)^\s*(SELECT|WITH)\b`)

func (d *duckDB) query(_ context.Context, sql string, args ...any) (rows []string, elapsed time.Duration, err error) {
	if queryStart.MatchString(sql) {
		if sql, err = d.execution(sql, args); err != nil {
			return nil, 0, err
		}
	}
	start := time.Now()
	rows, err = d.send(sql)
	return rows, time.Since(start), err
}

// execution is the statement that runs a query, which it prepares if this is the first time.
func (d *duckDB) execution(sql string, args []any) (string, error) {
	if d.prepared[sql] == "" {
		d.prepared[sql] = fmt.Sprint("query", len(d.prepared))
		if _, err := d.send("PREPARE " + d.prepared[sql] + " AS " + sql); err != nil {
			return "", err
		}
	}
	literals := make([]string, len(args))
	for i, arg := range args {
		literals[i] = fmt.Sprint(arg)
		if _, isText := arg.(string); isText {
			literals[i] = "'" + literals[i] + "'"
		}
	}
	if len(args) == 0 {
		return "EXECUTE " + d.prepared[sql], nil
	}
	return fmt.Sprintf("EXECUTE %s(%s)", d.prepared[sql], strings.Join(literals, ", ")), nil
}

func (d *duckDB) round(ctx context.Context, op operation, callers int, duration time.Duration) (measure.Sample, error) {
	if op.name != "load-store" {
		return measure.Sample{}, errNoOperation(op)
	}
	if err := d.writeStore(); err != nil {
		return measure.Sample{}, err
	}
	return measure.Round(ctx, callers, duration, func(context.Context, measure.Caller) error {
		_, err := d.send("COPY Customer FROM 'customers.csv' (HEADER false); COPY Invoice FROM 'invoices.csv' (HEADER false); CHECKPOINT")
		return err
	})
}

func (d *duckDB) writeStore() error {
	return errors.Join(
		d.writeRows("customers.csv", d.data.Size, func(w io.Writer, id int) {
			customer := d.data.Customer(id)
			fmt.Fprintf(w, "%d,%s,%s,%s\n", id, customer.FirstName, customer.LastName, customer.Country)
		}),
		d.writeRows("invoices.csv", d.data.Invoices(), func(w io.Writer, id int) {
			invoice := d.data.Invoice(id)
			fmt.Fprintf(w, "%d,%d,%s,%s,%s\n", id, d.data.Payer(id), invoice.Date.Format(time.DateOnly), invoice.Country, invoice.Total)
		}),
	)
}

// writeRows writes a file unless it is there already.
func (d *duckDB) writeRows(name string, count int, write func(w io.Writer, id int)) error {
	file, err := os.OpenFile(filepath.Join(d.dir, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	buffered := bufio.NewWriter(file)
	for id := range count {
		write(buffered, id)
	}
	return errors.Join(buffered.Flush(), file.Close())
}

func (d *duckDB) importFile(_ context.Context, table, path string) error {
	_, err := d.send(fmt.Sprintf("COPY %s FROM '%s' (HEADER); CHECKPOINT", table, strings.ReplaceAll(path, "'", "''")))
	return err
}
