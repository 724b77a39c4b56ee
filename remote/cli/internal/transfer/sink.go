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

// sink sends rows straight to their partitions. They go by statement instead if only a node can make their key,
// or if the table generates ids, since only a statement moves its counter past the ids that a file brings.
type sink struct {
	def    *schema.Table
	writer *client.RowWriter
	// countsIDs is true of a table with a generated column that its users can see.
	countsIDs bool
	// lastHiddenKey numbers the rows of a table with no key. Nodes count up from 1, and so never meet these.
	lastHiddenKey int64

	insert    func(columns []schema.ColumnID, args []any) error
	columns   []schema.ColumnID
	arguments []any
	// keys are those among the arguments. One statement may not bring a key twice.
	keys map[string]bool
}

func (im *importer) newSink(ctx context.Context, table *client.RawTable, statements execer) *sink {
	s := &sink{def: table.Definition(), writer: table.Inserter(ctx), keys: map[string]bool{}, lastHiddenKey: math.MinInt64 + rand.Int64N(1<<62)}
	s.countsIDs = slices.ContainsFunc(s.def.Columns, func(c schema.Column) bool { return c.Generated && !c.Hidden })
	if im.Replace {
		s.writer = table.Putter(ctx)
	}
	s.insert = func(columns []schema.ColumnID, args []any) error {
		names, updates := make([]string, len(columns)), make([]string, len(columns))
		for i, id := range columns {
			names[i] = client.QuoteName(s.def.Column(id).Name)
			updates[i] = names[i] + " = VALUES(" + names[i] + ")"
		}
		rows := slices.Repeat([]string{"(?" + strings.Repeat(", ?", len(columns)-1) + ")"}, len(args)/len(columns))
		text := fmt.Sprintf("INSERT INTO %s (%s) VALUES %s", im.tableSQL(), strings.Join(names, ", "), strings.Join(rows, ", "))
		if im.Replace && s.hasKey(columns) { // Unlike MERGE, this keeps the columns that the file lacks.
			text += " ON DUPLICATE KEY UPDATE " + strings.Join(updates, ", ")
		}
		_, err := statements.Exec(ctx, text, args...)
		return err
	}
	return s
}

func (s *sink) hasKey(columns []schema.ColumnID) bool {
	return !slices.ContainsFunc(s.def.Key, func(id schema.ColumnID) bool { return !slices.Contains(columns, id) })
}

func (s *sink) add(r row) error {
	const mostArguments = 2000
	if key := s.def.Column(s.def.Key[0]); key.Hidden && key.Generated && !s.countsIDs && !slices.Contains(r.columns, key.ID) {
		s.lastHiddenKey++
		r.columns, r.values = append(r.columns, key.ID), append(r.values, schema.IntValue(s.lastHiddenKey))
	}
	if !s.countsIDs && s.hasKey(r.columns) {
		return s.writer.Add(r.columns, r.values)
	}
	if len(r.columns) == 0 {
		return fmt.Errorf("line %d: it has no value", r.line)
	}
	key := string(schema.AppendValues(nil, r.pick(s.def.Key)))
	if len(s.arguments) >= mostArguments || s.keys[key] || !slices.Equal(s.columns, r.columns) {
		if err := s.flushInserts(); err != nil {
			return err
		}
	}
	s.columns, s.keys[key] = r.columns, s.hasKey(r.columns)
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
	clear(s.keys)
	return err
}

func (s *sink) close() error { return errors.Join(s.writer.Close(), s.flushInserts()) }
