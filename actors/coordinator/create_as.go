package coordinator

import (
	"context"

	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// createAs creates a table and fills it by one INSERT. If that fails, it drops the table again.
func (s *statement) createAs(edit *schema.Edit, fill *sql.Fill) error {
	placement := s.service.config.Placement
	// The new table's columns would show those of the tables that the query reads.
	if err := s.connection.caller.RequireAll(placement.Catalog().AppendGrants(nil, schema.ReadRight, fill.Uses...)); err != nil {
		return err
	}
	if err := s.define(edit); err != nil {
		return err
	}
	insert := s.source
	insert.text = "INSERT INTO " + qualified(fill.Table) + " " + fill.Query
	err := s.runText(insert, placement.Catalog())
	if err == nil {
		return nil
	}
	if s.takeBack(fill.Table.ID) != nil { // Another attempt would find the table, and might take it for whole.
		return schema.Errorf(schema.CodeOutcomeUnknown, "table %s could be neither filled nor dropped again: %v", fill.Table.Name, err)
	}
	return withoutPosition(s.explainFailure(err))
}

// takeBack drops a table, even for a statement that has been canceled.
func (s *statement) takeBack(table schema.TableID) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(s.ctx), retryPatience)
	defer cancel()
	for {
		catalog := s.service.config.Placement.Catalog()
		if catalog.Table(table) == nil {
			return nil
		}
		err := s.service.config.Definer.Apply(ctx, &schema.Edit{Base: catalog.Version, Drop: []schema.TableID{table}})
		if schema.CodeOf(err) != schema.CodeSchemaChanged {
			return err
		}
	}
}

// withoutPosition is for an error in a text that the user did not write.
func withoutPosition(err error) error {
	plain := *schema.AsError(err)
	plain.Line, plain.Column = 0, 0
	return &plain
}
