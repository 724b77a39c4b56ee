package follow

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pglogrepl"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

var errNeverCopied = errors.New("a table was added to the publication but never copied; " + adviceToCopyAgain)

// change applies one change to rows. PostgreSQL describes each table before its first change.
func (a *applier) change(ctx context.Context, message pglogrepl.Message) error {
	switch m := message.(type) {
	case *pglogrepl.InsertMessage:
		return a.changeRow(ctx, a.targets[m.RelationID], nil, m.Tuple)
	case *pglogrepl.UpdateMessage:
		if m.OldTuple == nil {
			m.OldTuple = m.NewTuple // its identity has not changed
		}
		return a.changeRow(ctx, a.targets[m.RelationID], m.OldTuple, m.NewTuple)
	case *pglogrepl.DeleteMessage:
		return a.changeRow(ctx, a.targets[m.RelationID], m.OldTuple, nil)
	case *pglogrepl.TruncateMessage:
		for _, oid := range m.RelationIDs {
			t := a.targets[oid]
			if t == nil {
				return errNeverCopied
			}
			if _, err := a.batch.exec(ctx, "DELETE FROM "+targetSQL(t.source)); err != nil {
				return blame(t.source, err)
			}
		}
	}
	return nil
}

// changeRow applies an insert (with no before), a delete (with no after) or an update. It goes
// by key where the identity gives Troupe's key and that stays the same, and else by SQL.
func (a *applier) changeRow(ctx context.Context, t *target, before, after *pglogrepl.TupleData) error {
	if t == nil {
		return errNeverCopied
	}
	identity, err := t.readTuple(before, true)
	if err != nil {
		return err
	}
	row, err := t.readTuple(after, false)
	if err != nil {
		return err
	}
	oldKey, hasKey := t.keyIn(identity)
	switch newKey, _ := t.keyIn(row); {
	case before == nil:
		t.number(&row, &a.progress.next)
		newKey, _ = t.keyIn(row)
		return a.batch.put(ctx, t, newKey, row)
	case hasKey && after == nil:
		return a.batch.delete(ctx, t, oldKey, identity)
	case hasKey && newKey == oldKey:
		return a.batch.put(ctx, t, newKey, row)
	default:
		return blame(t.source, a.changeBySQL(ctx, t, identity, row, after == nil))
	}
}

// readTuple leaves out long values that have not changed, which PostgreSQL does not send.
// A table with no key is identified by all its columns.
func (t *target) readTuple(tuple *pglogrepl.TupleData, onlyIdentity bool) (row fields, err error) {
	for i := 0; err == nil && tuple != nil && i < len(tuple.Columns); i++ {
		column := tuple.Columns[i]
		switch {
		case onlyIdentity && len(t.source.Key) > 0 && !slices.Contains(t.source.Key, t.source.Columns[i].Name):
		case column.DataType == pglogrepl.TupleDataTypeNull:
			err = t.read(&row, i, nil)
		case column.DataType != pglogrepl.TupleDataTypeToast:
			err = t.read(&row, i, append([]byte{}, column.Data...))
		}
	}
	return row, err
}

// keyIn names a row by its key in Troupe, if it has all of it.
func (t *target) keyIn(row fields) (string, bool) {
	var key []byte
	for _, id := range t.def.Key {
		value, ok := row.get(id)
		if !ok {
			return "", false
		}
		key = schema.AppendKey(key, value)
	}
	return string(key), true
}

func (a *applier) changeBySQL(ctx context.Context, t *target, identity, row fields, deletes bool) error {
	var args []any
	terms := func(of fields, form func(schema.Value) string, separator string) string {
		parts := make([]string, len(of.ids))
		for i, id := range of.ids {
			parts[i], args = client.QuoteName(t.def.Column(id).Name)+form(of.values[i]), append(args, of.values[i])
		}
		return strings.Join(parts, separator)
	}
	text := "DELETE FROM " + targetSQL(t.source)
	if !deletes {
		text = "UPDATE " + targetSQL(t.source) + " SET " + terms(row, func(schema.Value) string { return " = ?" }, ", ")
	}
	text += " WHERE " + terms(identity, func(value schema.Value) string {
		if value.IsNull() {
			return " IS NOT DISTINCT FROM ?"
		}
		return " = ?"
	}, " AND ")
	changed, err := a.batch.exec(ctx, text+" LIMIT 1", args...)
	if err == nil && changed == 0 && !deletes {
		return fmt.Errorf("its table in Troupe was changed by someone else, and lacks the row %s; %s", schema.Row(identity.values), adviceToCopyAgain)
	}
	return err
}
