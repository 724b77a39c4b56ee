package client

import (
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"io"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// restoreRequests is how many puts a restore keeps under way.
const restoreRequests = 32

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

// restorer gathers one table's rows by partition.
type restorer struct {
	grid          *Grid
	ctx           context.Context
	puts          *errgroup.Group
	saved, target *schema.Table
	rows          [][]byte
}

func (g *Grid) restoreRows(ctx context.Context, from io.ReadSeeker, catalog *schema.Catalog) error {
	r := &restorer{grid: g, rows: make([][]byte, g.Partitions()+1)}
	r.puts, r.ctx = errgroup.WithContext(ctx)
	r.puts.SetLimit(restoreRequests)
	_, err := readBackup(from, func(table *schema.Table, row schema.Row) error {
		if table != r.saved {
			r.flush()
			if r.saved, r.target = table, catalog.TableNamed(table.Schema, table.Name); r.target == nil {
				return schema.Errorf(ErrUnknownTable, "table %s was dropped", table.QualifiedName())
			}
		}
		partition := table.Partition(row, g.Partitions())
		if r.rows[partition] = table.Pack(r.rows[partition], row); len(r.rows[partition]) >= batchBytes {
			r.put(partition)
		}
		return r.ctx.Err()
	})
	r.flush()
	if failure := r.puts.Wait(); failure != nil {
		return failure
	}
	return err
}

func (r *restorer) flush() {
	for partition, rows := range r.rows {
		if len(rows) > 0 {
			r.put(partition)
		}
	}
}

func (r *restorer) put(partition int) {
	request := &messages.KeyRequest{
		Operation: messages.KeyRequest_PUT, Partition: uint32(partition),
		Table: uint32(r.target.ID), TableVersion: r.target.Version, Rows: r.rows[partition],
	}
	r.rows[partition] = nil
	r.puts.Go(func() error {
		_, err := r.grid.runKeys(r.ctx, nil, request)
		return err
	})
}

// readBackup visits every row of a backup, and returns its catalog. Only the end of the stream proves it whole.
func readBackup(from io.ReadSeeker, visit func(*schema.Table, schema.Row) error) (*schema.Catalog, error) {
	if _, err := from.Seek(0, io.SeekStart); err != nil {
		return nil, err
	}
	compressed, err := gzip.NewReader(from)
	if err != nil {
		return nil, errDamagedBackup(err)
	}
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
