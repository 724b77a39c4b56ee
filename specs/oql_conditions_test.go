package specs_test

import (
	"context"
	"fmt"
	"math/rand/v2"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// oqlConditions draws conditions over a user u and a document d of the corpus.
type oqlConditions struct{ *rand.Rand }

func (g oqlConditions) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g oqlConditions) operand() string {
	return g.oneOf("u.id", "u.age", "u.score", "u.balance", "u.firstName", "u.active", "u.joined", "u.tags", "u.nothing",
		"u.address.city", "u.address.zip", "u.name['middle']", "u.tags[1]", "u.firstName.length()", "u.age - 35", "NVL(u.age, d.v)",
		"d.v", "d.v", "d.w", "d.v + 1", "d.v.toString()", "1", "2.5", "36L", "'1'", "'Bob'", "TRUE", "NULL", "UNDEFINED", "DATE '2021-06-01'")
}

func (g oqlConditions) condition(depth int) string {
	switch kind := g.IntN(6 + 3*depth); {
	case kind < 3:
		return g.operand() + g.oneOf(" = ", " <> ", " = ", " <> ", " < ", " <= ", " > ", " >= ") + g.operand()
	case kind == 3:
		return g.operand() + " LIKE " + g.oneOf("'%'", "'B%'", "'_'")
	case kind == 4:
		return fmt.Sprintf("%s IN SET(%s, %s)", g.operand(), g.operand(), g.operand())
	case kind == 5:
		return g.operand() + " IN " + g.oneOf("u.tags", "d.v", "/docs.keySet", "(SELECT x.v FROM /docs x)", "(SELECT x.age FROM /users x)")
	case kind < 9:
		return "NOT (" + g.condition(depth-1) + ")"
	default:
		return "(" + g.condition(depth-1) + g.oneOf(" AND ", " OR ") + g.condition(depth-1) + ")"
	}
}

// A filter is lowered to whatever indexes and kernels can serve, and a projection to the rules as they are written.
var _ = It("keeps in OQL's WHERE exactly the rows for which the condition's value is TRUE", func(ctx context.Context) {
	grid := harness.Start(harness.Options{Config: node.Config{Partitions: 2}}).Client()
	runOQLFile(ctx, grid.Query, "fixture.sql")
	runOQLFile(ctx, grid.Query, "indexes.sql")
	type verdict struct {
		Pair  int
		Holds bool
	}
	generator := oqlConditions{rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))}
	for range 500 {
		condition := generator.condition(2)
		const query = "SELECT pair: u.id * 10 + d.id, holds: %s FROM /users u, /docs d WHERE %s ORDER BY pair"
		all, err := client.SelectOQL[verdict](ctx, grid, fmt.Sprintf(query, condition, "TRUE"))
		kept, filterErr := client.SelectOQL[verdict](ctx, grid, fmt.Sprintf(query, "TRUE", condition))
		if err != nil {
			Expect([]error{err, filterErr}).To(HaveEach(MatchError(client.ErrTypeMismatch)), condition)
			continue
		}
		var want []verdict
		for _, v := range all {
			if v.Holds {
				want = append(want, v)
			}
		}
		Expect(kept, filterErr).To(Equal(want), condition)
	}
})
