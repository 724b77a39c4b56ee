package main

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

// importRates times troupe import of the customers, and the same rows as INSERTs through the client.
func importRates(ctx context.Context, s *session, name string) error {
	t, path := s.system.(*troupeSystem), filepath.Join(s.dir, "customers.csv")
	if err := t.command(ctx, "export", "Customer", path); err != nil {
		return err
	}
	for _, way := range []struct {
		name string
		fill func() error
	}{
		{"csv", func() error { return t.command(ctx, "import", "Imported", path) }},
		{"sql", func() error { return t.insertCustomers(ctx) }},
	} {
		sample, err := measure.Median(func() (measure.Sample, error) { return s.timeFilling(ctx, way.fill) })
		if err == nil {
			err = s.record(name+"/"+way.name, "rows/s", sample.Rate()*float64(s.data.Size), 0)
		}
		if err != nil {
			return err
		}
	}
	return s.execute(ctx, "DROP TABLE Imported")
}

func (s *session) timeFilling(ctx context.Context, fill func() error) (measure.Sample, error) {
	if err := s.execute(ctx, "DROP TABLE IF EXISTS Imported", strings.Replace(customerTable, "Customer", "Imported", 1)); err != nil {
		return measure.Sample{}, err
	}
	begun := time.Now()
	if err := fill(); err != nil {
		return measure.Sample{}, err
	}
	sample := measure.Sample{Calls: 1, Elapsed: time.Since(begun)}
	same, _, err := s.query(ctx, "SELECT COUNT(*) FROM (SELECT * FROM Imported INTERSECT SELECT * FROM Customer) same")
	if err != nil {
		return sample, err
	}
	return sample, sameRows(same, []string{fmt.Sprint(s.data.Size)})
}

func (t *troupeSystem) command(ctx context.Context, args ...string) error {
	if output, err := exec.CommandContext(ctx, t.program, append(args, "--addr", t.address)...).CombinedOutput(); err != nil {
		return fmt.Errorf("troupe %s: %w: %s", args[0], err, output)
	}
	return nil
}

func (t *troupeSystem) insertCustomers(ctx context.Context) error {
	const rowsAStatement = 500
	for first := 0; first < t.data.Size; first += rowsAStatement {
		var args []any
		for id := first; id < min(first+rowsAStatement, t.data.Size); id++ {
			c := t.data.Customer(id)
			args = append(args, id, c.FirstName, c.LastName, c.Country)
		}
		if _, err := t.grid.Exec(ctx, "INSERT INTO Imported VALUES (?, ?, ?, ?)"+strings.Repeat(", (?, ?, ?, ?)", len(args)/4-1), args...); err != nil {
			return err
		}
	}
	return nil
}
