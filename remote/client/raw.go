package client

import (
	"context"
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// RawTable is a table written as rows of SQL values, for programs that learn its columns only as they run.
type RawTable struct {
	table *tableHandle
	via   runner
}

// OpenTable finds a cache by its name, or else a table by "name" or "schema.name".
// As in a statement, a table in the schema of the client's address comes first.
func (g *Grid) OpenTable(ctx context.Context, name string) (*RawTable, error) {
	if g.schema != "" && !strings.Contains(name, ".") {
		if table, err := g.OpenTable(ctx, g.schema+"."+name); schema.CodeOf(err) != ErrUnknownTable {
			return table, err
		}
	}
	def, err := g.openTable(ctx, &messages.OpenCacheRequest{Name: name})
	if err != nil {
		return nil, err
	}
	return g.rawTable(name, def), nil
}

func (g *Grid) rawTable(name string, def *schema.Table) *RawTable {
	handle := &tableHandle{grid: g, name: name}
	handle.binding.Store(&mapping.Binding{Table: def})
	return &RawTable{table: handle, via: g}
}

// Definition describes the table. It must not be changed.
func (t *RawTable) Definition() *schema.Table { return t.table.binding.Load().Table }

// In returns the table as a transaction sees it.
func (t *RawTable) In(tx *Tx) *RawTable { return &RawTable{table: t.table, via: tx} }

// Putter starts a RowWriter whose rows replace, in the columns that they name, those with the same key.
func (t *RawTable) Putter(ctx context.Context) *RowWriter {
	return t.writer(ctx, messages.KeyRequest_PUT)
}

// Inserter starts a RowWriter that fails with ErrDuplicateKey if a row's key exists.
func (t *RawTable) Inserter(ctx context.Context) *RowWriter {
	return t.writer(ctx, messages.KeyRequest_INSERT)
}

// Deleter starts a RowWriter that deletes the rows with the keys that it is given.
func (t *RawTable) Deleter(ctx context.Context) *RowWriter {
	return t.writer(ctx, messages.KeyRequest_DELETE)
}

func (t *RawTable) writer(ctx context.Context, kind messages.KeyRequest_Operation) *RowWriter {
	def := t.Definition()
	return &RowWriter{batcher: newBatcher(ctx, t.via, t.table, def, kind), row: make(schema.Row, len(def.Columns))}
}

// RowWriter is to a RawTable what a Loader is to a Cache. It must be closed.
type RowWriter struct {
	batcher
	row    schema.Row
	packed []byte
}

// Add queues a row that has the given values in the given columns, which include the key.
// It converts each value to its column's type, and keeps neither slice.
func (w *RowWriter) Add(columns []schema.ColumnID, values []schema.Value) (err error) {
	clear(w.row)
	w.packed = w.packed[:0]
	for i, id := range columns {
		position := w.def.Position(id)
		if position < 0 {
			return schema.Errorf(ErrUnknownColumn, "table %s has no column with id %d", w.def.Name, id)
		}
		if w.row[position], err = w.def.Columns[position].Convert(values[i]); err != nil {
			return err
		}
		w.packed = schema.AppendField(w.packed, id, w.row[position])
	}
	if err := w.def.CheckKey(w.row); err != nil {
		return err
	}
	if w.packed = schema.EndRow(w.packed); len(w.packed) > schema.MaxEntryBytes {
		return schema.ErrEntryTooLarge(len(w.packed))
	}
	return w.add(w.def.Partition(w.row, w.table.grid.Partitions()), w.packed)
}

// Scan returns one snapshot's rows, with every column of Definition, hidden ones too.
func (t *RawTable) Scan(ctx context.Context) (*Rows, error) {
	return t.via.start(ctx, tableCommand(messages.TableCommand_SCAN, t.Definition()))
}
