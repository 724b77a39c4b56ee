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
	if s.request.Describe {
		return s.describeText(catalog)
	}
	if command := s.request.Command; command != nil {
		return s.runTableCommand(command, catalog)
	}
	return s.runText(s.source, catalog)
}

func (s *statement) runText(text source, catalog *schema.Catalog) error {
	if found, ok := s.service.plans.find(text, catalog); ok && !found.hasDrifted(s.ctx, s.service.statistics) {
		return s.runPlan(found)
	}
	run, err := s.prepare(text, catalog)
	if err != nil {
		return err
	}
	return run()
}

// prepare binds and plans a statement, and returns what runs it.
func (s *statement) prepare(text source, catalog *schema.Catalog) (run func() error, err error) {
	leave, err := s.admitText(text)
	if err != nil {
		return nil, err
	}
	defer leave()
	if text.oql {
		return s.prepareOQL(text, catalog)
	}
	normalized, bound, err := s.bind(text, catalog)
	if err != nil {
		return nil, err
	}
	made := instance{literals: normalized.Literals}
	options := planner.Options{EnforceJoinOrder: text.enforceJoinOrder, Parameters: s.environment(made.literals).Parameters}
	switch bound := bound.(type) {
	case *sql.Query, *sql.Write:
		if made.prepared, err = s.service.plan(s.ctx, bound, catalog, options); err == nil {
			s.service.plans.add(text, normalized.Key, made)
		}
		return func() error { return s.runPlan(made) }, err
	case *sql.Explain:
		made.prepared, err = s.service.plan(s.ctx, bound.Statement, catalog, options)
		return func() error { return s.explain(made, bound.Analyze) }, err
	default:
		return func() error { return s.runCommand(bound) }, nil
	}
}

func (s *statement) bind(text source, catalog *schema.Catalog) (*sql.Normalized, sql.Statement, error) {
	normalized, err := sql.Normalize(text.text)
	if err != nil {
		return nil, nil, err
	}
	var bound sql.Statement
	err = bindDiscreetly(s.connection.caller, catalog, func(catalog *schema.Catalog) (err error) {
		if catalog, err = unhidden(catalog, text.unhide); err != nil {
			return err
		}
		bound, err = normalized.Bind(sql.Context{
			Catalog: catalog, Schema: text.schema, Parameters: typesOf(s.arguments), System: s.service.systemTables,
			Functions: s.service.functionsFor(text), Arguments: s.arguments, Once: !s.request.Describe,
		})
		return err
	})
	return normalized, bound, err
}
