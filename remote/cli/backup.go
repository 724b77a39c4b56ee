package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"github.com/troupe-db/troupe/remote/client"
)

// backupName is the one file of a backup. It appears only when it is whole.
const backupName = "troupe-backup.zst"

func newBackupCommand() *cobra.Command {
	return withBackupFolder(&cobra.Command{
		Use:     "backup DIR",
		Short:   "Save one consistent snapshot of a live cluster in a folder",
		Example: "  troupe backup ./monday",
	}, "saved", backUp)
}

func newRestoreCommand() *cobra.Command {
	return withBackupFolder(&cobra.Command{
		Use:   "restore DIR",
		Short: "Add the tables of a backup to a cluster",
		Long: `Add the tables and views of a backup to a cluster, which may have any number of nodes and
partitions. Nothing is changed if the backup is damaged, or if one of its names is in use.`,
		Example: "  troupe restore ./monday",
	}, "restored", restore)
}

// withBackupFolder makes a command do work on a cluster and the backup file in its folder, and say what it did.
func withBackupFolder(command *cobra.Command, verb string, work func(context.Context, *client.Grid, string) (client.BackupSummary, error)) *cobra.Command {
	command.Args = cobra.ExactArgs(1)
	runOnGrid(command, func(ctx context.Context, grid *client.Grid, args []string) error {
		summary, err := work(ctx, grid, filepath.Join(args[0], backupName))
		if err != nil {
			return err
		}
		_, err = fmt.Fprintf(command.OutOrStdout(), "%s %s %s in %s\n", verb,
			humanize.Comma(summary.Rows), english.PluralWord(int(summary.Rows), "row", ""), english.Plural(summary.Tables, "table", ""))
		return err
	})
	return command
}

func backUp(ctx context.Context, grid *client.Grid, path string) (summary client.BackupSummary, err error) {
	dir := filepath.Dir(path)
	if _, err := os.Lstat(path); err == nil {
		return summary, fmt.Errorf("%s holds a backup already", dir)
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return summary, err
	}
	draft, err := os.CreateTemp(dir, backupName+".partial-*")
	if err != nil {
		return summary, err
	}
	defer os.Remove(draft.Name())
	summary, err = grid.Backup(ctx, draft)
	if err = errors.Join(err, syncAndClose(draft)); err != nil {
		return summary, err
	}
	if err := os.Rename(draft.Name(), path); err != nil {
		return summary, err
	}
	folder, err := os.Open(dir)
	if err != nil {
		return summary, err
	}
	return summary, syncAndClose(folder)
}

func syncAndClose(file *os.File) error { return errors.Join(file.Sync(), file.Close()) }

func restore(ctx context.Context, grid *client.Grid, path string) (summary client.BackupSummary, err error) {
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) {
		return summary, fmt.Errorf("%s holds no backup: it has no file %s", filepath.Dir(path), backupName)
	} else if err != nil {
		return summary, err
	}
	defer file.Close()
	return grid.Restore(ctx, file)
}
