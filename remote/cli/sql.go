package cli

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/mattn/go-isatty"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/cli/internal/render"
	"github.com/troupe-db/troupe/remote/client"
)

// outputBytes is how much of a result is written at a time.
const outputBytes = 64 << 10

func newSQLCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "sql",
		Short: "Run SQL statements",
		Long: "Run the statements of -e, -f or standard input in one session, and stop at the first error.\n" +
			"Only result sets go to standard output. On a terminal this is a shell; \\? there lists its commands.",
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
	command.Flags().StringArrayP("execute", "e", nil, "run the statements in `TEXT`; may be repeated")
	command.Flags().StringP("file", "f", "", "run the statements in `FILE`")
	command.MarkFlagsMutuallyExclusive("execute", "file")
	format, _ := render.Named("table")
	command.Flags().Func("format", "`FORMAT` of results: table (the default), csv or json", func(name string) (err error) {
		format, err = render.Named(name)
		return err
	})
	oql := command.Flags().Bool("oql", false, "read the statements as OQL, Geode's Object Query Language")
	runOnGrid(command, func(ctx context.Context, grid *client.Grid, _ []string) error {
		out := bufio.NewWriterSize(command.OutOrStdout(), outputBytes)
		runner := &scriptRunner{grid: grid, format: format, out: out, notes: io.Discard, oql: *oql, remarks: command.ErrOrStderr()}
		if !command.Flags().Changed("file") && !command.Flags().Changed("execute") && isTerminal(command.InOrStdin()) && isTerminal(command.OutOrStdout()) {
			return runShell(ctx, runner)
		}
		name, input, err := openScript(command)
		if err != nil {
			return err
		}
		defer input.Close()
		return runner.run(ctx, newScript(name, input))
	})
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
