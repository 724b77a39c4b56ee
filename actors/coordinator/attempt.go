package coordinator

import (
	"slices"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// attempt runs the statement once, against the catalog as it is now.
func (s *statement) attempt() error {
	if _, err := s.service.clusterMap(); err != nil {
		return err
	}
	catalog := s.service.config.Placement.Catalog()
	err := s.attemptIn(catalog)
	if !mayBeNewName(err) || s.pages.started || s.service.config.Definer.Sync(s.ctx) != nil {
		return err
	}
	if latest := s.service.config.Placement.Catalog(); latest.Version != catalog.Version {
		return s.attemptIn(latest)
	}
	return err
}

// mayBeNewName reports an error that might only mean that this node has yet to hear of a definition.
func mayBeNewName(err error) bool {
	return slices.Contains([]schema.Code{
		schema.CodeUnknownSchema, schema.CodeUnknownTable, schema.CodeUnknownColumn, schema.CodeUnknownIndex,
	}, schema.CodeOf(err))
}

func (s *statement) attemptIn(catalog *schema.Catalog) error {
	if command := s.request.Command; command != nil {
		return s.runTableCommand(command, catalog)
	}
	return s.runText(s.source, catalog)
}

func (s *statement) runText(text source, catalog *schema.Catalog) error {
	if found, ok := s.service.plans.find(text, catalog); ok && !found.hasDrifted(s.ctx, s.service.statistics) {
		return s.runPlan(found)
	}
	normalized, err := sql.Normalize(text.text)
	if err != nil {
		return err
	}
	visible, err := unhidden(catalog, text.unhide)
	if err != nil {
		return err
	}
	bound, err := normalized.Bind(sql.Context{
		Catalog: visible, Schema: text.schema, Parameters: typesOf(s.arguments), System: s.service.systemTables,
	})
	if err != nil {
		return err
	}
	plan := func(bound sql.Statement) (instance, error) {
		options := planner.Options{EnforceJoinOrder: text.enforceJoinOrder, Parameters: s.environment(normalized.Literals).Parameters}
		made, err := s.service.plan(s.ctx, bound, catalog, options)
		return instance{made, normalized.Literals}, err
	}
	switch bound := bound.(type) {
	case *sql.Query, *sql.Write:
		made, err := plan(bound)
		if err != nil {
			return err
		}
		s.service.plans.add(text, normalized.Key, made)
		return s.runPlan(made)
	case *sql.Explain:
		made, err := plan(bound.Statement)
		if err != nil {
			return err
		}
		return s.explain(made, bound.Analyze)
	default:
		return s.runCommand(bound)
	}
}
