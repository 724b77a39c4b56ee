package catalog

import (
	"cmp"
	"context"
	"errors"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// OpenCache finds the cache that a client describes, extending or creating it if need be.
func (s *Service) OpenCache(ctx context.Context, request *messages.OpenCacheRequest) *messages.OpenCacheReply {
	table, err := s.open(ctx, request)
	if errors.Is(err, schema.CodeUnknownTable) {
		// This node may only be behind.
		if err = s.Sync(ctx); err == nil {
			table, err = s.open(ctx, request)
		}
	}
	if err == nil {
		err = access.From(ctx).Require(schema.ReadRight, table.Schema)
	}
	if err != nil {
		return &messages.OpenCacheReply{Id: request.Id, Error: messages.FromError(err)}
	}
	return &messages.OpenCacheReply{Id: request.Id, Table: table.Encode()}
}

func (s *Service) open(ctx context.Context, request *messages.OpenCacheRequest) (*schema.Table, error) {
	if request.Name != "" {
		return s.config.Placement.Catalog().CacheOrTable(request.Name)
	}
	id := schema.TableID(request.Table)
	if id == 0 {
		wanted, err := schema.DecodeTable(request.Wanted)
		if err != nil {
			return nil, err
		}
		plan := func(catalog *schema.Catalog) (edit *schema.Edit, err error) {
			id, edit, err = schema.Reconcile(catalog, wanted, request.MustExist)
			if existing, _ := catalog.CacheOrTable(wanted.Cache); existing != nil {
				// How the types differ from the table is no business of a user who may not read it.
				err = cmp.Or(access.From(ctx).Require(schema.ReadRight, existing.Schema), err)
			}
			return edit, err
		}
		if err := s.revise(plan, func(edit *schema.Edit) error { return s.Apply(ctx, edit) }); err != nil {
			return nil, err
		}
	}
	if request.AllowExpiry {
		if err := s.allowExpiry(ctx, id); err != nil {
			return nil, err
		}
	}
	if table := s.config.Placement.Catalog().Table(id); table != nil {
		return table, nil
	}
	return nil, schema.Errorf(schema.CodeUnknownTable, "the cache has been destroyed")
}

func (s *Service) allowExpiry(ctx context.Context, id schema.TableID) error {
	plan := func(catalog *schema.Catalog) (*schema.Edit, error) {
		edit := &schema.Edit{Base: catalog.Version}
		if table := catalog.Table(id); table != nil && table.Owner == 0 && table.Expiry == 0 {
			if err := access.From(ctx).Require(schema.WriteRight, table.Schema); err != nil {
				return nil, err
			}
			edit.Tables = []*schema.Table{table.Clone()}
			edit.Tables[0].AllowExpiry()
		}
		return edit, nil
	}
	// Whoever may put an entry may give it a deadline, so the node makes this edit in its own name.
	return s.revise(plan, func(edit *schema.Edit) error { return s.Apply(access.With(ctx, nil), edit) })
}
