package catalog

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// A build is an index that partitions are filling.
type build struct {
	table schema.TableID
	index schema.IndexID
}

type builds []build

func buildsIn(tables []*schema.Table) (found builds) {
	for _, table := range tables {
		for _, index := range table.Indexes {
			if index.Building {
				found = append(found, build{table.ID, index.ID})
			}
		}
	}
	return found
}

func (b builds) without(others builds) builds {
	return slices.DeleteFunc(b, func(one build) bool { return slices.Contains(others, one) })
}

func (b build) in(catalog *schema.Catalog) *schema.Index {
	if table := catalog.Table(b.table); table != nil {
		return table.Index(b.index)
	}
	return nil
}

// finish waits for the partitions to build indexes, and shows them to queries. If any cannot
// be built, or the caller gives up, it drops them all.
func (s *Service) finish(ctx context.Context, started builds) error {
	failure := s.awaitPartitions(ctx, started)
	conclude := func(table *schema.Table, id schema.IndexID) { table.Index(id).Building = false }
	if failure != nil {
		conclude = func(table *schema.Table, id schema.IndexID) {
			table.Indexes = slices.DeleteFunc(table.Indexes, func(index schema.Index) bool { return index.ID == id })
		}
	}
	// The caller's context may be over, and the builds must not be left behind.
	err := s.revise(
		func(catalog *schema.Catalog) (*schema.Edit, error) { return started.edit(catalog, conclude), nil },
		func(edit *schema.Edit) error { return s.config.Placement.EditCatalog(s.lifetime, edit) })
	catalog := s.config.Placement.Catalog()
	switch {
	case failure != nil:
		if ctx.Err() == nil && err == nil {
			_ = s.awaitPartitions(ctx, nil) // So that the caller's next write is not refused by a dropped index.
		}
		return failure
	case err != nil:
		return err
	case slices.ContainsFunc(started, func(b build) bool { return b.in(catalog) == nil }):
		return schema.Errorf(schema.CodeUnknownIndex, "the index was dropped while it was being built")
	}
	return s.awaitPartitions(ctx, nil)
}

// edit changes each of the builds that is still under way in a catalog.
func (b builds) edit(catalog *schema.Catalog, change func(*schema.Table, schema.IndexID)) *schema.Edit {
	tables := map[schema.TableID]*schema.Table{}
	for _, one := range b {
		if index := one.in(catalog); index == nil || !index.Building {
			continue
		}
		if tables[one.table] == nil {
			tables[one.table] = catalog.Table(one.table).Clone()
		}
		change(tables[one.table], one.index)
	}
	return &schema.Edit{Base: catalog.Version, Tables: slices.Collect(maps.Values(tables))}
}

// adoptBuilds finishes the builds whose node may have died. The oldest member that is up
// does so when it starts, and whenever another stops or restarts.
func (s *Service) adoptBuilds() {
	var before *messages.ClusterMap
	for {
		changed, cluster := s.config.Placement.Changed(), s.config.Placement.Map()
		oldest := slices.IndexFunc(cluster.GetMembers(), (*messages.Member).IsUp)
		if oldest >= 0 && cluster.Members[oldest].Id == s.config.Placement.Self() && lostProcess(before, cluster) {
			for _, orphan := range buildsIn(s.config.Placement.Catalog().Tables()) {
				if err := s.finish(s.lifetime, builds{orphan}); err != nil && !errors.Is(err, context.Canceled) {
					s.config.Logger.Warn("an interrupted index build failed", "error", err)
				}
			}
		}
		before = cluster
		select {
		case <-changed:
		case <-s.lifetime.Done():
			return
		}
	}
}

// lostProcess reports whether a process that was up may have ended between two maps.
func lostProcess(before, after *messages.ClusterMap) bool {
	return before == nil || slices.ContainsFunc(before.Members, func(was *messages.Member) bool {
		now := after.Member(was.Id)
		return was.IsUp() && (!now.IsUp() || now.Incarnation != was.Incarnation)
	})
}
