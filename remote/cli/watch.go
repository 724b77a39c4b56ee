package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

type watchFlags struct {
	where, resume    string
	snapshot, tokens bool
}

func newWatchCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "watch TABLE",
		Short: "Print a table's changes as they commit, as lines of JSON",
		Long: `Print each insert, update, delete, expiry and eviction in a table or a cache as a line of JSON,
until interrupted. Every change after the word "watching" on standard error is printed, once.`,
		Example: `  troupe watch Invoice --where "total > 10" --snapshot`,
		Args:    cobra.ExactArgs(1),
	}
	var flags watchFlags
	command.Flags().StringVar(&flags.where, "where", "", "print only changes whose old or new row passes this SQL `CONDITION`")
	command.Flags().BoolVar(&flags.snapshot, "snapshot", false, "begin with the rows that exist")
	command.Flags().BoolVar(&flags.tokens, "tokens", false, "give each line a token for --resume")
	command.Flags().StringVar(&flags.resume, "resume", "", "go on after the line that had this `TOKEN`")
	runOnGrid(command, func(ctx context.Context, grid *client.Grid, args []string) error {
		err := flags.watch(command, grid, args[0])
		if ctx.Err() != nil && errors.Is(err, schema.CodeCanceled) {
			return nil
		}
		return err
	})
	return command
}

func (f *watchFlags) watch(command *cobra.Command, grid *client.Grid, name string) error {
	table, err := grid.OpenTable(command.Context(), name)
	if err != nil {
		return err
	}
	options := []client.WatchOption{client.Where(f.where), client.Resume(f.resume)}
	if f.snapshot {
		options = append(options, client.Snapshot())
	}
	watch, err := table.Watch(command.Context(), options...)
	if err != nil {
		return err
	}
	defer watch.Close()
	command.PrintErrln("watching", table.Definition().QualifiedName())
	for event, err := range watch.Events() {
		if err != nil {
			return err
		}
		token := ""
		if f.tokens {
			token = watch.Token()
		}
		if err := printEvent(command.OutOrStdout(), event, token); err != nil {
			return err
		}
	}
	return nil
}

func printEvent(out io.Writer, event client.Event[[]schema.Member, []schema.Member], token string) error {
	line := schema.StringValue(string(event.Kind)).AppendJSON([]byte(`{"event":`))
	line = appendRow(appendRow(appendRow(line, "key", event.Key), "old", event.Old), "new", event.New)
	if event.New != nil && !event.Matches {
		line = append(line, `,"matches":false`...)
	}
	if token != "" {
		line = schema.StringValue(token).AppendJSON(append(line, `,"token":`...))
	}
	_, err := out.Write(append(line, "}\n"...))
	return err
}

// appendRow adds a row to a JSON object, unless there is none. It keeps the order of the columns.
func appendRow(line []byte, name string, columns []schema.Member) []byte {
	if columns == nil {
		return line
	}
	line = append(line, `,"`+name+`":{`...)
	for i, column := range columns {
		if i > 0 {
			line = append(line, ',')
		}
		line = column.Value.AppendJSON(append(schema.StringValue(column.Name).AppendJSON(line), ':'))
	}
	return append(line, '}')
}
