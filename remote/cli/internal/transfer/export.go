package transfer

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// Export describes the writing of one snapshot of a table to a file.
type Export struct {
	Table, Path, Format string
	Stdout              io.Writer
	// Spreadsheet keeps text that looks like a formula as text, and marks the file as UTF-8.
	Spreadsheet bool
	// Wrote is told of each batch of rows.
	Wrote func(rows int)
}

// Run exports the table, and returns how many rows it wrote. A file is replaced only by a whole export.
func (job *Export) Run(ctx context.Context, grid *client.Grid) (int64, error) {
	table, err := grid.OpenTable(ctx, job.Table)
	if err != nil {
		return 0, err
	}
	if job.Path == Standard {
		return job.write(ctx, table, job.Stdout)
	}
	if info, err := os.Stat(job.Path); err == nil && !info.Mode().IsRegular() {
		return 0, errors.New(job.Path + " is not a plain file; use - for standard output")
	}
	file, err := os.CreateTemp(filepath.Dir(job.Path), ".troupe-export")
	if err != nil {
		return 0, err
	}
	defer os.Remove(file.Name())
	count, err := job.write(ctx, table, file)
	if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
		return 0, err
	}
	return count, os.Rename(file.Name(), job.Path)
}

func (job *Export) write(ctx context.Context, table *client.RawTable, to io.Writer) (count int64, err error) {
	name, zipped, err := formatOf(job.Path, job.Format)
	if err != nil {
		return 0, err
	}
	if zipped {
		compressor, _ := gzip.NewWriterLevel(to, gzip.BestSpeed) // the level is valid
		defer func() { err = errors.Join(err, compressor.Close()) }()
		to = compressor
	}
	out := bufio.NewWriterSize(to, chunkBytes)
	format := render.Delimited(map[string]byte{"csv": ',', "tsv": '\t'}[name])
	switch {
	case name == "jsonl" && job.Spreadsheet:
		return 0, errors.New("--spreadsheet is for CSV and TSV")
	case name == "jsonl":
		format, _ = render.Named("json")
	case job.Spreadsheet:
		out.WriteString("\ufeff")
	}
	count, err = job.writeRows(ctx, table, format, out)
	return count, errors.Join(err, out.Flush())
}

func (job *Export) writeRows(ctx context.Context, table *client.RawTable, format render.Format, out *bufio.Writer) (count int64, err error) {
	var names []string
	var positions []int
	for position, column := range table.Definition().Columns {
		if !column.Hidden || !column.Generated {
			names, positions = append(names, job.shield(schema.StringValue(column.Name)).Text()), append(positions, position)
		}
	}
	rows, err := table.Scan(ctx)
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	writer, values := format(out, names), make(schema.Row, len(positions))
	for batch := rows.NextBatch(); batch != nil; batch = rows.NextBatch() {
		for i := range batch.Len {
			for j, position := range positions {
				values[j] = job.shield(batch.Columns[position].Value(i))
				if values[j].Kind() == schema.JSON {
					values[j] = schema.Document(labelled(values[j]))
				}
			}
			writer.Row(values)
		}
		if _, err := out.Write(nil); err != nil {
			return 0, err
		}
		count += int64(batch.Len)
		job.Wrote(batch.Len)
	}
	return count, rows.Err()
}

// shield puts an apostrophe before text that a spreadsheet would run.
func (job *Export) shield(value schema.Value) schema.Value {
	if job.Spreadsheet && value.Kind() == schema.Varchar && strings.IndexAny(strings.TrimLeft(value.Text(), " "), "=+-@\t\r\n") == 0 {
		return schema.StringValue("'" + value.Text())
	}
	return value
}
