package names

import (
	"cmp"
	"slices"
	"strings"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// Qualified is a name, and the schema before it if one was written.
type Qualified struct{ Schema, Name lex.Token }

// Read passes a name with or without a schema.
func Read(c *lex.Cursor) Qualified {
	first := c.Name()
	if c.Accept(".") {
		return Qualified{first, c.Name()}
	}
	return Qualified{Name: first}
}

func (q Qualified) String() string { return Join(q.Schema.Text, q.Name.Text) }

// Join puts dots between those parts of a name that are not empty.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ".")
}

// Relation is a table or a view. The zero Relation is neither.
type Relation struct {
	Table *schema.Table
	View  *schema.View
}

// Exists reports whether there is a table or a view.
func (r Relation) Exists() bool { return r != Relation{} }

// IsSystem reports a view of the cluster's own state, which has a table's definition.
func (r Relation) IsSystem() bool { return r.Table != nil && schema.IsSystemSchema(r.Table.Schema) }

// Namespace is what a statement can name.
type Namespace struct {
	Catalog *schema.Catalog
	// Schema is the current schema.
	Schema string
	// System holds the definitions of the views in SYS and INFORMATION_SCHEMA.
	System []*schema.Table
	// Functions are those that the user has registered.
	Functions schema.Functions
}

// Lookup finds a relation, if it exists. A name without a schema is sought in
// the current schema, then in the one schema that has it.
func (n Namespace) Lookup(name Qualified) (Relation, error) {
	found := n.In(cmp.Or(name.Schema.Text, n.Schema), name.Name.Text)
	if found.Exists() || name.Schema.Text != "" {
		return found, nil
	}
	switch schemas := n.Catalog.SchemasWith(name.Name.Text); len(schemas) {
	case 0:
		return Relation{}, nil
	case 1:
		return n.In(schemas[0], name.Name.Text), nil
	default:
		return Relation{}, name.Name.Errorf(schema.CodeAmbiguous, "the schemas %s each have a table %s; say which one you mean",
			strings.Join(schemas, " and "), name)
	}
}

// In finds a relation in exactly one schema.
func (n Namespace) In(schemaName, name string) Relation {
	for _, view := range n.System {
		if strings.EqualFold(view.Schema, schemaName) && strings.EqualFold(view.Name, name) {
			return Relation{Table: view}
		}
	}
	if table := n.Catalog.TableNamed(schemaName, name); table != nil && table.Owner == 0 {
		return Relation{Table: table}
	}
	return Relation{View: n.Catalog.ViewNamed(schemaName, name)}
}

// Find is like Lookup, but fails if there is no such relation.
func (n Namespace) Find(name Qualified) (Relation, error) {
	found, err := n.Lookup(name)
	if err == nil && !found.Exists() {
		err = n.Unknown(name)
	}
	return found, err
}

// Writable finds a table whose rows and definition can be changed.
func (n Namespace) Writable(name Qualified) (*schema.Table, error) {
	found, err := n.Find(name)
	if err == nil && (found.View != nil || found.IsSystem()) {
		err = name.Name.Errorf(schema.CodeUnsupported, "%s is a view, and views are read-only", name)
	}
	return found.Table, err
}

// Unknown is the error for a relation that does not exist. Others are further names to suggest.
func (n Namespace) Unknown(name Qualified, others ...string) error {
	if name.Schema.Text != "" {
		if _, err := n.FindSchema(name.Schema); err != nil {
			return err
		}
	}
	n.eachRelation(func(schemaName, relation string) {
		if strings.EqualFold(relation, name.Name.Text) {
			others = append(others, Join(schemaName, relation))
		} else if !schema.IsSystemSchema(schemaName) || name.Schema.Text != "" {
			others = append(others, relation)
		}
	})
	return name.Name.Errorf(schema.CodeUnknownTable, "there is no table %s%s", name, schema.Suggest(name.Name.Text, others))
}

// FindSchema returns the spelling of a schema. A schema exists while it holds something.
func (n Namespace) FindSchema(name lex.Token) (string, error) {
	schemas := []string{schema.PublicSchema, schema.SystemSchema}
	n.eachRelation(func(schemaName, _ string) { schemas = append(schemas, schemaName) })
	for _, known := range schemas {
		if strings.EqualFold(known, name.Text) {
			return known, nil
		}
	}
	return "", name.Errorf(schema.CodeUnknownSchema, "there is no schema %s%s", name.Text, schema.Suggest(name.Text, schemas))
}

func (n Namespace) eachRelation(visit func(schemaName, name string)) {
	for _, table := range slices.Concat(n.Catalog.Tables(), n.System) {
		if table.Owner == 0 {
			visit(table.Schema, table.Name)
		}
	}
	for _, view := range n.Catalog.Views() {
		visit(view.Schema, view.Name)
	}
}
