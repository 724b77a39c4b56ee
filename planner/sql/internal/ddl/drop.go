package ddl

import (
	"slices"

	"github.com/troupe-db/troupe/planner/sql/internal/names"
	"github.com/troupe-db/troupe/schema"
)

func (r *reader) drop() {
	kind := r.ExpectOneOf("TABLE", "INDEX", "VIEW")
	if kind == "INDEX" {
		r.dropIndex()
		return
	}
	ifPresent := r.Accept("IF", "EXISTS")
	r.List(func() { r.dropRelation(kind == "VIEW", ifPresent) })

	// With neither word the views stay, and fail by name until what they read is back.
	at := r.Peek()
	behaviour := r.AcceptOneOf("CASCADE", "RESTRICT")
	for _, view := range r.namespace.Catalog.Views() {
		switch {
		case r.drops(view.ID) || !slices.ContainsFunc(view.Uses, r.drops):
		case behaviour == "CASCADE":
			r.edit.Drop = append(r.edit.Drop, view.ID)
		case behaviour == "RESTRICT":
			r.refuse(at, schema.CodeBadDefinition, "view %s depends on it; drop the view first, or use CASCADE", view.Name)
		}
	}
}

func (r *reader) drops(id schema.TableID) bool { return slices.Contains(r.edit.Drop, id) }

func (r *reader) dropRelation(view, ifPresent bool) {
	name := names.Read(r.Cursor)
	found, err := r.namespace.Lookup(name)
	switch {
	case err != nil:
		r.Fail(err)
	case !found.Exists():
		if !ifPresent {
			r.Fail(r.namespace.Unknown(name))
		}
	case found.IsSystem():
		r.refuse(name.Name, schema.CodeBadDefinition, "schema %s is read-only", found.Table.Schema)
	case view && found.View == nil:
		r.refuse(name.Name, schema.CodeBadDefinition, "%s is a table; use DROP TABLE", name)
	case view:
		r.edit.Drop = append(r.edit.Drop, found.View.ID)
	case found.Table == nil:
		r.refuse(name.Name, schema.CodeBadDefinition, "%s is a view; use DROP VIEW", name)
	default:
		r.edit.Drop = append(r.edit.Drop, found.Table.ID)
	}
}
