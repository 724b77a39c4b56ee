package plancheck_test

import (
	"math/rand/v2"
	"slices"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/differential"
)

var _ = Describe("Whatever the statistics and the memory, the statements that clusters are checked with agree with SQLite", func() {
	agree := func(first, end uint64) func(SpecContext) {
		return func(ctx SpecContext) {
			const queries = 50
			for seed := *firstSeed + first; seed < *firstSeed+end; seed++ {
				random := rand.New(rand.NewPCG(seed, 1))
				w := &world{random: random, grid: newGrid(oneOf(random, 1, 3, 7))}
				Expect(differential.Check(ctx, w.execute, seed, queries)).To(Succeed())
			}
		}
	}
	It("for 2,000 queries", Label("norace"), agree(0, 40))
	It("for 100,000 more", Label("long"), agree(40, 2040))
})

func (w *world) execute(text string, arguments []schema.Value) ([]schema.Row, error) {
	context := sql.Context{Catalog: w.grid.catalog}
	for _, argument := range arguments {
		context.Parameters = append(context.Parameters, argument.Type())
	}
	statement, err := sql.Bind(text, context)
	switch statement := statement.(type) {
	case *sql.Query:
		return w.answer(statement.Plan, arguments)
	case *sql.Write:
		return nil, w.write(statement, arguments)
	case *sql.Define:
		w.grid.apply(statement.Edit)
	}
	return nil, err
}

// answer leaves some queries no memory, so that a few rows spill too.
func (w *world) answer(query *logical.Query, arguments []schema.Value) ([]schema.Row, error) {
	planned, err := planner.Plan(query, w.randomOptions())
	if err != nil {
		return nil, err
	}
	return w.grid.run(planned.Plan, arguments, oneOf[int64](w.random, ample, ample, ample, 64))
}

// write never has to change a key.
func (w *world) write(statement *sql.Write, arguments []schema.Value) error {
	results, err := w.answer(statement.Plan, arguments)
	table := statement.Table
	for _, result := range results {
		row := slices.Concat(result, make(schema.Row, len(table.Columns)))[:len(table.Columns)]
		if statement.Kind != sql.Delete {
			w.grid.holder(table, row).Put(row, 1)
			continue
		}
		for i, position := range table.KeyPositions() {
			row[position] = result[i]
		}
		w.grid.holder(table, row).Delete(row, 1)
	}
	return err
}
