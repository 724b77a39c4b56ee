package client

import (
	"context"
	"reflect"
	"sync/atomic"
	"time"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/remote/client/internal/mapping"
	"github.com/troupe-db/troupe/schema"
)

// CacheOption adjusts OpenCache. Those that describe the cache apply only when it is created.
type CacheOption func(*cacheOptions)

type cacheOptions struct {
	table      string
	replicated bool
	backups    int
	mustExist  bool
	ttl        time.Duration
	maxEntries int
}

// Replicated keeps a whole copy of the cache on every node, which suits small tables that many join.
func Replicated() CacheOption { return func(o *cacheOptions) { o.replicated = true } }

// Backups asks for at least n extra copies of each partition.
func Backups(n int) CacheOption { return func(o *cacheOptions) { o.backups = n } }

// Table names the cache's SQL table, in place of the value struct's name.
func Table(name string) CacheOption { return func(o *cacheOptions) { o.table = name } }

// MustExist fails with ErrUnknownTable instead of creating the cache.
func MustExist() CacheOption { return func(o *cacheOptions) { o.mustExist = true } }

// OpenCache returns the cache of that name, or else the table, and creates one
// from K and V if neither exists. It adds the columns and indexes that the
// types have and the cache lacks, and never drops any.
func OpenCache[K comparable, V any](ctx context.Context, grid *Grid, name string, options ...CacheOption) (*Cache[K, V], error) {
	var o cacheOptions
	for _, option := range options {
		option(&o)
	}
	shape, err := mapping.Describe(reflect.TypeFor[K](), reflect.TypeFor[V](), name, o.table)
	if err != nil {
		return nil, schema.Within(err, "cache %s", name)
	}
	shape.Table.Replicated, shape.Table.Backups = o.replicated, o.backups
	shape.Table.TTL, shape.Table.MaxEntries = o.ttl, o.maxEntries
	table, err := grid.openTable(ctx, &messages.OpenCacheRequest{Wanted: shape.Table.Encode(), MustExist: o.mustExist})
	if err != nil {
		return nil, err
	}
	binding, err := shape.Bind(table)
	if err != nil {
		return nil, schema.Within(err, "cache %s", name)
	}
	return Bound[K, V](grid, name, binding), nil
}

func (g *Grid) openTable(ctx context.Context, request *messages.OpenCacheRequest) (*schema.Table, error) {
	reply, err := persist(ctx, g, func() (*messages.OpenCacheReply, error) {
		return askAny[*messages.OpenCacheReply](ctx, g, request, &request.Id)
	})
	if err != nil {
		return nil, err
	}
	return schema.DecodeTable(reply.Table)
}

// tableHandle follows a cache's table through changes of its definition.
type tableHandle struct {
	grid    *Grid
	name    string
	binding atomic.Pointer[mapping.Binding]
}

// refresh returns a binding to a definition newer than the stale one, if the cluster has any.
func (t *tableHandle) refresh(ctx context.Context, stale uint64) (*mapping.Binding, error) {
	for {
		binding := t.binding.Load()
		if binding.Table.Version > stale {
			return binding, nil
		}
		table, err := t.grid.openTable(ctx, &messages.OpenCacheRequest{Table: uint32(binding.Table.ID)})
		if err != nil {
			return nil, schema.Within(err, "cache %s", t.name)
		}
		if table.Version <= stale {
			return binding, nil
		}
		t.binding.CompareAndSwap(binding, binding.Follow(table))
	}
}

// catchUp brings a request that a partition refused to the table's current definition.
func (t *tableHandle) catchUp(ctx context.Context, request *messages.KeyRequest) error {
	binding, err := t.refresh(ctx, request.TableVersion)
	if err != nil {
		return err
	}
	request.TableVersion = binding.Table.Version
	request.Rows, request.Expected = binding.Table.WithoutDropped(request.Rows), binding.Table.WithoutDropped(request.Expected)
	return nil
}
