package coordinator

import (
	"cmp"
	"slices"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// rightsFor lists what a user needs to run a plan: a right on all that its text names, through views
// and where the optimizer found no need to read it, and on all that it does read.
func (s *Service) rightsFor(p *prepared, named []schema.TableID, catalog *schema.Catalog) (needed []schema.Grant) {
	if p.Target != nil {
		needed = catalog.AppendGrants(needed, schema.WriteRight, p.Target.ID)
	}
	needed = catalog.AppendGrants(needed, schema.ReadRight, slices.Concat(named, p.Tables)...)
	for _, name := range p.SystemViews {
		// What a node says of itself shows what other users are doing.
		if view, _, ok := s.systemView(name); ok && (view.perNode || view.private) {
			needed = append(needed, schema.Grant{Right: schema.ReadRight, Schema: schema.SystemSchema})
		}
	}
	return needed
}

func (c *call) permitPlan(plan *prepared) error { return c.connection.caller.RequireAll(plan.rights) }

// bindDiscreetly words a failure to bind as if there were nothing that the caller may not read,
// since such an error names and suggests tables and columns.
func bindDiscreetly(caller *access.Caller, catalog *schema.Catalog, bind func(*schema.Catalog) error) error {
	failure := bind(catalog)
	if failure == nil {
		return nil
	}
	readable, err := caller.Readable(catalog)
	if err == nil && readable != catalog {
		err = bind(readable)
	}
	return cmp.Or(err, failure)
}

// permitCommand checks a statement that has no plan. A kind that is not listed is for administrators.
func permitCommand(caller *access.Caller, bound sql.Statement) error {
	switch command := bound.(type) {
	case *sql.Set, *sql.Use, *sql.Begin, *sql.Commit, *sql.Rollback:
		return nil
	case *sql.Define:
		return nil // The catalog checks every edit.
	case *sql.ChangeUser:
		if command.Action == sql.SetPassword && schema.Fold(command.Name) == schema.Fold(caller.Name()) {
			return nil
		}
	}
	return caller.Require(schema.AdminRight, schema.AllSchemas)
}

// visibleRows drops the rows of a system view that describe schemas which the caller may not read.
func visibleRows(caller *access.Caller, view *schema.Table, rows []schema.Row) []schema.Row {
	at := slices.IndexFunc(view.Columns, func(c schema.Column) bool { return c.Name == "SCHEMA_NAME" || c.Name == "TABLE_SCHEMA" })
	if at < 0 || caller.Has(schema.ReadRight, schema.SystemSchema) {
		return rows
	}
	return slices.DeleteFunc(rows, func(row schema.Row) bool {
		return !schema.IsSystemSchema(row[at].Text()) && !caller.Has(schema.ReadRight, row[at].Text())
	})
}
