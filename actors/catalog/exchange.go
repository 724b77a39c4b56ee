package catalog

import (
	"context"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Exchange gives a client the cluster's latest catalog, after adding the definitions that it restores.
func (s *Service) Exchange(ctx context.Context, request *messages.CatalogRequest) *messages.CatalogReply {
	err := s.Sync(ctx)
	if err == nil && len(request.Add) > 0 {
		err = s.add(ctx, request.Add)
	}
	if err != nil {
		return &messages.CatalogReply{Id: request.Id, Error: messages.FromError(err)}
	}
	return &messages.CatalogReply{Id: request.Id, Catalog: s.config.Placement.Catalog().Encode()}
}

func (s *Service) add(ctx context.Context, encoded []byte) error {
	restored, err := schema.DecodeCatalog(encoded)
	if err != nil {
		return err
	}
	return s.revise(
		func(catalog *schema.Catalog) (*schema.Edit, error) { return catalog.EditAdding(restored), nil },
		func(edit *schema.Edit) error { return s.Apply(ctx, edit) })
}
