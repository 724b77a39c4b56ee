package follow

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pglogrepl"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/schema"
)

// relate takes PostgreSQL's description of a table, which precedes its first change and follows each ALTER.
func (a *applier) relate(ctx context.Context, m *pglogrepl.RelationMessage) error {
	at := slices.IndexFunc(a.layout, func(t *sourceTable) bool { return t.OID == m.RelationID })
	if at < 0 {
		return nil // a partition, whose changes come under its root's name
	}
	table := a.layout[at]
	altered, err := a.evolve(ctx, table, m)
	if err != nil {
		return blame(table, err)
	}
	if altered {
		if err := a.progress.layouts.In(a.batch.tx).Put(ctx, a.progress.key, a.layout); err != nil {
			return err
		}
	}
	if altered || a.targets[table.OID] == nil {
		a.targets[table.OID], err = openTarget(ctx, a.grid, table)
	}
	return err
}

// evolve follows added columns and widened types, and refuses any other change.
func (a *applier) evolve(ctx context.Context, table *sourceTable, m *pglogrepl.RelationMessage) (altered bool, err error) {
	if err := checkNothingLost(table, m); err != nil {
		return false, fmt.Errorf("%w, which cannot be followed; %s", err, adviceToCopyAgain)
	}
	for i, sent := range m.Columns {
		column := sourceColumn{Name: sent.Name, TypeOID: sent.DataType, Modifier: sent.TypeModifier}
		if i < len(table.Columns) && table.Columns[i].TypeOID == column.TypeOID && table.Columns[i].Modifier == column.Modifier {
			continue
		}
		if column.Type, err = a.source.resolveType(ctx, column.TypeOID, column.Modifier); err != nil {
			return false, err
		}
		if err := a.batch.flush(ctx); err != nil {
			return false, err
		}
		if altered = true; i < len(table.Columns) {
			err = a.widenColumn(ctx, table, table.Columns[i], column)
			table.Columns[i] = column
		} else {
			err = a.addColumn(ctx, table, column)
			table.Columns = append(table.Columns, column)
		}
		if err != nil {
			return false, err
		}
	}
	return altered, nil
}

func checkNothingLost(table *sourceTable, m *pglogrepl.RelationMessage) error {
	const wholeRowIdentity, partOfIdentity = 'f', 1
	if m.Namespace != table.Schema || m.RelationName != table.Name {
		return fmt.Errorf("it was renamed to %s.%s", m.Namespace, m.RelationName)
	}
	for i, column := range table.Columns {
		if i >= len(m.Columns) || m.Columns[i].Name != column.Name {
			return fmt.Errorf("column %s was dropped or renamed", column.Name)
		}
	}
	for _, column := range m.Columns {
		if m.ReplicaIdentity != wholeRowIdentity && (column.Flags&partOfIdentity != 0) != slices.Contains(table.Key, column.Name) {
			return errors.New("its primary key or replica identity was changed")
		}
	}
	return nil
}

func (a *applier) addColumn(ctx context.Context, table *sourceTable, column sourceColumn) error {
	// An ALTER ends a batch that has written the table, even if it changes nothing, so the next attempt must not repeat it.
	if existing, err := a.currentColumn(ctx, table, column.Name); err != nil || existing != nil {
		return err
	}
	text, known, err := a.source.valueOfOldRows(ctx, table, column.Name)
	if err != nil {
		return err
	}
	if !known {
		return fmt.Errorf("column %s was added with values that PostgreSQL does not send; %s", column.Name, adviceToCopyAgain)
	}
	statement := fmt.Sprintf("ALTER TABLE %s ADD COLUMN %s %s", targetSQL(table), client.QuoteName(column.Name), column.Type.column())
	if text != nil {
		value, err := column.Type.parse([]byte(*text))
		if err != nil {
			return fmt.Errorf("column %s: %w", column.Name, err)
		}
		statement += fmt.Sprintf(" DEFAULT CAST(%s AS %s)", client.QuoteText(value.String()), column.Type.column())
	}
	_, err = a.grid.Exec(ctx, statement)
	return err
}

func (a *applier) widenColumn(ctx context.Context, table *sourceTable, was, is sourceColumn) error {
	from, to := was.Type.Scalar, is.Type.Scalar
	// Other types that arrive as text, and fractions of a second, may be spelt anew by the change.
	keepsValues := from.Kind.IsExact() && to.Kind.IsExact() && to.Holds(from) || isPlainText(was.TypeOID) && isPlainText(is.TypeOID)
	if !keepsValues || was.Type.Array != is.Type.Array {
		return fmt.Errorf("the type of column %s was changed, which cannot be followed; %s", is.Name, adviceToCopyAgain)
	}
	column, err := a.currentColumn(ctx, table, is.Name)
	if err != nil || column == nil || column.Type.Kind == schema.JSON || column.Type.Holds(to) {
		return err
	}
	_, err = a.grid.Exec(ctx, fmt.Sprintf("ALTER TABLE %s ALTER COLUMN %s SET DATA TYPE %s", targetSQL(table), client.QuoteName(is.Name), to))
	return err
}

// currentColumn is a column as Troupe has it now, or nil.
func (a *applier) currentColumn(ctx context.Context, table *sourceTable, name string) (*schema.Column, error) {
	current, err := a.grid.OpenTable(ctx, schemaName(table)+"."+table.Name)
	if err != nil {
		return nil, err
	}
	return current.Definition().ColumnNamed(name), nil
}
