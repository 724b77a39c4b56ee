package coordinator

import (
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/oql"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// prepareOQL binds and plans a query in OQL, and returns what runs it.
func (s *statement) prepareOQL(text source, catalog *schema.Catalog) (run func() error, err error) {
	var bound *oql.Query
	err = bindDiscreetly(s.connection.caller, catalog, func(catalog *schema.Catalog) (err error) {
		bound, err = oql.Bind(text.text, oql.Context{
			Catalog: catalog, Schema: text.schema, Arguments: s.arguments, Functions: s.service.functionsFor(text),
		})
		return err
	})
	if err != nil || bound.Plan == nil {
		return func() error { return nil }, err
	}
	query := &sql.Query{Plan: bound.Plan}
	for i, column := range bound.Plan.Root.Output() {
		query.Columns = append(query.Columns, sql.Column{Name: bound.Names[i], Type: column.Typ})
	}
	var made instance
	options := planner.Options{EnforceJoinOrder: text.enforceJoinOrder, Parameters: s.arguments}
	if made.prepared, err = s.service.plan(s.ctx, query, catalog, options); err != nil {
		return nil, err
	}
	if made.traced = bound.Trace || s.service.config.TraceOQL; made.traced {
		made.point.kind = noPoint // That short cut measures nothing.
	}
	if bound.Explain {
		return func() error { return s.explain(made, bound.Analyze) }, nil
	}
	if bound.Reusable {
		s.service.plans.add(text, text.text, made)
	}
	return func() error { return s.runPlan(made) }, nil
}

// report logs what a traced query did, and keeps that for its last page.
func (j *job) report() {
	elapsed, indexes := time.Since(j.started), j.plan.result.IndexUses(j.profiles)
	j.trace = &messages.Trace{Nanoseconds: uint64(elapsed), Rows: j.yielded, Indexes: indexes}
	j.service.config.Logger.Info("query traced", "query", j.source.text, "time", elapsed, "rows", j.yielded, "indexes", indexes)
}
