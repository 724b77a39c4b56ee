package client

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/zstd"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Restore adds a backup's tables and views to the cluster, whatever its number of nodes and partitions.
//
// It reads the backup twice, and changes nothing if that is damaged or one of its names is in use.
// A failure after that leaves the tables partly filled.
func (g *Grid) Restore(ctx context.Context, from io.ReadSeeker) (summary BackupSummary, err error) {
	floors := map[schema.TableID]int64{}
	saved, err := readBackup(from, func(table *schema.Table, row schema.Row) error {
		summary.Rows++
		for position := range row {
			if table.Columns[position].Generated {
				floors[table.ID] = max(floors[table.ID], row[position].Int())
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return summary, err
	}
	summary.Tables = len(userTables(saved))
	definitions := new(schema.Catalog).EditTo(saved)
	for i, table := range definitions.Tables {
		definitions.Tables[i] = table.Clone()
		definitions.Tables[i].IDFloor = max(table.IDFloor, floors[table.ID])
	}
	catalog, err := g.exchangeCatalog(ctx, definitions.Encode())
	if err != nil {
		return summary, err
	}
	if err := g.restoreRows(ctx, from, catalog); err != nil {
		return summary, schema.Within(err, "the restored tables are incomplete, and must be dropped before another attempt")
	}
	return summary, nil
}

func (g *Grid) restoreRows(ctx context.Context, from io.ReadSeeker, catalog *schema.Catalog) error {
	var filling *schema.Table
	var puts batcher
	var packed []byte
	_, err := readBackup(from, func(table *schema.Table, row schema.Row) error {
		if table != filling {
			if err := puts.Close(); err != nil {
				return err
			}
			target := catalog.TableNamed(table.Schema, table.Name)
			if target == nil {
				return schema.Errorf(ErrUnknownTable, "table %s was dropped", table.QualifiedName())
			}
			filling, puts = table, g.rawTable(target.QualifiedName(), target).Putter(ctx).batcher
		}
		packed = table.Pack(packed[:0], row)
		return puts.add(table.Partition(row, g.Partitions()), packed)
	})
	return cmp.Or(err, puts.Close())
}

// readBackup visits every row of a backup, and returns its catalog. Only the end of the stream proves it whole.
func readBackup(from io.ReadSeeker, visit func(*schema.Table, schema.Row) error) (*schema.Catalog, error) {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	compressed, _ := zstd.NewReader(from, zstd.WithDecoderMaxWindow(backupWindow)) // the option is valid
	defer compressed.Close()
	parts, part := bufio.NewReader(compressed), &messages.BackupPart{}
	reading := protodelim.UnmarshalOptions{MaxSize: schema.MaxFrameBytes}
	if err := reading.UnmarshalFrom(parts, part); err != nil {
		return nil, errDamagedBackup(err)
	}
	if part.Format != backupFormat {
		return nil, schema.Errorf(schema.CodeUnsupported, "the backup has format %d, and this version reads format %d", part.Format, backupFormat)
	}
	catalog, err := schema.DecodeCatalog(part.Catalog)
	if err != nil {
		return nil, errDamagedBackup(err)
	}
	for {
		if err := reading.UnmarshalFrom(parts, part); errors.Is(err, io.EOF) {
			return catalog, nil
		} else if err != nil {
			return nil, errDamagedBackup(err)
		}
		if err := visitPart(part, catalog.Table(schema.TableID(part.Table)), visit); err != nil {
			return nil, err
		}
	}
}

func visitPart(part *messages.BackupPart, table *schema.Table, visit func(*schema.Table, schema.Row) error) error {
	var batch schema.Batch
	if _, err := batch.Unpack(part.Batch); err != nil {
		return errDamagedBackup(err)
	}
	if table == nil || len(batch.Columns) != len(table.Columns) {
		return errDamagedBackup(errors.New("some rows fit no table"))
	}
	var row schema.Row
	for i := range batch.Len {
		row = batch.Row(i, row)
		if err := visit(table, row); err != nil {
			return err
		}
	}
	return nil
}

func errDamagedBackup(cause error) error {
	return schema.Errorf(schema.CodeCorrupt, "the backup is damaged: %s", schema.AsError(cause).Message)
}
