package specs_test

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type (
	resident struct {
		Login   string
		Age     int `troupe:"age,index"`
		Address residence
		Pets    []pet
		Name    map[string]string
		Tags    map[string]int
	}
	residence struct{ City, Street string }
	pet       struct{ Name string }
)

func residentNumber(i int) resident {
	return resident{
		Login: fmt.Sprint("r", i), Age: i % 50, Address: residence{fmt.Sprint("city", i%20), fmt.Sprint("street", i%7)},
		Pets: []pet{{fmt.Sprint("pet", i)}, {fmt.Sprint("pet", i+1)}, {fmt.Sprint("pet", i)}},
		Name: map[string]string{"first": fmt.Sprint("f", i), "last": "l"}, Tags: map[string]int{fmt.Sprint("t", i%10): i},
	}
}

var _ = Describe("Indexes on expressions", Ordered, ContinueOnFailure, func() {
	var (
		cluster   *harness.Cluster
		grid      *client.Grid
		residents *client.Cache[string, resident]
	)
	definitions := []client.IndexDefinition{
		client.RangeIndex("city", "r.address.city", "/residents r"),
		client.HashIndex("street", "address.street", "/residents"),
		client.RangeIndex("pet", "p.name", "/residents r, r.pets p"),
		client.RangeIndex("names", "r.name['first', 'middle']", "/residents r"),
		client.RangeIndex("tags", "r.tags[*]", "/residents r"),
		client.KeyIndex("login", "r.login", "/residents r"),
	}
	BeforeAll(func(ctx context.Context) {
		cluster = harness.Start(harness.Options{Nodes: 3, Durable: true, Config: node.Config{Partitions: 4, FailureTimeout: harness.SteadyFailure}})
		grid = cluster.Client()
		residents = openCache[string, resident](ctx, grid, "residents")
		all := map[string]resident{}
		for i := range 200 {
			all[fmt.Sprint("r", i)] = residentNumber(i)
		}
		Expect(residents.PutAll(ctx, all)).To(Succeed())
		Expect(grid.CreateIndexes(ctx, definitions...)).To(Succeed())
		Expect(grid.CreateIndexes(ctx, definitions...)).To(Succeed())
	})

	DescribeTable("serve a query whatever its aliases",
		func(ctx context.Context, rest, access string, count int, args ...any) {
			hint, rest, _ := strings.Cut(rest, "FROM")
			query := hint + "SELECT COUNT(*) FROM" + rest
			Expect(explanationOf(ctx, grid.OQL, query, args...)).To(MatchRegexp(`Scan \S+ ?` + access + `( where|  \[)`))
			Expect(client.SelectOQL[int](ctx, grid, query, args...)).To(Equal([]int{count}))
		},
		Entry("a path", "FROM /residents x WHERE x.getAddress().city = $1", "by index city", 10, "city3"),
		Entry("a range", "FROM /residents WHERE address.city > 'city7' AND address.city < 'city9'", "by index city", 10),
		Entry("a prefix", "FROM /residents WHERE address.city LIKE 'city1%'", "by index city", 110),
		Entry("a list", "FROM /residents WHERE address.city IN $1", "by index city", 20, []string{"city1", "city2", "city1"}),
		Entry("a hash", "FROM /residents x WHERE x.address.street = 'street6'", "by index street", 28),
		Entry("no hash for a range", "FROM /residents x WHERE x.address.street > 'street5'", "", 28),
		Entry("a collection", "FROM /residents x, x.pets y WHERE y.name = 'pet5'", "by index pet", 3),
		Entry("several elements of a row", "FROM /residents x, x.pets y WHERE y.name IN SET('pet5', 'pet6')", "by index pet", 6),
		Entry("a chosen key", "FROM /residents x WHERE x.name['first'] = 'f9'", "by index names", 1),
		Entry("no other key", "FROM /residents x WHERE x.name['last'] = 'l'", "", 200),
		Entry("any key", "FROM /residents x WHERE x.tags[$1] >= 150", "by index tags", 5, "t3"),
		Entry("the entry's key", "FROM /residents x WHERE x.login = $1", "by key", 1, "r5"),
		Entry("AND", "FROM /residents WHERE address.city = 'city3' AND address.street = 'street3'", "by index city and index street", 2),
		Entry("OR", "FROM /residents x, x.pets y WHERE y.name = 'pet0' OR x.login = 'r9' OR x.address.city = 'city3'",
			"by index pet or key or index city", 35),
		Entry("no OR with an arm that has none", "FROM /residents WHERE address.city = 'city3' OR name['last'] = ''", "", 10),
		Entry("a hint", "<hint 'city'> FROM /residents WHERE address.city = 'city3' AND address.street = 'street3'", "by index city", 2),
		Entry("a hint that does not fit", "<hint 'pet'> FROM /residents WHERE address.city = 'city3'", "by index city", 10),
	)

	It("reads only the rows that the indexes find", func(ctx context.Context) {
		rows, err := grid.OQL(ctx, "<trace> SELECT login FROM /residents WHERE address.city >= 'city8' AND address.city <= 'city8'")
		Expect(err).NotTo(HaveOccurred())
		for rows.Next() {
		}
		Expect(rows.Trace().Indexes).To(Equal(map[string]uint64{"city": 10}))
	})

	It("keeps a key index true", func(ctx context.Context) {
		Expect(schema.CodeOf(residents.Put(ctx, "other", residentNumber(1)))).To(Equal(schema.CodeCheck))
		err := grid.CreateIndexes(ctx, client.RangeIndex("kept", "name['last']", "/residents"), client.KeyIndex("untrue", "address.city", "/residents"))
		Expect(err).To(MatchError(ContainSubstring("breaks key index untrue")))
		Expect(answerOf(ctx, grid, "SELECT * FROM SYS.INDEXES WHERE INDEX_NAME IN ('kept', 'untrue')")).To(BeEmpty())
	})

	DescribeTable("give the same answers for a map that is NULL, lacks a key or has NULL there", func(ctx context.Context, index string) {
		mustExec(ctx, grid, "DROP TABLE IF EXISTS maps", "CREATE TABLE maps (id INT PRIMARY KEY, note VARCHAR, m JSON)",
			`INSERT INTO maps (id, m) VALUES (1, NULL), (2, '{"a":"x"}'), (3, '{"k":null}'), (4, '{"k":"x"}'), (5, '{"k":"y"}')`,
			"CREATE INDEX maps_m ON /maps ("+index+")")
		const query = "SELECT id FROM /maps WHERE m['k'] %s ORDER BY id"
		Expect(client.SelectOQL[int](ctx, grid, fmt.Sprintf(query, "!= 'x'"))).To(Equal([]int{1, 2, 3, 5}))
		Expect(client.SelectOQL[int](ctx, grid, fmt.Sprintf(query, "= null"))).To(Equal([]int{2, 3}))
		Expect(client.SelectOQL[int](ctx, grid, fmt.Sprintf(query, "= 'x'"))).To(Equal([]int{4}))
	}, Entry("with no index on it", "note"), Entry("with one on the key", "m['k']"), Entry("with one on all keys", "m[*]"))

	It("serves SQL, through changes to the table", func(ctx context.Context) {
		mustExec(ctx, grid, "CREATE TABLE gears (id INT PRIMARY KEY, name VARCHAR, teeth INT, bore INT)",
			"INSERT INTO gears VALUES (1, 'Spur', 12, 1), (2, 'Worm', 0, 2), (3, 'SPUR', 6, 3)",
			"CREATE INDEX ON gears (teeth), INDEX ON gears (bore), INDEX lowered ON gears (LOWER(name)), INDEX pitch ON gears (36 / teeth)")
		Expect(explanationOf(ctx, grid.Query, "SELECT id FROM gears WHERE teeth = 6 OR bore = 2")).To(ContainSubstring("by index gears_teeth_IDX or index gears_bore_IDX"))

		By("failing for a row whose expression fails, as a scan would")
		_, err := answerOf(ctx, grid, "SELECT id FROM gears WHERE 36 / teeth = 3")
		Expect(schema.CodeOf(err)).To(Equal(schema.CodeDivisionByZero))

		mustExec(ctx, grid, "ALTER TABLE gears RENAME COLUMN name TO kind", "DROP INDEX gears_bore_IDX", "ALTER TABLE gears DROP bore",
			"ALTER TABLE gears ALTER teeth TYPE BIGINT", "UPDATE gears SET kind = 'spur', teeth = 5000000000 WHERE id = 2")
		const query = "SELECT id FROM gears WHERE LOWER(kind) = 'spur' AND 36 / teeth < 6 ORDER BY id"
		Expect(explanationOf(ctx, grid.Query, query)).To(ContainSubstring("index lowered"))
		Expect(client.Select[int](ctx, grid, query)).To(Equal([]int{1, 2}))
		Expect(grid.Exec(ctx, "ALTER TABLE gears DROP kind")).Error().To(MatchError(ContainSubstring("part of index lowered")))
	})

	DescribeTable("refuse", func(ctx context.Context, definition string, code schema.Code, args ...any) {
		_, err := grid.Exec(ctx, "CREATE "+definition, args...)
		Expect(schema.CodeOf(err)).To(Equal(code), "%v", err)
	},
		Entry("an unknown region", "INDEX i ON /nothing n (n.a)", schema.CodeUnknownTable),
		Entry("an unknown field", "INDEX i ON /residents r (r.nothing)", schema.CodeUnknownColumn),
		Entry("a second region", "INDEX i ON /residents r, /maps m (m.id)", schema.CodeBadDefinition),
		Entry("no expression", "INDEX i ON /residents r", schema.CodeSyntax),
		Entry("an open parenthesis", "INDEX i ON /residents r (r.age", schema.CodeSyntax),
		Entry("a name twice", "INDEX i ON /residents (age), INDEX i ON /residents (login)", schema.CodeAlreadyExists),
		Entry("a parameter", "INDEX i ON /residents r (r.tags[$1])", schema.CodeBadDefinition, "t1"),
		Entry("a subquery", "INDEX i ON maps ((SELECT 1) + id)", schema.CodeUnsupported),
		Entry("an aggregate", "INDEX i ON /maps (MAX(id))", schema.CodeGrouping),
		Entry("the time", "INDEX i ON maps (note || NOW())", schema.CodeBadDefinition),
		Entry("a constant", "INDEX i ON maps (1 + 1)", schema.CodeBadDefinition),
		Entry("uniqueness", "UNIQUE INDEX i ON maps (LOWER(note))", schema.CodeUnsupported),
		Entry("a key among many values", "KEY INDEX i ON /residents r, r.pets p (p.name)", schema.CodeBadDefinition),
	)

	It("has them again after a restart", func(ctx context.Context) {
		cluster.KillAll()
		cluster.StartAll()
		grid = cluster.Client()
		Expect(client.SelectOQL[string](ctx, grid, "SELECT DISTINCT r.login FROM /residents r, r.pets p WHERE p.name = 'pet5'")).To(ConsistOf("r4", "r5"))
		Expect(answerOf(ctx, grid, "SELECT INDEX_TYPE, COLUMNS FROM SYS.INDEXES WHERE INDEX_NAME = 'pet'")).To(ConsistOf(ContainSubstring("p.name FROM /residents r, r.pets p")))
	})
})
