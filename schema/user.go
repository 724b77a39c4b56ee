package schema

import (
	"maps"
	"slices"
)

// Right is what a user may do in a schema. Each includes those before it.
type Right uint8

// The rights.
const (
	// ReadRight allows gets, queries and watches.
	ReadRight Right = iota + 1
	// WriteRight allows changing rows.
	WriteRight
	// AdminRight allows changing definitions. On AllSchemas it also allows managing users and nodes.
	AdminRight
)

func (r Right) String() string {
	return map[Right]string{ReadRight: "READ", WriteRight: "WRITE", AdminRight: "ADMIN"}[r]
}

// AllSchemas stands for every schema, present and future. No schema has this name.
const AllSchemas = ""

// Grant is one right on one schema.
type Grant struct {
	Right Right `json:"right"`
	// Schema is folded.
	Schema string `json:"schema,omitempty"`
}

// String reads as in a GRANT statement.
func (g Grant) String() string {
	if g.Schema == AllSchemas {
		return g.Right.String() + " ON ALL SCHEMAS"
	}
	return g.Right.String() + " ON SCHEMA " + g.Schema
}

// Includes reports whether the grant gives a right on a schema.
func (g Grant) Includes(right Right, schema string) bool {
	return g.Right >= right && (g.Schema == AllSchemas || g.Schema == schema || g.Schema == Fold(schema))
}

// User is someone who may log in. One that is in a catalog never changes.
type User struct {
	Name string `json:"name"`
	// Created is the version of the catalog in which the user first appeared. It tells apart two who had one name.
	Created      uint64  `json:"created"`
	PasswordHash string  `json:"passwordHash"`
	Grants       []Grant `json:"grants,omitempty"`
}

// Has reports whether the user holds a right on a schema. A nil user holds none.
func (u *User) Has(right Right, schema string) bool {
	return u != nil && slices.ContainsFunc(u.Grants, func(g Grant) bool { return g.Includes(right, schema) })
}

// User finds a user by name, or returns nil.
func (c *Catalog) User(name string) *User { return c.users[Fold(name)] }

// HasUsers reports a cluster that has been secured.
func (c *Catalog) HasUsers() bool { return len(c.users) > 0 }

// Users lists all users by name.
func (c *Catalog) Users() (users []*User) {
	for _, name := range slices.Sorted(maps.Keys(c.users)) {
		users = append(users, c.users[name])
	}
	return users
}

// AppendGrants adds to a list, without repeats, a right on the schema of each of these tables and views that exists.
func (c *Catalog) AppendGrants(grants []Grant, right Right, ids ...TableID) []Grant {
	for _, id := range ids {
		grant := Grant{Right: right}
		if table := c.tables[id]; table != nil {
			grant.Schema = Fold(table.Schema)
		} else if view := c.views[id]; view != nil {
			grant.Schema = Fold(view.Schema)
		} else {
			continue
		}
		if !slices.Contains(grants, grant) {
			grants = append(grants, grant)
		}
	}
	return grants
}

// EncodeWithUsers is Encode for the cluster's own record, the only place that password hashes go.
func (c *Catalog) EncodeWithUsers() []byte {
	whole := new(Catalog).EditTo(c)
	whole.Users = c.Users()
	return whole.Encode()
}

// applyUsers makes an edit's changes to the users, of whom one must remain able to manage the others.
func (c *Catalog) applyUsers(edit *Edit) error {
	if len(edit.Users)+len(edit.DropUsers) == 0 {
		return nil
	}
	c.users = cloneMap(c.users)
	for _, name := range edit.DropUsers {
		delete(c.users, Fold(name))
	}
	for _, user := range edit.Users {
		c.users[Fold(user.Name)] = user
	}
	if !slices.ContainsFunc(c.Users(), func(u *User) bool { return u.Has(AdminRight, AllSchemas) }) {
		return Errorf(CodeBadDefinition, "the cluster would have no user left with ADMIN ON ALL SCHEMAS")
	}
	return nil
}
