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
	for {
		switch catalog := n.Placement.Catalog(); {
		case catalog.HasUsers() == n.config.Secured:
			return nil
		case !n.config.Secured:
			return schema.Errorf(schema.CodeBadArgument, "this cluster has users: start its nodes with --security")
		case first == nil:
			return schema.Errorf(schema.CodeBadArgument, "this cluster has no users, and the security folder names no first one: troupe secure makes it")
		default:
			err := n.Placement.EditCatalog(ctx, &schema.Edit{Base: catalog.Version, Users: []*schema.User{first}})
			if err != nil && !errors.Is(err, schema.CodeSchemaChanged) {
				return err
			}
			if err := n.Placement.Sync(ctx); err != nil {
				return err
			}
		}
	}
}
