package access

import (
	"context"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Caller is a user who has logged in. It is safe for concurrent use.
type Caller struct {
	name    string
	created uint64
	catalog func() *schema.Catalog
}

type callerKey struct{}

// With marks a context as that of a caller's requests.
func With(ctx context.Context, caller *Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From finds whose request a context belongs to.
func From(ctx context.Context) *Caller {
	caller, _ := ctx.Value(callerKey{}).(*Caller)
	return caller
}

// Name is the user's name, or empty for a nil Caller.
func (c *Caller) Name() string {
	if c == nil {
		return ""
	}
	return c.name
}

// user is the caller as the catalog has it now, or nil if it has been dropped.
func (c *Caller) user() *schema.User {
	if user := c.catalog().User(c.name); user != nil && user.Created == c.created {
		return user
	}
	return nil
}

// Has reports whether the caller holds a right on a schema, or on schema.AllSchemas.
func (c *Caller) Has(right schema.Right, schemaName string) bool {
	return c == nil || c.user().Has(right, schemaName)
}

// Require is Has with an error that names what is missing.
func (c *Caller) Require(right schema.Right, schemaName string) error {
	if c.Has(right, schemaName) {
		return nil
	}
	return schema.Errorf(schema.CodeDenied, "user %s lacks the right %s", c.name, schema.Grant{Right: right, Schema: schemaName})
}

// RequireAll requires each of a list of rights.
func (c *Caller) RequireAll(needed []schema.Grant) error {
	for _, grant := range needed {
		if err := c.Require(grant.Right, grant.Schema); err != nil {
			return err
		}
	}
	return nil
}

// PermitEdit checks a change of the catalog, wherever it comes from. Users may change their own passwords.
func (c *Caller) PermitEdit(edit *schema.Edit) error {
	if c == nil {
		return nil
	}
	var needed []schema.Grant
	manage := func(schemaName string) {
		needed = append(needed, schema.Grant{Right: schema.AdminRight, Schema: schemaName})
	}
	catalog := c.catalog()
	for _, table := range edit.Tables {
		manage(table.Schema)
		needed = catalog.AppendGrants(needed, schema.AdminRight, table.ID)
	}
	for _, view := range edit.Views {
		manage(view.Schema)
		needed = catalog.AppendGrants(needed, schema.AdminRight, view.ID)
		needed = catalog.AppendGrants(needed, schema.ReadRight, view.Uses...)
	}
	needed = catalog.AppendGrants(needed, schema.AdminRight, edit.Drop...)
	if len(edit.DropUsers) > 0 || slices.ContainsFunc(edit.Users, c.differsFrom) {
		manage(schema.AllSchemas)
	}
	return c.RequireAll(needed)
}

// differsFrom reports a user who is not the caller, with at most another password.
func (c *Caller) differsFrom(edited *schema.User) bool {
	self := c.user()
	return self == nil || edited.Name != self.Name || !slices.Equal(edited.Grants, self.Grants)
}

// Readable is a catalog without the tables and views that the caller may not read.
func (c *Caller) Readable(catalog *schema.Catalog) (*schema.Catalog, error) {
	hide := &schema.Edit{Base: catalog.Version, Version: catalog.Version}
	for _, table := range catalog.Tables() {
		if !c.Has(schema.ReadRight, table.Schema) {
			hide.Drop = append(hide.Drop, table.ID)
		}
	}
	for _, view := range catalog.Views() {
		if !c.Has(schema.ReadRight, view.Schema) {
			hide.Drop = append(hide.Drop, view.ID)
		}
	}
	if hide.IsEmpty() {
		return catalog, nil
	}
	return catalog.Apply(hide)
}
