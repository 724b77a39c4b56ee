package client

import (
	"context"
	"io"
	"slices"
	"time"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

const (
	backupFormat = 1
	// backupWindow is how far back the compression looks, and so the memory that reading takes.
	backupWindow = 1 << 20
	// backupTimeout replaces the nodes' limit for a statement, which is not meant for whole tables.
	backupTimeout = 7 * 24 * time.Hour
)

// BackupSummary says what a backup holds.
type BackupSummary struct {
	Tables int
	Rows   int64
}

// Backup writes every definition and one consistent snapshot of every table, while the cluster goes on
// serving. It fails if a table is altered meanwhile; what it has written is then of no use.
func (g *Grid) Backup(ctx context.Context, to io.Writer) (summary BackupSummary, err error) {
	tx, catalog, err := g.snapshotWithCatalog(ctx)
	if err != nil {
		return summary, err
	}
	defer tx.Rollback(ctx) //nolint:errcheck // it only read

	compressed, _ := zstd.NewWriter(to, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(backupWindow)) // the options are valid
	defer compressed.Reset(nil)                                                                                      // It waits for the encoder's goroutines, which a failure would leave writing.
	if _, err := protodelim.MarshalTo(compressed, &messages.BackupPart{Format: backupFormat, Catalog: catalog.Encode()}); err != nil {
		return summary, err
	}
	for _, table := range userTables(catalog) {
		count, err := tx.backUpTable(ctx, table, compressed)
		if err != nil {
			return summary, schema.Within(err, "table %s", table.QualifiedName())
		}
		summary.Tables++
		summary.Rows += count
	}
	return summary, compressed.Close()
}

// snapshotWithCatalog begins a read-only transaction, and returns the catalog as of its snapshot.
func (g *Grid) snapshotWithCatalog(ctx context.Context) (tx *Tx, catalog *schema.Catalog, err error) {
	catalog, err = persist(ctx, g, func() (*schema.Catalog, error) {
		tx = g.begin(txOptions{readOnly: true})
		catalog, err := tx.pinCatalog(ctx)
		if err != nil {
			_ = tx.Rollback(ctx)
		}
		return catalog, err
	})
	return tx, catalog, err
}

// pinCatalog takes the transaction's snapshot between two looks at the catalog, which must agree.
func (tx *Tx) pinCatalog(ctx context.Context) (*schema.Catalog, error) {
	before, err := tx.grid.exchangeCatalog(ctx, nil)
	if err != nil || len(before.Tables()) == 0 {
		return before, err
	}
	if _, err := finish(tx.start(ctx, tableCommand(messages.TableCommand_SIZE, userTables(before)[0]))); err != nil {
		return nil, err
	}
	after, err := tx.grid.exchangeCatalog(ctx, nil)
	if err == nil && after.Version != before.Version {
		return nil, schema.Errorf(schema.CodeSchemaChanged, "the catalog keeps changing")
	}
	return after, err
}

func (tx *Tx) backUpTable(ctx context.Context, table *schema.Table, to io.Writer) (count int64, err error) {
	rows, err := tx.start(ctx, tableCommand(messages.TableCommand_SCAN, table))
	if err != nil {
		return 0, err
	}
	defer rows.Close()
	part := &messages.BackupPart{Table: uint32(table.ID)}
	for batch := rows.NextBatch(); batch != nil; batch = rows.NextBatch() {
		part.Batch, count = batch.Pack(part.Batch[:0]), count+int64(batch.Len)
		if _, err := protodelim.MarshalTo(to, part); err != nil {
			return 0, err
		}
	}
	return count, rows.Err()
}

func tableCommand(action messages.TableCommand_Action, table *schema.Table) *messages.QueryRequest {
	return &messages.QueryRequest{
		Command:  &messages.TableCommand{Action: action, Table: uint32(table.ID), TableVersion: table.Version},
		PageRows: schema.BatchRows, TimeoutMillis: uint64(backupTimeout.Milliseconds()),
	}
}

func userTables(catalog *schema.Catalog) []*schema.Table {
	return slices.DeleteFunc(catalog.Tables(), func(table *schema.Table) bool { return table.Owner != 0 })
}

// exchangeCatalog returns the cluster's catalog, after adding the definitions of an encoded one.
func (g *Grid) exchangeCatalog(ctx context.Context, add []byte) (*schema.Catalog, error) {
	request := &messages.CatalogRequest{Add: add}
	reply, err := askAny[*messages.CatalogReply](ctx, g, request, &request.Id)
	if err != nil {
		return nil, err
	}
	return schema.DecodeCatalog(reply.Catalog)
}
