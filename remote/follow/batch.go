package follow

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pglogrepl"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// mostPendingBytes bounds what the follower holds of a large transaction; the rest waits in the nodes.
const mostPendingBytes = 8 << 20

// batch is an open Troupe transaction, with the changes by key that it has not yet been given.
type batch struct {
	tx    *client.Tx
	began time.Time
	// end and committedAt are those of the last whole source transaction.
	end         pglogrepl.LSN
	committedAt time.Time

	pending map[*target]map[string]*pendingRow
	bytes   int
}

// pendingRow sums up the changes to one key: perhaps a delete, and then perhaps a put.
type pendingRow struct {
	deleted, put fields
}

func (b *batch) row(t *target, key string) *pendingRow {
	if b.pending[t] == nil {
		b.pending[t] = map[string]*pendingRow{}
	}
	if b.pending[t][key] == nil {
		b.pending[t][key] = &pendingRow{}
	}
	return b.pending[t][key]
}

func (b *batch) put(ctx context.Context, t *target, key string, row fields) error {
	pending := b.row(t, key)
	for i, id := range pending.put.ids {
		if !slices.Contains(row.ids, id) {
			row.add(id, pending.put.values[i])
		}
	}
	pending.put = row
	return b.count(ctx, t, row)
}

func (b *batch) delete(ctx context.Context, t *target, key string, identity fields) error {
	*b.row(t, key) = pendingRow{deleted: identity}
	return b.count(ctx, t, identity)
}

func (b *batch) count(ctx context.Context, t *target, row fields) error {
	for _, value := range row.values {
		b.bytes += value.MemorySize()
	}
	// Summed up or reordered, changes could pass through a duplicate that the source never had.
	if b.bytes < mostPendingBytes && !slices.ContainsFunc(t.def.Indexes, func(index schema.Index) bool { return index.Unique }) {
		return nil
	}
	return b.flush(ctx)
}

// exec runs a statement after the changes that came before it.
func (b *batch) exec(ctx context.Context, text string, args ...any) (int64, error) {
	if err := b.flush(ctx); err != nil {
		return 0, err
	}
	return b.tx.Exec(ctx, text, args...)
}

func (b *batch) flush(ctx context.Context) error {
	for t, rows := range b.pending {
		table := t.table.In(b.tx)
		err := write(table.Deleter(ctx), rows, func(row *pendingRow) fields { return row.deleted })
		if err == nil {
			err = write(table.Putter(ctx), rows, func(row *pendingRow) fields { return row.put })
		}
		if err != nil {
			return blame(t.source, err)
		}
	}
	clear(b.pending)
	b.bytes = 0
	return nil
}

func write(writer *client.RowWriter, rows map[string]*pendingRow, part func(*pendingRow) fields) (err error) {
	for _, row := range rows {
		if f := part(row); len(f.ids) > 0 && err == nil {
			err = writer.Add(f.ids, f.values)
		}
	}
	return cmp.Or(err, writer.Close())
}
