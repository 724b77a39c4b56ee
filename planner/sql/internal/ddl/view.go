package ddl

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/internal/bind"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func (r *reader) createView(orReplace bool) {
	ifAbsent := r.Accept("IF", "NOT", "EXISTS")
	schemaName, name, present := r.newRelation()
	view := &schema.View{ID: r.namespace.Catalog.LastID + 1, Schema: schemaName, Name: name.Text, SearchSchema: r.namespace.Schema}
	switch {
	case orReplace && present.View != nil:
		view.ID = present.View.ID
	case present.Exists() && ifAbsent:
		r.SkipRest()
		return
	case present.Exists():
		r.refuse(name, schema.CodeAlreadyExists, "%s.%s already exists", schemaName, name.Text)
	}
	if r.Sees("(") {
		for _, column := range r.nameList() {
			view.Columns = append(view.Columns, column.Text)
		}
	}
	r.Expect("AS")
	first := r.Peek()
	query, err := bind.Statement(r.source, r.Cursor, r.namespace, nil)
	if r.Fail(err); err != nil {
		return
	}
	slices.Sort(query.Plan.Uses)
	view.Query, view.Uses = r.Since(first), slices.Compact(query.Plan.Uses)
	r.checkView(view, query, first)
	r.edit.Views = append(r.edit.Views, view)
}

func (r *reader) checkView(view *schema.View, query *bind.Result, at lex.Token) {
	switch {
	case query.Target != nil || query.ForUpdate:
		r.refuse(at, schema.CodeBadDefinition, "a view must be a query that only reads")
	case slices.Contains(view.Uses, view.ID):
		r.refuse(at, schema.CodeBadDefinition, "view %s would depend on itself", view.Name)
	case view.Columns != nil && len(view.Columns) != len(query.Columns):
		r.refuse(at, schema.CodeBadDefinition, "the view names %d columns, but its query has %d", len(view.Columns), len(query.Columns))
		return
	}
	seen := map[string]bool{}
	for i, column := range query.Columns {
		if view.Columns != nil {
			column.Name = view.Columns[i]
		}
		if seen[schema.Fold(column.Name)] {
			r.refuse(at, schema.CodeBadDefinition, "the view has two columns named %s; give one an alias", column.Name)
		}
		seen[schema.Fold(column.Name)] = true
	}
}
