package actors

import (
	"context"
	"errors"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/schema"
)

// LogIn checks a user's password. A node that is not secured admits anyone, as a nil Caller.
func (n *Node) LogIn(ctx context.Context, user, password string) (*access.Caller, error) {
	if catalog := n.Placement.Catalog(); !n.config.Secured && (catalog == nil || !catalog.HasUsers()) {
		return nil, nil
	}
	return n.doorkeeper.LogIn(ctx, user, password)
}

// ProvideUsers gives a secured cluster that has no users yet its first, which may be nil if it needs none.
// It fails on a node that is not secured if its cluster has been.
func (n *Node) ProvideUsers(ctx context.Context, first *schema.User) error {
	return n.editUsers(ctx, func(catalog *schema.Catalog) (*schema.User, error) {
		switch {
		case catalog.HasUsers() == n.config.Secured:
			return nil, nil
		case !n.config.Secured:
			return nil, schema.Errorf(schema.CodeBadArgument, "this cluster has users: start its nodes with --security")
		case first == nil:
			return nil, schema.Errorf(schema.CodeBadArgument, "this cluster has no users, and the security folder names no first one: troupe secure makes it")
		default:
			return first, nil
		}
	})
}

// RestoreUser puts a user in the place of any of that name, whose open connections lose their rights.
func (n *Node) RestoreUser(ctx context.Context, user schema.User) error {
	return n.editUsers(ctx, func(catalog *schema.Catalog) (*schema.User, error) {
		user.Created = catalog.Version + 1
		return &user, nil
	})
}

// editUsers stores the user that a decision returns, if any. It decides again if the catalog changes meanwhile.
func (n *Node) editUsers(ctx context.Context, decide func(*schema.Catalog) (*schema.User, error)) error {
	for {
		catalog := n.Placement.Catalog()
		user, err := decide(catalog)
		if user == nil {
			return err
		}
		outcome := n.Placement.EditCatalog(ctx, &schema.Edit{Base: catalog.Version, Users: []*schema.User{user}})
		if outcome != nil && !errors.Is(outcome, schema.CodeSchemaChanged) {
			return outcome
		}
		if err := n.Placement.Sync(ctx); err != nil || outcome == nil {
			return err
		}
	}
}
