package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/cli/internal/transfer"
	"github.com/troupe-db/troupe/remote/client"
)

const formatUsage = "csv, tsv or jsonl (default: by the file's name, else csv)"

func newImportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "import TABLE FILE",
		Short: "Load a CSV, TSV or JSON-lines file into a table",
		Long: "Match the file's columns to the table's by name, or create the table from the file. A name that ends in .gz is\n" +
			"unzipped, and - is standard input. If any row is bad, the table stays as it was.",
		Example: `  troupe import Customer customers.csv --key CustomerId
  troupe import Invoice invoices.tsv.gz --date-order dmy
  curl -s https://example.com/events | troupe import events - --format jsonl`,
		Args: cobra.ExactArgs(2),
	}
	var job transfer.Import
	flags := command.Flags()
	flags.StringVar(&job.Format, "format", "", formatUsage)
	flags.StringVar(&job.Delimiter, "delimiter", "", "the `CHARACTER` between fields (default: found from the file)")
	flags.StringVar(&job.Encoding, "encoding", "", "the file's `ENCODING`, such as windows-1252 (default UTF-8)")
	flags.StringVar(&job.Decimal, "decimal", "", "point or comma, where the file does not show which")
	flags.StringVar(&job.DateOrder, "date-order", "", "dmy or mdy, where the file does not show which")
	flags.StringSliceVar(&job.Columns, "columns", nil, "the columns of a file with no header, as `NAME,...`")
	flags.StringSliceVar(&job.Key, "key", nil, "the primary key of a table that is created, as `NAME,...`")
	flags.BoolVar(&job.Replace, "replace", false, "overwrite rows that have the same key")
	flags.BoolVar(&job.SkipBadRows, "skip-bad-rows", false, "report the rows that cannot be read, and import the rest")
	flags.BoolVar(&job.Piecemeal, "piecemeal", false, "commit as it goes: faster and lighter, but a failure leaves the rows before it")
	runTransfer(command, "imported", func(ctx context.Context, grid *client.Grid, table, path string) (int64, error) {
		job.Table, job.Path, job.Stdin = table, path, command.InOrStdin()
		job.Notes, job.Progress = command.ErrOrStderr(), bytesBars(command.ErrOrStderr())
		return job.Run(ctx, grid)
	})
	return command
}

func newExportCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "export TABLE FILE",
		Short: "Write one snapshot of a table to a CSV, TSV or JSON-lines file",
		Long:  "Write every stored column, in a form that troupe import reads back exactly. A name that ends in .gz is zipped, and - is standard output.",
		Example: `  troupe export Invoice invoices.csv.gz
  troupe export Customer customers.csv --spreadsheet`,
		Args: cobra.ExactArgs(2),
	}
	var job transfer.Export
	command.Flags().StringVar(&job.Format, "format", "", formatUsage)
	command.Flags().BoolVar(&job.Spreadsheet, "spreadsheet", false, "put an apostrophe before text that a spreadsheet would take for a formula")
	runTransfer(command, "exported", func(ctx context.Context, grid *client.Grid, table, path string) (int64, error) {
		bar := newRowsBar(command.ErrOrStderr(), "writing", -1)
		defer bar.Close()
		job.Table, job.Path, job.Stdout, job.Wrote = table, path, command.OutOrStdout(), func(rows int) { _ = bar.Add(rows) }
		return job.Run(ctx, grid)
	})
	return command
}

func runTransfer(command *cobra.Command, done string, run func(ctx context.Context, grid *client.Grid, table, path string) (int64, error)) {
	runOnGrid(command, func(ctx context.Context, grid *client.Grid, args []string) error {
		began := time.Now()
		rows, err := run(ctx, grid, args[0], args[1])
		if err == nil {
			fmt.Fprintf(command.ErrOrStderr(), "%s %s rows in %v\n", done, humanize.Comma(rows), time.Since(began).Round(time.Millisecond))
		}
		return err
	})
}
