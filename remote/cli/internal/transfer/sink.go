package transfer

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

type execer interface {
	Exec(ctx context.Context, text string, args ...any) (int64, error)
}

// sink sends rows straight to their partitions. One whose key only a node can make goes by INSERT instead.
type sink struct {
	def    *schema.Table
	writer *client.RowWriter
	// lastHiddenKey numbers the rows of a table with no key. Nodes count up from 1, and so never meet these.
	lastHiddenKey int64

	insert    func(columns []schema.ColumnID, args []any) error
	columns   []schema.ColumnID
	arguments []any
}

func (im *importer) newSink(ctx context.Context, table *client.RawTable, statements execer) *sink {
	s := &sink{def: table.Definition(), writer: table.Inserter(ctx), lastHiddenKey: math.MinInt64 + rand.Int64N(1<<62)}
	if im.Replace {
		s.writer = table.Putter(ctx)
	}
	s.insert = func(columns []schema.ColumnID, args []any) error {
		names := make([]string, len(columns))
		for i, id := range columns {
			names[i] = client.QuoteName(s.def.Column(id).Name)
		}
		rows := slices.Repeat([]string{"(?" + strings.Repeat(", ?", len(columns)-1) + ")"}, len(args)/len(columns))
		_, err := statements.Exec(ctx, fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", im.tableSQL(), strings.Join(names, ", "), strings.Join(rows, ", ")), args...)
		return err
	}
	return s
}

func (s *sink) add(r row) error {
	const mostArguments = 2000
	if key := s.def.Column(s.def.Key[0]); key.Hidden && key.Generated && !slices.Contains(r.columns, key.ID) {
		s.lastHiddenKey++
		r.columns, r.values = append(r.columns, key.ID), append(r.values, schema.IntValue(s.lastHiddenKey))
	}
	if !slices.ContainsFunc(s.def.Key, func(id schema.ColumnID) bool { return !slices.Contains(r.columns, id) }) {
		return s.writer.Add(r.columns, r.values)
	}
	if len(r.columns) == 0 {
		return fmt.Errorf("line %d: it has no value", r.line)
	}
	if len(s.arguments) >= mostArguments || !slices.Equal(s.columns, r.columns) {
		if err := s.flushInserts(); err != nil {
			return err
		}
	}
	s.columns = r.columns
	for _, value := range r.values {
		s.arguments = append(s.arguments, value)
	}
	return nil
}

func (s *sink) flushInserts() (err error) {
	if len(s.arguments) > 0 {
		err = s.insert(s.columns, s.arguments)
	}
	s.arguments = s.arguments[:0]
	return err
}

func (s *sink) close() error { return errors.Join(s.writer.Close(), s.flushInserts()) }
