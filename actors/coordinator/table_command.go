package coordinator

import (
	"strings"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// staleCommand is a schema_changed error that only the client can mend, by opening its cache again.
type staleCommand struct{ error }

func (e staleCommand) Unwrap() error { return e.error }

// runTableCommand runs a cache's command as the SQL that means the same.
func (s *statement) runTableCommand(command *messages.TableCommand, catalog *schema.Catalog) error {
	table, err := tableOf(command, catalog)
	if err != nil {
		return err
	}
	text, name := s.source, qualified(table)
	switch command.Action {
	case messages.TableCommand_SIZE:
		text.text = "SELECT COUNT(*) FROM " + name
	case messages.TableCommand_CLEAR:
		text.text = "TRUNCATE TABLE " + name
	case messages.TableCommand_DESTROY:
		text.text = "DROP TABLE " + name
	case messages.TableCommand_CALL:
		return s.runProcedure(table)
	default:
		return s.runEntryQuery(table, catalog)
	}
	return s.runText(text, catalog)
}

// tableOf finds the table that a command names, which may not be a hidden one.
func tableOf(command *messages.TableCommand, catalog *schema.Catalog) (*schema.Table, error) {
	table := catalog.Table(schema.TableID(command.Table))
	if table == nil || table.Owner != 0 || table.Version < command.TableVersion {
		return nil, schema.Errorf(schema.CodeUnknownTable, "the cache no longer exists")
	}
	return table, nil
}

// inCondition makes an error's position count from the start of a scan's condition, which is on the second line.
func inCondition(err error) error {
	if err == nil || schema.AsError(err).Line == 0 {
		return err
	}
	moved := *schema.AsError(err)
	if moved.Line--; moved.Line == 0 {
		moved.Column = 0
	}
	return &moved
}

func qualified(table *schema.Table) string { return quote(table.Schema) + "." + quote(table.Name) }

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// unhidden is the catalog as a scan of one table sees it: with all that table's columns.
func unhidden(catalog *schema.Catalog, id schema.TableID) (*schema.Catalog, error) {
	if catalog.Table(id) == nil {
		return catalog, nil
	}
	table := catalog.Table(id).Clone()
	for i := range table.Columns {
		table.Columns[i].Hidden = false
	}
	return catalog.Apply(&schema.Edit{Base: catalog.Version, Version: catalog.Version, Tables: []*schema.Table{table}})
}

// describe is how system views show a command.
func describe(command *messages.TableCommand, catalog *schema.Catalog) string {
	text := command.Action.String()
	if table := catalog.Table(schema.TableID(command.Table)); table != nil {
		text += " " + table.QualifiedName()
	}
	if command.Procedure != nil {
		text += " " + command.Procedure.Name
	}
	if command.Where != "" {
		text += " WHERE " + command.Where
	}
	return text
}
