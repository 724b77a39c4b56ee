package cli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/remote/client"
)

func newSQLCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL statements",
		Long: "Run the statements of -e, -f or standard input in one session, and stop at the first error.\n" +
			"Only result sets go to standard output.",
		Example: `  troupe sql -e "SELECT name FROM Customer WHERE id = 7"
  troupe sql -f world.sql --addr 127.0.0.1:7410
  troupe sql --format csv < report.sql > report.csv
  troupe sql --oql -e "SELECT d.name FROM /users u, u.dependents d"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("unexpected argument %q: give statements with -e, or a file with -f", args[0])
			}
			return nil
		},
	}
	addresses := addressesFlag(command)
	command.Flags().StringArrayP("execute", "e", nil, "run the statements in `TEXT`; may be repeated")
	command.Flags().StringP("file", "f", "", "run the statements in `FILE`")
	command.MarkFlagsMutuallyExclusive("execute", "file")
	formatName := command.Flags().String("format", "table", "table, csv or json")
	oql := command.Flags().Bool("oql", false, "read the statements as OQL, Geode's Object Query Language")
	command.RunE = func(command *cobra.Command, _ []string) error {
		format, err := render.Named(*formatName)
		if err != nil {
			return err
		}
		name, input, err := openScript(command)
		if err != nil {
			return err
		}
		defer input.Close()
		runner := &scriptRunner{format: format, out: bufio.NewWriter(command.OutOrStdout()), notes: io.Discard, oql: *oql, traces: command.ErrOrStderr()}
		if name == "" && !command.Flags().Changed("execute") && isTerminal(command.InOrStdin()) {
			runner.notes = command.ErrOrStderr()
		}
		return runner.run(command.Context(), strings.Join(*addresses, ","), newScript(name, input))
	}
	return command
}

// openScript opens what the flags ask to run. The name is that of a file.
func openScript(command *cobra.Command) (name string, input io.ReadCloser, err error) {
	texts, _ := command.Flags().GetStringArray("execute")
	name, _ = command.Flags().GetString("file")
	switch {
	case command.Flags().Changed("execute"):
		return "", io.NopCloser(strings.NewReader(strings.Join(texts, "\n;"))), nil
	case command.Flags().Changed("file") && name != "-":
		input, err = os.Open(name)
		return name, input, err
	}
	// A read of standard input cannot be interrupted, but one of a pipe can.
	reader, writer := io.Pipe()
	context.AfterFunc(command.Context(), func() { writer.CloseWithError(command.Context().Err()) })
	go func() {
		_, err := io.Copy(writer, command.InOrStdin())
		writer.CloseWithError(err)
	}()
	return "", reader, nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && isatty.IsTerminal(file.Fd())
}

type scriptRunner struct {
	format render.Format
	out    *bufio.Writer
	// notes takes what only someone at a keyboard wants to know.
	notes io.Writer
	oql   bool
	// traces takes what queries with <trace> report.
	traces io.Writer
}

func (r *scriptRunner) run(ctx context.Context, address string, script *script) error {
	grid, err := client.Connect(ctx, address)
	if err != nil {
		return err
	}
	defer grid.Close()
	session, err := grid.Session(ctx)
	if err != nil {
		return err
	}
	defer session.Close()
	fmt.Fprintln(r.notes, "Connected. End each statement with a semicolon, and press Ctrl-D to leave.")
	for {
		statement, err := script.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := r.execute(ctx, session, statement); err != nil {
			return script.locate(err)
		}
	}
}

func (r *scriptRunner) execute(ctx context.Context, session *client.Session, statement string) error {
	query := session.Query
	if r.oql {
		query = session.OQL
	}
	rows, err := query(ctx, statement)
	if err != nil {
		return err
	}
	defer rows.Close()
	more := rows.Next()
	var columns []string
	for _, column := range rows.Columns() {
		columns = append(columns, column.Name)
	}
	if rows.Err() != nil {
		return rows.Err()
	}
	if len(columns) == 0 {
		fmt.Fprintln(r.notes, "Done. Rows changed:", rows.RowsAffected())
		return nil
	}
	writer := r.format(r.out, columns)
	for ; more && r.canWrite(); more = rows.Next() {
		writer.Row(rows.Row())
	}
	writer.End(rows.Err() == nil)
	err = cmp.Or(r.out.Flush(), rows.Err())
	if trace := rows.Trace(); trace != nil {
		fmt.Fprintln(r.traces, "Trace:", trace)
	}
	return err
}

// canWrite reports whether the output has not failed so far.
func (r *scriptRunner) canWrite() bool {
	_, err := r.out.Write(nil)
	return err == nil
}
