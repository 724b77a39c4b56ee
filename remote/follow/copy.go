package follow

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pglogrepl"
	"github.com/jackc/pgx/v5"

	"github.com/troupe-db/troupe/remote/client"
)

// copyAll makes the slot, and copies the snapshot at which it begins.
func (f *follower) copyAll(ctx context.Context) error {
	tables, err := f.prepareCopy(ctx)
	if err != nil {
		return err
	}
	start, snapshot, err := f.source.createSlot(ctx, tables)
	if err == nil {
		err = f.copySnapshot(ctx, tables, start, snapshot)
	}
	if err != nil && !isPassing(err) {
		// A slot that nobody will read would make PostgreSQL keep its log for ever.
		err = errors.Join(err, f.abandonSlot(context.WithoutCancel(ctx)))
	}
	return err
}

// abandonSlot connects afresh, since a failed copy leaves the connection in the middle of a result.
func (f *follower) abandonSlot(ctx context.Context) error {
	f.source.close()
	fresh, err := open(ctx, f.grid, f.Config)
	if err != nil {
		return err
	}
	defer fresh.source.close()
	if fresh.progress.isCopied() {
		return nil
	}
	return fresh.source.dropSlot(ctx)
}

func (f *follower) prepareCopy(ctx context.Context) ([]*sourceTable, error) {
	switch taken, err := f.source.hasSlot(ctx); {
	case err != nil:
		return nil, err
	case taken && !f.progress.claimed:
		return nil, fmt.Errorf("slot %s was not made for this cluster; pick another with --slot, or drop it with --remove", f.source.slot)
	}
	if err := f.source.dropSlot(ctx); err != nil {
		return nil, err
	}
	tables, err := f.source.findTables(ctx, f.Tables)
	if err != nil {
		return nil, err
	}
	if err := f.source.checkPrerequisites(ctx, tables); err != nil {
		return nil, err
	}
	return tables, f.progress.claim(ctx)
}

func (f *follower) copySnapshot(ctx context.Context, tables []*sourceTable, start pglogrepl.LSN, snapshot string) error {
	if _, err := f.source.Exec(ctx, `BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT '`+snapshot+`'`); err != nil {
		return err
	}
	targets, total, err := f.createTargets(ctx, tables)
	if err != nil {
		return err
	}
	tx, err := f.grid.Begin(ctx, client.Bulk())
	if err != nil {
		return err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // it does nothing after the commit
	var copied int64
	count := func(rows int64) {
		if copied += rows; f.Copied != nil {
			f.Copied(copied, total)
		}
	}
	for _, t := range targets {
		if err := f.copyTable(ctx, t, t.table.In(tx).Putter(ctx), count); err != nil {
			return err
		}
	}
	if _, err := f.source.Exec(ctx, "COMMIT"); err != nil {
		return err
	}
	if err := f.progress.layouts.In(tx).Put(ctx, f.progress.key, tables); err != nil {
		return err
	}
	return f.commit(ctx, tx, start)
}

// createTargets describes the tables again, as the snapshot has them, and estimates their rows.
func (f *follower) createTargets(ctx context.Context, tables []*sourceTable) (targets []*target, rows int64, err error) {
	owners := map[string]*sourceTable{}
	for _, table := range tables {
		if _, err := f.source.Exec(ctx, "LOCK TABLE "+table.rowsSQL()+" IN ACCESS SHARE MODE"); err != nil {
			return nil, 0, err
		}
		if err := f.source.describeTable(ctx, table); err != nil {
			return nil, 0, err
		}
		name := strings.ToUpper(targetSQL(table))
		if twin := owners[name]; twin != nil {
			return nil, 0, fmt.Errorf("tables %s and %s differ only in case, which names in Troupe ignore; leave one out with --tables", twin, table)
		}
		t, err := f.createEmptyTarget(ctx, table)
		if err != nil {
			return nil, 0, err
		}
		owners[name], targets, rows = table, append(targets, t), rows+table.Rows
	}
	return targets, rows, nil
}

func (f *follower) createEmptyTarget(ctx context.Context, table *sourceTable) (*target, error) {
	if err := createTarget(ctx, f.grid, table); err != nil {
		return nil, err
	}
	switch err := f.grid.QueryRow(ctx, "SELECT 1 FROM "+targetSQL(table)+" LIMIT 1").Scan(nil); {
	case err == nil:
		return nil, blame(table, errors.New("its table in Troupe already has rows; empty or drop it first"))
	case !errors.Is(err, client.ErrNoRows):
		return nil, blame(table, err)
	}
	t, err := openTarget(ctx, f.grid, table)
	for i := 0; err == nil && i < len(t.columns); i++ {
		if t.columns[i] == 0 {
			f.Logger.Warn("a column is left out, since the table in Troupe lacks it", "table", table, "column", table.Columns[i].Name)
		}
	}
	return t, err
}

func (f *follower) copyTable(ctx context.Context, t *target, writer *client.RowWriter, count func(rows int64)) error {
	const reportEvery = 4096
	names := make([]string, len(t.source.Columns))
	for i, column := range t.source.Columns {
		names[i] = pgx.Identifier{column.Name}.Sanitize()
	}
	result := f.source.PgConn().ExecParams(ctx, "SELECT "+strings.Join(names, ", ")+" FROM "+t.source.rowsSQL(), nil, nil, nil, nil)
	var row fields
	var rows int64
	for result.NextRow() {
		row.ids, row.values = row.ids[:0], row.values[:0]
		for i, text := range result.Values() {
			if err := t.read(&row, i, text); err != nil {
				return err
			}
		}
		t.number(&row, &f.progress.next)
		if err := writer.Add(row.ids, row.values); err != nil {
			return blame(t.source, err)
		}
		if rows++; rows%reportEvery == 0 {
			count(reportEvery)
		}
	}
	count(rows % reportEvery)
	if _, err := result.Close(); err != nil {
		return blame(t.source, err)
	}
	return blame(t.source, writer.Close())
}

func (f *follower) commit(ctx context.Context, tx *client.Tx, lsn pglogrepl.LSN) error {
	err := f.progress.commit(ctx, tx, lsn)
	if err == nil && f.Applied != nil {
		f.Applied(f.progress.stored)
	}
	return err
}
