package catalog

import (
	"context"
	"errors"
	"log/slog"
	"sync"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/troupe-db/troupe/actors/access"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Placement is the cluster's record of the map and the catalog.
type Placement interface {
	Self() string
	Map() *messages.ClusterMap
	Catalog() *schema.Catalog
	// Changed is closed at the next change of either.
	Changed() <-chan struct{}
	// EditCatalog returns when every member that is up has the edited catalog.
	EditCatalog(context.Context, *schema.Edit) error
	Sync(context.Context) error
}

// Config is what a [Service] needs of its node.
type Config struct {
	System    *actor.ActorSystem
	Logger    *slog.Logger
	Placement Placement
	// Primary finds a partition's primary, or returns nil while it has none.
	Primary func(partition int) *actor.PID
}

// Service runs one node's changes of the catalog. It is safe for concurrent use.
type Service struct {
	config   Config
	lifetime context.Context
	end      context.CancelFunc
	tasks    sync.WaitGroup
}

// New starts a Service. It must be closed.
func New(config Config) *Service {
	s := &Service{config: config}
	s.lifetime, s.end = context.WithCancel(context.Background())
	s.tasks.Go(s.adoptBuilds)
	return s
}

// Close stops the service. Another node finishes the index builds that it leaves.
func (s *Service) Close() {
	s.end()
	s.tasks.Wait()
}

// Sync brings this node's catalog up to date.
func (s *Service) Sync(ctx context.Context) error { return s.config.Placement.Sync(ctx) }

// Apply returns when every partition has applied the edit, and its new indexes can be read.
// It fails with CodeSchemaChanged, having done nothing, if the catalog is no longer the edit's base,
// and with CodeDenied if the context is that of a user who may not make the edit.
func (s *Service) Apply(ctx context.Context, edit *schema.Edit) error {
	if edit.IsEmpty() {
		return nil
	}
	if err := access.From(ctx).PermitEdit(edit); err != nil {
		return err
	}
	before := s.config.Placement.Catalog()
	if edit = before.Trim(edit); edit.IsEmpty() {
		return s.awaitPartitions(ctx, nil)
	}
	started := buildsIn(edit.Tables).without(buildsIn(before.Tables()))
	err := s.config.Placement.EditCatalog(ctx, edit)
	switch {
	case len(started) == 0 && err == nil:
		return s.awaitPartitions(ctx, nil)
	case len(started) == 0 || err != nil && ctx.Err() == nil:
		return err
	default:
		return s.finish(ctx, started) // If the caller has given up, this takes the indexes back.
	}
}

// revise applies the edit that plan makes for the current catalog, planning again whenever
// another edit gets in first.
func (s *Service) revise(plan func(*schema.Catalog) (*schema.Edit, error), apply func(*schema.Edit) error) error {
	for {
		edit, err := plan(s.config.Placement.Catalog())
		if err != nil || edit == nil || edit.IsEmpty() {
			return err
		}
		if err := apply(edit); !errors.Is(err, schema.CodeSchemaChanged) {
			return err
		}
	}
}
