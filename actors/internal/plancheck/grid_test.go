package plancheck_test

import (
	"slices"

	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// grid is partitions without actors. It runs a plan one stage and one partition at a time.
type grid struct {
	catalog    *schema.Catalog
	partitions int
	// stores has one for each partition, and then the replicated one.
	stores []*store.Store
}

// inReducer stands for the reducer where a partition's number is expected.
const inReducer = -1

func newGrid(partitions int) *grid {
	g := &grid{catalog: &schema.Catalog{}, partitions: partitions}
	for range partitions + 1 {
		g.stores = append(g.stores, store.New(func() bool { return false }, nil))
	}
	return g
}

func (g *grid) define(text string) {
	statement, err := sql.Bind(text, sql.Context{Catalog: g.catalog})
	Expect(err).NotTo(HaveOccurred())
	g.apply(statement.(*sql.Define).Edit)
}

func (g *grid) apply(edit *schema.Edit) {
	for _, table := range edit.Tables {
		for i := range table.Indexes {
			table.Indexes[i].Building = false
		}
	}
	var err error
	g.catalog, err = g.catalog.Apply(edit)
	Expect(err).NotTo(HaveOccurred())
	for _, table := range edit.Tables {
		for _, s := range g.stores {
			s.Define(g.catalog.Table(table.ID))
		}
	}
}

func (g *grid) load(name string, rows []schema.Row) {
	table := g.catalog.TableNamed(schema.PublicSchema, name)
	for _, row := range rows {
		g.holder(table, row).Put(row, 1)
	}
}

// holder is the slice of a table in which a row belongs.
func (g *grid) holder(table *schema.Table, row schema.Row) *store.Table {
	return g.stores[table.Partition(row, g.partitions)].Table(table.ID)
}

// execution is one run of a plan.
type execution struct {
	*grid
	plan *messages.Plan
	env  expr.Env
	// delivered has the output of each stage: for each partition if it is repartitioned, or else all under 0.
	delivered []map[int][]*schema.Batch
	stage     *messages.Stage
	partition int
}

// ample is more memory than any query here needs.
const ample = 1 << 30

func (g *grid) run(plan *messages.Plan, arguments []schema.Value, memory int64) ([]schema.Row, error) {
	query := exec.NewMemory(memory, "").NewQuery(memory)
	defer query.Close()
	e := &execution{grid: g, plan: plan, env: expr.Env{Parameters: arguments}}
	for i, stage := range plan.Stages {
		program, err := exec.Compile(plan, i, g.catalog)
		if err != nil {
			return nil, err
		}
		e.stage, e.delivered = stage, append(e.delivered, map[int][]*schema.Batch{})
		// Two relays stand for two nodes.
		sites, relays := e.sitesOf(stage), new([2]exec.Relay)
		relays[0].Expect((len(sites) + 1) / 2)
		relays[1].Expect(len(sites) / 2)
		for run, site := range sites {
			e.partition = site
			if err := program.RunIn(&relays[run%2], &exec.Task{Host: e, Router: e, Query: query, Env: &e.env}); err != nil {
				return nil, err
			}
		}
	}
	Expect(e.sitesOf(e.stage)).To(HaveLen(1), "the last stage must run in one place")
	var rows []schema.Row
	for _, batch := range e.delivered[len(e.delivered)-1][0] {
		for i := range batch.Len {
			rows = append(rows, batch.Row(i, nil))
		}
	}
	return rows, nil
}

func (e *execution) sitesOf(stage *messages.Stage) (sites []int) {
	switch stage.Site {
	case messages.Stage_SITE_REDUCER:
		return []int{inReducer}
	case messages.Stage_SITE_ANY_PARTITION:
		return []int{e.partitions - 1}
	}
	for partition := range e.partitions {
		picked := func(pick *messages.Pick) bool { return e.partitionOf(pick) == partition }
		if stage.Site == messages.Stage_SITE_ALL_PARTITIONS || slices.ContainsFunc(stage.Picks, picked) {
			sites = append(sites, partition)
		}
	}
	return sites
}

func (e *execution) partitionOf(pick *messages.Pick) int {
	constants, err := expr.FromProtos(pick.Values)
	Expect(err).NotTo(HaveOccurred())
	values := make([]schema.Value, len(constants))
	for i, constant := range constants {
		values[i], err = expr.Evaluate(constant, &e.env)
		Expect(err).NotTo(HaveOccurred())
	}
	return schema.PartitionOfHash(schema.HashValues(values), e.partitions)
}

func (e *execution) View(table *schema.Table) store.View {
	Expect(e.partition).NotTo(Equal(inReducer), "the reducer has no tables")
	if table.Replicated {
		return store.View{Store: e.stores[e.partitions], At: schema.Latest}
	}
	return store.View{Store: e.stores[e.partition], At: schema.Latest}
}

func (e *execution) SystemView(name string) (*schema.Table, []schema.Row, error) {
	return nil, nil, schema.Errorf(schema.CodeUnknownTable, "there is no view %s", name)
}

func (e *execution) Input(stage int) exec.Source {
	switch delivered := e.delivered[stage]; e.plan.Stages[stage].Delivery {
	case messages.Stage_DELIVERY_REPARTITION:
		Expect(e.partition).NotTo(Equal(inReducer), "the reducer is no partition")
		return &batches{delivered[e.partition]}
	case messages.Stage_DELIVERY_GATHER:
		Expect(e.partition).To(Equal(inReducer), "only the reducer gathers")
		Expect(e.plan.Stages[stage].Site).NotTo(Equal(messages.Stage_SITE_REDUCER))
		defer clear(delivered) // A stream is read once.
		return &batches{delivered[0]}
	default:
		return &batches{delivered[0]}
	}
}

func (e *execution) Emit(batch *schema.Batch) error { return e.Route(0, batch) }

func (e *execution) Partitions() int { return e.partitions }

func (e *execution) Route(partition int, batch *schema.Batch) error {
	delivered := e.delivered[len(e.delivered)-1]
	delivered[partition] = append(delivered[partition], batch.Clone())
	return nil
}

func (e *execution) Checkpoint() error { return nil }

func (e *execution) Await(done <-chan struct{}) error {
	Expect(done).To(BeClosed(), "no other run is under way")
	return nil
}

type batches struct{ rest []*schema.Batch }

func (b *batches) Next() (next *schema.Batch, err error) {
	if len(b.rest) > 0 {
		next, b.rest = b.rest[0], b.rest[1:]
	}
	return next, nil
}
