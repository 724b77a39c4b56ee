package cli

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/follow"
)

func newFollowCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "follow POSTGRES-URL",
		Short: "Keep a live copy of a PostgreSQL database",
		Long: "Create the matching tables, copy one consistent snapshot, and then apply each transaction as it commits.\n" +
			"Run it again to resume. The password comes from PGPASSWORD or ~/.pgpass.",
		Example: `  troupe follow postgres://app@db.example.com/shop
  troupe follow postgres://app@db.example.com/shop --tables customer,sales.invoice
  troupe follow postgres://app@db.example.com/shop --remove`,
		Args: cobra.ExactArgs(1),
	}
	var config follow.Config
	command.Flags().StringSliceVar(&config.Tables, "tables", nil, "follow only these tables, as `NAME,...`")
	command.Flags().StringVar(&config.Slot, "slot", "", "the `NAME` of the replication slot and publication (default troupe_DATABASE)")
	remove := command.Flags().Bool("remove", false, "drop the slot and the publication, and keep the copied tables")
	runOnGrid(command, func(ctx context.Context, grid *client.Grid, args []string) error {
		report := &followReport{out: command.ErrOrStderr(), onTerminal: isTerminal(command.ErrOrStderr())}
		config.URL, config.Logger = args[0], slog.New(slog.NewTextHandler(report.out, nil))
		config.Copied, config.Applied = report.copied, report.applied
		if *remove {
			return follow.Remove(ctx, grid, config)
		}
		return follow.Run(ctx, grid, config)
	})
	return command
}

// followReport shows the copy's progress and then the lag: in place on a terminal, and else a line now and then.
type followReport struct {
	out        io.Writer
	onTerminal bool
	// bar is nil except during the copy.
	bar        *progressbar.ProgressBar
	rows       int64
	began      time.Time
	reportedAt time.Time
}

func (r *followReport) copied(rows, estimate int64) {
	if r.bar == nil || rows < r.rows {
		r.bar, r.began = newRowsBar(r.out, "copying", 1), time.Now()
	}
	r.rows = rows
	r.bar.ChangeMax64(max(estimate, rows+1))
	_ = r.bar.Set64(rows)
}

func (r *followReport) applied(position follow.Position) {
	if r.bar != nil {
		_ = r.bar.Finish()
		elapsed := time.Since(r.began)
		fmt.Fprintf(r.out, "copied %s rows in %v\n", humanize.Comma(r.rows), elapsed.Round(time.Millisecond))
		r.bar = nil
	}
	interval, form := 10*time.Second, "following at %s, %v and %s behind\n"
	if r.onTerminal {
		interval, form = 200*time.Millisecond, "\rfollowing at %s, %v and %s behind\x1b[K"
	}
	if time.Since(r.reportedAt) >= interval {
		lag := time.Duration(position.LagSeconds * float64(time.Second)).Round(time.Millisecond)
		fmt.Fprintf(r.out, form, position.LSN, lag, humanize.IBytes(uint64(position.LagBytes)))
		r.reportedAt = time.Now()
	}
}
