package transfer

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// row is a record as values for a table, or why it is bad.
type row struct {
	line    int
	columns []schema.ColumnID
	values  []schema.Value
	err     error
}

func (im *importer) load(ctx context.Context) (count int64, err error) {
	if im.Piecemeal {
		return im.loadInto(ctx, im.table, im.grid)
	}
	if count, err = im.loadWhole(ctx); errors.Is(err, client.ErrOutOfMemory) {
		err = fmt.Errorf("%w; --piecemeal needs less memory than one transaction", err)
	}
	return count, err
}

func (im *importer) loadWhole(ctx context.Context) (count int64, err error) {
	tx, err := im.grid.Begin(ctx, client.Bulk())
	if err != nil {
		return 0, err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // it does nothing after the commit
	if count, err = im.loadInto(ctx, im.table.In(tx), tx); err != nil {
		return 0, err
	}
	return count, im.locate(ctx, tx.Commit(ctx))
}

// loadInto converts chunks side by side, and writes them in the file's order.
func (im *importer) loadInto(ctx context.Context, table *client.RawTable, statements execer) (count int64, err error) {
	out := im.newSink(ctx, table, statements)
	group, running := errgroup.WithContext(ctx)
	converted := make(chan chan []row, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(converted)
		return im.each(running, "loading", func(records []record) error {
			result := make(chan []row, 1)
			go func() { result <- im.convert(records) }()
			select {
			case converted <- result:
			case <-running.Done():
			}
			return nil
		})
	})
	group.Go(func() error {
		for result := range converted {
			for _, r := range <-result {
				if r.err != nil && im.SkipBadRows {
					fmt.Fprintln(im.Notes, "skipped", r.err)
					continue
				}
				if r.err != nil {
					return r.err
				}
				if err := out.add(r); err != nil {
					return err
				}
				count++
			}
		}
		return nil
	})
	if err = group.Wait(); err == nil {
		err = out.close()
	}
	return count, im.locate(ctx, err)
}

func (im *importer) convert(records []record) []row {
	rows, width := make([]row, len(records)), len(im.fields)+1 // with room for a hidden key
	columns, values := make([]schema.ColumnID, len(records)*width), make([]schema.Value, len(records)*width)
	for i, source := range records {
		rows[i] = row{line: source.line, columns: columns[i*width:][:0:width], values: values[i*width:][:0:width]}
		rows[i].err = im.fill(&rows[i], source)
	}
	return rows
}

func (im *importer) fill(r *row, source record) error {
	switch {
	case source.fault != nil:
		return fmt.Errorf("line %d: %w", r.line, source.fault)
	case !im.isJSON() && (len(source.cells) < len(im.fields) || source.width() > len(im.fields)):
		return fmt.Errorf("line %d: it has %d fields, where there are %d columns", r.line, len(source.cells), len(im.fields))
	}
	for i, c := range source.cells[:min(len(source.cells), len(im.fields))] {
		if c.absent {
			continue
		}
		value, err := im.fields[i].read(c.Value, im.isJSON())
		if err != nil {
			return fmt.Errorf("line %d, column %s: %w", r.line, im.fields[i].name, err)
		}
		if target := im.fields[i].target; !value.IsNull() || !target.Generated {
			r.columns, r.values = append(r.columns, target.ID), append(r.values, value)
		}
	}
	if len(r.columns) < len(im.table.Definition().Columns) {
		return im.checkOmitted(r)
	}
	return nil
}

// checkOmitted refuses a row that leaves out a column which the table cannot fill in.
func (im *importer) checkOmitted(r *row) error {
	columns := im.table.Definition().Columns
	for i := range columns {
		if column := &columns[i]; column.NotNull && !column.Generated && column.Default == "" && !slices.Contains(r.columns, column.ID) {
			return fmt.Errorf("line %d, column %s: it needs a value", r.line, column.Name)
		}
	}
	return nil
}

// locate adds the line to a duplicate that a node has found. Nodes see batches, and name only the key.
func (im *importer) locate(ctx context.Context, failure error) error {
	duplicate, ok := errors.AsType[*schema.Error](failure)
	if !ok || duplicate.Code != client.ErrDuplicateKey {
		return failure
	}
	columns := uniqueColumns(im.table.Definition(), duplicate.Index)
	// An error shortens long values, so several keys may be spelt alike. One that comes twice is sure to be a duplicate.
	seen, line, repeated := map[string]bool{}, 0, false
	_ = im.each(ctx, "finding the line", func(records []record) error {
		for _, r := range im.convert(records) {
			if key := r.pick(columns); !repeated && r.err == nil && key.String() == duplicate.Key {
				whole := string(schema.AppendValues(nil, key))
				line, repeated, seen[whole] = r.line, seen[whole], true
			}
		}
		return nil
	})
	if !repeated && len(seen) != 1 {
		return failure
	}
	return fmt.Errorf("line %d: %w", line, failure)
}

// uniqueColumns lists the columns of an index, or of the primary key if there is none of that name.
func uniqueColumns(def *schema.Table, indexName string) (columns []schema.ColumnID) {
	at := slices.IndexFunc(def.Indexes, func(index schema.Index) bool { return index.Name == indexName })
	if at < 0 {
		return def.Key
	}
	for _, part := range def.Indexes[at].Columns {
		columns = append(columns, part.Column)
	}
	return columns
}

func (r *row) pick(columns []schema.ColumnID) (picked schema.Row) {
	for _, id := range columns {
		if at := slices.Index(r.columns, id); at >= 0 {
			picked = append(picked, r.values[at])
		}
	}
	return picked
}
