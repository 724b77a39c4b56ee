package coordinator

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// A plan is made again when one of its tables has grown or shrunk by this factor and by this many rows.
const (
	driftFactor = 4
	driftRows   = 100
)

// prepared is a query or a write, planned. It serves any number of statements at once.
type prepared struct {
	*fragment.Plan
	result *planner.Result
	// heading is nil for a write.
	heading   []byte
	forUpdate bool
	truncate  bool
	traced    bool
	// picks holds, for each stage, the affinity values of each partition that it picks.
	picks          [][][]expr.Expr
	everyPartition []uint32
	point          pointPlan
	// rights is what a user needs to run it.
	rights []schema.Grant

	catalogVersion uint64
	// plannedRows is how large the planner took each table to be.
	plannedRows map[*schema.Table]float64
	outdated    atomic.Bool
}

var writeKinds = map[sql.WriteKind]messages.Write_Kind{
	sql.Insert: messages.Write_INSERT, sql.Merge: messages.Write_MERGE, sql.Update: messages.Write_UPDATE,
	sql.Delete: messages.Write_DELETE, sql.Upsert: messages.Write_UPSERT,
}

// plan plans a *sql.Query or a *sql.Write that was bound in the catalog.
func (s *Service) plan(ctx context.Context, bound sql.Statement, catalog *schema.Catalog, options planner.Options) (*prepared, error) {
	cluster, err := s.clusterMap()
	if err != nil {
		return nil, err
	}
	p := &prepared{catalogVersion: catalog.Version, plannedRows: map[*schema.Table]float64{}}
	query, write := p.describe(bound)
	options.Partitions = len(cluster.Partitions) - 1
	options.Statistics = func(table *schema.Table) planner.TableStatistics {
		statistics := s.statistics.get(ctx, table, ageForPlanning)
		p.plannedRows[table] = statistics.Rows
		return statistics
	}
	if p.result, err = planner.Plan(query, options); err != nil {
		return nil, err
	}
	p.Plan = fragment.NewPlan(p.result.Plan, write, catalog, options.Partitions)
	p.everyPartition = allPartitions(options.Partitions)
	if err := p.decodePicks(); err != nil {
		return nil, err
	}
	p.classifyPoint()
	p.rights = s.rightsFor(p, query.Uses, catalog)
	return p, nil
}

func (p *prepared) describe(bound sql.Statement) (*logical.Query, *messages.Write) {
	if write, ok := bound.(*sql.Write); ok {
		p.truncate = write.Truncate
		return write.Plan, &messages.Write{Kind: writeKinds[write.Kind], Table: uint32(write.Table.ID)}
	}
	query := bound.(*sql.Query)
	p.forUpdate, p.heading = query.ForUpdate, headingOf(query.Columns...)
	return query.Plan, nil
}

func (p *prepared) decodePicks() error {
	p.picks = make([][][]expr.Expr, len(p.Stages))
	for number, stage := range p.Stages {
		for _, pick := range stage.Picks {
			values, err := expr.FromProtos(pick.Values)
			if err != nil {
				return err
			}
			p.picks[number] = append(p.picks[number], values)
		}
	}
	return nil
}

func (p *prepared) suits(catalog *schema.Catalog) bool {
	return p.catalogVersion == catalog.Version && !p.outdated.Load()
}

// hasDrifted reports, and remembers, that the tables are no longer of the sizes that the plan was made for.
func (p *prepared) hasDrifted(ctx context.Context, statistics *statistics) bool {
	for table, planned := range p.plannedRows {
		rows := statistics.get(ctx, table, ageForReuse).Rows
		if max(rows, planned) > driftFactor*min(rows, planned)+driftRows {
			p.outdated.Store(true)
		}
	}
	return p.outdated.Load()
}

// pick is the partition that owns rows with these affinity values. One that cannot be computed counts as NULL,
// since no row may ever ask for it, but an argument that is no value of the column's type is always a mistake.
func (p *prepared) pick(values []expr.Expr, env *expr.Env) (_ int, err error) {
	defer func() { // It may run on a connection's goroutine.
		if cause := recover(); cause != nil {
			err = fragment.Fault(cause)
		}
	}()
	var hash uint64
	for _, e := range values {
		value, err := expr.Evaluate(e, env)
		if schema.CodeOf(err) == schema.CodeBadValue {
			return 0, err
		} else if err != nil {
			value = schema.Value{}
		}
		hash = schema.CombineHashes(hash, value.Hash())
	}
	return schema.PartitionOfHash(hash, p.Partitions), nil
}

// partitions lists, for each stage, those that it runs on.
func (p *prepared) partitions(env *expr.Env, handy func() int) (lists [][]uint32, err error) {
	lists = make([][]uint32, len(p.Stages))
	for number := 0; number < len(lists) && err == nil; number++ {
		lists[number], err = p.partitionsOf(number, env, handy)
	}
	return lists, err
}

// partitionsOf lists those that one stage runs on. The result must not be changed.
func (p *prepared) partitionsOf(stage int, env *expr.Env, handy func() int) (list []uint32, err error) {
	switch p.Stages[stage].Site {
	case messages.Stage_SITE_ALL_PARTITIONS:
		return p.everyPartition, nil
	case messages.Stage_SITE_ANY_PARTITION:
		return []uint32{uint32(handy())}, nil
	}
	for _, values := range p.picks[stage] {
		partition, err := p.pick(values, env)
		if err != nil {
			return nil, err
		}
		list = append(list, uint32(partition))
	}
	slices.Sort(list)
	return slices.Compact(list), nil
}
