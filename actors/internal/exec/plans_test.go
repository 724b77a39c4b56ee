package exec_test

import (
	"errors"
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/actors/internal/exec"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/differential"
)

// grid runs SQL over some partitions in one goroutine. It lies to the planner about
// the size of each table, so that small tables get every kind of plan that large ones do,
// and it leaves some queries no memory, so that they spill too.
type grid struct {
	random  *rand.Rand
	catalog *schema.Catalog
	// stores has the partitions and then the replicated tables.
	stores  []*store.Store
	version schema.Version
}

func newGrid(seed uint64) *grid {
	g := &grid{random: rand.New(rand.NewPCG(seed, 1)), catalog: &schema.Catalog{}}
	for range []int{1, 3, 7}[seed%3] + 1 {
		g.stores = append(g.stores, store.New(func() bool { return false }))
	}
	return g
}

func (g *grid) partitions() int { return len(g.stores) - 1 }

func (g *grid) execute(text string, arguments []schema.Value) ([]schema.Row, error) {
	context := sql.Context{Catalog: g.catalog}
	for _, argument := range arguments {
		context.Parameters = append(context.Parameters, argument.Type())
	}
	statement, err := sql.Bind(text, context)
	switch statement := statement.(type) {
	case *sql.Query:
		return g.query(statement.Plan, arguments)
	case *sql.Write:
		return nil, g.write(statement, arguments)
	case *sql.Define:
		g.define(statement.Edit)
	}
	return nil, err
}

func (g *grid) define(edit *schema.Edit) {
	for _, table := range edit.Tables {
		for i := range table.Indexes {
			table.Indexes[i].Building = false
		}
	}
	g.catalog = must(g.catalog.Apply(edit))
	for _, table := range edit.Tables {
		for _, partition := range g.stores {
			partition.Define(g.catalog.Table(table.ID))
		}
	}
}

// write never has to change a key.
func (g *grid) write(statement *sql.Write, arguments []schema.Value) error {
	rows, err := g.query(statement.Plan, arguments)
	table := statement.Table
	for _, result := range rows {
		g.version++
		row := slices.Concat(result, make(schema.Row, len(table.Columns)))[:len(table.Columns)]
		if statement.Kind != sql.Delete {
			g.stores[table.Partition(row, g.partitions())].Table(table.ID).Put(row, g.version)
			continue
		}
		for i, position := range table.KeyPositions() {
			row[position] = result[i]
		}
		g.stores[table.Partition(row, g.partitions())].Table(table.ID).Delete(row, g.version)
	}
	return err
}

func (g *grid) query(query *logical.Query, arguments []schema.Value) ([]schema.Row, error) {
	sizes := map[schema.TableID]planner.TableStatistics{}
	for _, table := range g.catalog.Tables() {
		sizes[table.ID] = planner.TableStatistics{Rows: []float64{3, 1e3, 1e5, 1e7}[g.random.IntN(4)]}
	}
	planned, err := planner.Plan(query, planner.Options{
		Partitions: g.partitions(), Statistics: func(table *schema.Table) planner.TableStatistics { return sizes[table.ID] },
	})
	if err != nil {
		return nil, err
	}
	shared := exec.NewMemory(ample, "").NewQuery([]int64{ample, ample, ample, 64}[g.random.IntN(4)])
	defer shared.Close()
	run := &stageRun{world: &world{env: expr.Env{Parameters: arguments}}, grid: g, stages: planned.Plan.GetStages()}
	for stage := range run.stages {
		run.stage, run.delivered = stage, append(run.delivered, make([][]*schema.Batch, g.partitions()))
		program, err := exec.Compile(planned.Plan, stage, g.catalog)
		for _, run.partition = range run.sites() {
			if err == nil {
				err = program.Run(&exec.Task{Host: run, Query: shared, Env: &run.env})
			}
		}
		if err != nil {
			return nil, err
		}
	}
	return run.output, nil
}

// stageRun hosts the stages of a plan one after the other.
type stageRun struct {
	*world
	grid             *grid
	stages           []*messages.Stage
	stage, partition int
	// delivered has, for each stage, the batches that each partition may read.
	delivered [][][]*schema.Batch
}

func (r *stageRun) sites() (partitions []int) {
	switch stage := r.stages[r.stage]; stage.GetSite() {
	case messages.Stage_SITE_ALL_PARTITIONS:
		return r.grid.random.Perm(r.grid.partitions())
	case messages.Stage_SITE_PICKED_PARTITIONS:
		for _, pick := range stage.GetPicks() {
			var values schema.Row
			for _, e := range must(expr.FromProtos(pick.GetValues())) {
				value, _ := expr.Evaluate(e, &r.env)
				values = append(values, value)
			}
			partitions = append(partitions, schema.PartitionOfHash(schema.HashValues(values), r.grid.partitions()))
		}
		return slices.Compact(slices.Sorted(slices.Values(partitions)))
	default:
		return []int{0}
	}
}

func (r *stageRun) View(table *schema.Table) store.View {
	if table.Replicated {
		return store.View{Store: r.grid.stores[r.grid.partitions()], At: schema.Latest}
	}
	return store.View{Store: r.grid.stores[r.partition], At: schema.Latest}
}

func (r *stageRun) Input(stage int) exec.Source { return &batches{r.delivered[stage][r.partition]} }

func (r *stageRun) Emit(batch *schema.Batch) error {
	stage, delivered := r.stages[r.stage], r.delivered[r.stage]
	deliver := func(partition int, batch *schema.Batch) error {
		delivered[partition] = append(delivered[partition], batch.Clone())
		return nil
	}
	switch {
	case r.stage == len(r.stages)-1:
		return r.world.Emit(batch)
	case stage.GetDelivery() == messages.Stage_DELIVERY_REPARTITION:
		router := exec.NewRouter(stage.GetPartitionBy(), len(delivered), deliver)
		return errors.Join(router.Consume(batch), router.Flush())
	}
	for partition := range delivered {
		delivered[partition] = append(delivered[partition], batch.Clone())
	}
	return nil
}

var _ = Describe("the plans for tables of any size", func() {
	const queriesPerSeed = 50
	agree := func(first, end uint64) func(SpecContext) {
		return func(ctx SpecContext) {
			for seed := first; seed < end; seed++ {
				Expect(differential.Check(ctx, newGrid(seed).execute, seed, queriesPerSeed)).To(Succeed())
			}
		}
	}
	It("agree with SQLite on 2,000 generated queries", Label("norace"), agree(0, 40))
	It("agree with SQLite on 100,000 more", Label("long"), agree(40, 2040))
})
