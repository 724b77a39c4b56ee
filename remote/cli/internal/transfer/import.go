package transfer

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// Import describes the loading of one file into one table. What is left empty is found from the file.
type Import struct {
	Table, Path string
	Stdin       io.Reader

	Format, Delimiter, Encoding, Decimal, DateOrder string
	// Columns names the file's columns, if it has no header.
	Columns []string
	// Key is the primary key of a table that has to be created.
	Key       []string
	MustExist bool
	// Replace overwrites rows with the same key. SkipBadRows reports them and goes on. Piecemeal gives up all-or-nothing.
	Replace, SkipBadRows, Piecemeal bool

	// Notes takes what the user should know: a created table, and skipped lines.
	Notes io.Writer
	// Progress returns where the bytes of one pass over a file of that size are counted.
	Progress func(doing string, size int64) io.WriteCloser
}

// importer is one run of an Import.
type importer struct {
	*Import
	grid  *client.Grid
	table *client.RawTable
	input *input
	// layout is unused for JSON.
	layout layout
	names  []string
	fields []*field
}

// Run imports the file, and returns how many rows it wrote.
func (job *Import) Run(ctx context.Context, grid *client.Grid) (rows int64, err error) {
	im := &importer{Import: job, grid: grid}
	im.table, err = grid.OpenTable(ctx, job.Table)
	creates := errors.Is(err, client.ErrUnknownTable) && !job.MustExist
	if err != nil && !creates {
		return 0, err
	}
	if im.input, err = openInput(job); err != nil {
		return 0, err
	}
	defer im.input.Close()
	if err := im.survey(ctx); err != nil {
		return 0, fmt.Errorf("%s: %w", job.Path, err)
	}
	if creates {
		if err := im.createTable(ctx); err != nil {
			return 0, err
		}
	}
	if rows, err = im.load(ctx); err == nil {
		return rows, nil
	}
	if creates && !job.Piecemeal && !errors.Is(err, client.ErrOutcomeUnknown) {
		_, dropErr := grid.Exec(context.WithoutCancel(ctx), "DROP TABLE "+im.tableSQL())
		err = errors.Join(err, dropErr)
	}
	return 0, fmt.Errorf("%s: %w", job.Path, err)
}

func (im *importer) isJSON() bool { return im.input.format == "jsonl" }

// column finds the column that a header means: by its name in any case, or else ignoring spaces and punctuation too.
func (im *importer) column(name string) *schema.Column {
	def := im.table.Definition()
	if exact := def.ColumnNamed(strings.TrimSpace(name)); exact != nil {
		return exact
	}
	if at := slices.IndexFunc(def.Columns, func(c schema.Column) bool { return bareName(c.Name) == bareName(name) }); at >= 0 {
		return &def.Columns[at]
	}
	return nil
}

// each makes one pass over the file's rows, some at a time.
func (im *importer) each(ctx context.Context, doing string, visit func([]record) error) error {
	progress := im.Progress(doing, im.input.size)
	defer progress.Close()
	text, err := im.input.text(progress)
	if err != nil {
		return err
	}
	var source reader = &csvReader{chunker{source: text}, im.layout}
	if im.isJSON() {
		source = &jsonReader{chunker{source: text}, &im.names, map[string]int{}}
	}
	for ctx.Err() == nil {
		rows, err := source.read()
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if failure := visit(rows); failure != nil || err != nil {
			return failure
		}
	}
	return context.Cause(ctx)
}

func (im *importer) tableSQL() string {
	if im.table != nil {
		return client.QuoteName(im.table.Definition().Schema) + "." + client.QuoteName(im.table.Definition().Name)
	}
	return strings.Join(quoteNames(strings.SplitN(im.Table, ".", 2)), ".")
}

func quoteNames(names []string) []string {
	quoted := make([]string, len(names))
	for i, name := range names {
		quoted[i] = client.QuoteName(name)
	}
	return quoted
}

func (im *importer) createTable(ctx context.Context) (err error) {
	if len(im.fields) == 0 {
		return fmt.Errorf("%s has no column from which to make table %s", im.Path, im.Table)
	}
	var parts []string
	for _, f := range im.fields {
		parts = append(parts, client.QuoteName(f.name)+" "+f.inferType(im.isJSON()).String())
	}
	if len(im.Key) > 0 {
		parts = append(parts, "PRIMARY KEY ("+strings.Join(quoteNames(im.Key), ", ")+")")
	}
	statement := fmt.Sprintf("CREATE TABLE %s (\n  %s\n)", im.tableSQL(), strings.Join(parts, ",\n  "))
	fmt.Fprintln(im.Notes, statement)
	if _, err := im.grid.Exec(ctx, statement); err != nil {
		return err
	}
	im.table, err = im.grid.OpenTable(ctx, im.Table)
	for i := 0; err == nil && i < len(im.fields); i++ {
		err = im.aim(im.fields[i])
	}
	return err
}
