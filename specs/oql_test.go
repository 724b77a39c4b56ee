package specs_test

import (
	"bytes"
	"context"
	"log/slog"
	"math"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/shopspring/decimal"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/client/function"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

type (
	oqlPerson struct {
		FirstName  string `troupe:"first_name,index"`
		LastName   string
		Age        int32 `troupe:"age,index"`
		Home       *oqlPlace
		Dependents map[string]oqlChild
		Visits     []oqlPlace
		Extra      any
	}
	oqlPlace struct {
		City  string
		Since time.Time
		Rent  decimal.Decimal
		Next  *oqlPlace
	}
	oqlChild struct {
		Name    string
		Height  float32
		Weight  float64
		Serial  uint64
		Marks   map[int][]*int8
		Drawing []byte
	}
)

var _ = Describe("OQL from Go", Ordered, ContinueOnFailure, func() {
	var (
		cluster *harness.Cluster
		grid    *client.Grid
		people  *client.Cache[int64, oqlPerson]
	)
	since := time.Date(2001, 2, 3, 4, 5, 6, 7, time.UTC)
	ada := oqlPerson{
		FirstName: "Ada", LastName: "King", Age: 36, Extra: "1",
		Home: &oqlPlace{City: "London", Since: since, Rent: decimal.RequireFromString("19.99"), Next: &oqlPlace{Since: since, Rent: decimal.New(1, 0)}},
		Dependents: map[string]oqlChild{
			"son": {Name: "Byron", Height: 1.1, Weight: math.Inf(1), Serial: math.MaxUint64, Marks: map[int][]*int8{-1: {nil, new(int8(3))}, 2: nil, 3: {}}},
			"":    {Name: "Anne", Drawing: []byte{0, 255}},
		},
		Visits: []oqlPlace{},
	}
	bob := oqlPerson{FirstName: "Bob", LastName: "Ross", Age: 52}
	answer := func(ctx context.Context, text string, args ...any) (string, error) {
		return scriptAnswer(ctx, grid.OQL, text, args...)
	}

	BeforeAll(func(ctx context.Context) {
		cluster = harness.Start(harness.Options{Nodes: 3, Config: node.Config{Partitions: 7, Functions: []function.Function{
			function.Scalar("combineFullName", func(p oqlPerson) string { return p.FirstName + " " + p.LastName }),
			function.Scalar("isIn", func(p oqlPlace, city string) bool { return p.City == city }),
		}}})
		grid = cluster.Client()
		people = openCache[int64, oqlPerson](ctx, grid, "people")
		Expect(people.Put(ctx, 1, ada)).To(Succeed())
		Expect(people.Put(ctx, 2, bob)).To(Succeed())
	})

	It("gives nested values back exactly", func(ctx context.Context) {
		Expect(client.SelectOQL[oqlPerson](ctx, grid, "SELECT * FROM /people ORDER BY age")).To(Equal([]oqlPerson{ada, bob}))
		Expect(client.SelectOQL[*oqlPerson](ctx, grid, "SELECT p FROM /people p WHERE age > 40")).To(Equal([]*oqlPerson{&bob}))
		Expect(client.SelectOQL[*oqlPlace](ctx, grid, "SELECT p.home FROM /people p ORDER BY age")).To(Equal([]*oqlPlace{ada.Home, nil}))
		Expect(client.SelectOQL[oqlChild](ctx, grid, "SELECT d FROM /people p, p.dependents.values d ORDER BY d.name")).
			To(Equal([]oqlChild{ada.Dependents[""], ada.Dependents["son"]}))
		Expect(client.SelectOQL[client.Entry[int64, oqlPerson]](ctx, grid, "SELECT * FROM /people.entries e WHERE e.key = 1")).
			To(Equal([]client.Entry[int64, oqlPerson]{{Key: 1, Value: ada}}))
	})

	It("reads a cache of maps as documents, in which UNDEFINED is not NULL", func(ctx context.Context) {
		notes := openCache[string, map[string]any](ctx, grid, "notes")
		full := map[string]any{"a": nil, "b": []any{int64(1), 2.0, float32(3), "4", since, map[string]any{}}}
		Expect(notes.Put(ctx, "full", full)).To(Succeed())
		Expect(notes.Put(ctx, "none", map[string]any{})).To(Succeed())

		Expect(client.SelectOQL[map[string]any](ctx, grid, "SELECT * FROM /notes n WHERE n.b[1] = 2")).To(Equal([]map[string]any{full}))
		const attribute = "SELECT n.a FROM /notes n ORDER BY n._key"
		Expect(client.SelectOQL[any](ctx, grid, attribute)).To(Equal([]any{nil, client.Undefined{}}))
		Expect(client.SelectOQL[*int](ctx, grid, attribute)).To(Equal([]*int{nil, nil}))
		Expect(client.SelectOQL[int](ctx, grid, attribute)).Error().To(MatchError(client.ErrNotNull))
	})

	It("finds a field by its tag, its Go name or its getter", func(ctx context.Context) {
		Expect(answer(ctx, "SELECT p.first_name, p.firstName, p.getFirstName(), p.lastName, p.dependents.size FROM /people p WHERE age = 36")).
			To(Equal("('Ada', 'Ada', 'Ada', 'King', 2)"))
	})

	It("finds a nested field by its Go name as by its tag, with the same index", func(ctx context.Context) {
		type site struct {
			Town  string `troupe:"city"`
			Value int    `troupe:"worth"`
			Next  *site  `troupe:"after"`
		}
		type firm struct {
			Head   *site
			Shops  []site
			ByName map[string]site
		}
		rome := site{"Rome", 7, &site{Town: "Oslo"}}
		Expect(openCache[int, firm](ctx, grid, "firms").Put(ctx, 1, firm{&rome, []site{rome}, map[string]site{"town": rome}})).To(Succeed())
		Expect(answer(ctx, `SELECT f.head.city, f.head.town, f.head.getNext().getTown(), f.shops[0].town,
			f.byName['town'].town, f.byName.town.town, f.byName.get('town').town FROM /firms f`)).
			To(Equal("('Rome', 'Rome', 'Oslo', 'Rome', 'Rome', 'Rome', 'Rome')"))
		Expect(answer(ctx, "SELECT s.town, v.town, e.value.value, n.getValue().town FROM /firms f, f.shops s, f.byName.values v, f.byName e, f.byName.entrySet() n")).
			To(Equal("('Rome', 'Rome', 7, 'Rome')"))
		Expect(answer(ctx, "SELECT h.town FROM (SELECT DISTINCT f.head FROM /firms f) h")).To(Equal("('Rome')"))
		Expect(grid.CreateIndexes(ctx, client.RangeIndex("by_town", "s.town", "/firms f, f.shops s"))).To(Succeed())
		Expect(answer(ctx, "EXPLAIN SELECT s.worth FROM /firms f, f.shops s WHERE s.city = 'Rome'")).To(ContainSubstring("by_town"))
	})

	It("calls the methods that are registered", func(ctx context.Context) {
		Expect(answer(ctx, "SELECT p.combineFullName(), p.home.isIn($1) FROM /people p WHERE combineFullName(p) LIKE '% %' ORDER BY age", "London")).
			To(Equal("('Ada King', true), ('Bob Ross', UNDEFINED)"))
	})

	DescribeTable("takes arguments",
		func(ctx context.Context, condition string, argument any, want string) {
			Expect(answer(ctx, "SELECT p.age FROM /people p WHERE "+condition+" ORDER BY p.age", argument)).To(Equal(want))
		},
		Entry("a number of another width", "p.age = $1", 36.0, "(36)"),
		Entry("NULL", "p.home = $1", nil, "(52)"),
		Entry("UNDEFINED", "p.home.city = $1", client.Undefined{}, "(52)"),
		Entry("a time, to the nanosecond", "p.home.since > $1", since.Add(-1), "(36)"),
		Entry("a float, with a decimal", "p.home.rent = $1", 19.99, "(36)"),
		Entry("NaN, above infinity", "p.dependents['son'].weight < $1", math.NaN(), "(36)"),
		Entry("an object", "p.home = $1", ada.Home, "(36)"),
		Entry("a list", "p.age IN $1", []int{1, 52}, "(52)"),
		Entry("a list of another kind, in the same text", "p.age IN $1", []any{"52", nil, 36}, "(36)"),
		Entry("a list, negated", "NOT (p.firstName IN $1)", []string{"Ada"}, "(52)"),
		Entry("a list, for a nested field", "p.home.city IN $1", []string{"London"}, "(36)"),
		Entry("a list to iterate over", "p.age IN (SELECT n + 1 FROM $1 n)", []int{35}, "(36)"),
	)

	It("takes a cache as the region, and a limit", func(ctx context.Context) {
		ages := openCache[string, int](ctx, grid, "ages")
		Expect(ages.Put(ctx, "Cy", 20)).To(Succeed())
		for range 6 { // Some node gets both, and must not reuse its plan.
			Expect(answer(ctx, "SELECT * FROM $1.keySet k ORDER BY k LIMIT $2", people, 1)).To(Equal("(1)"))
			Expect(answer(ctx, "SELECT * FROM $1.keySet k ORDER BY k LIMIT $2", ages, 1)).To(Equal("('Cy')"))
		}
		Expect(answer(ctx, "SELECT * FROM $1 a WHERE a > 19", ages)).To(Equal("(20)"))
	})

	It("tells a wrong count of arguments from a wrong type", func(ctx context.Context) {
		Expect(answer(ctx, "SELECT * FROM /people WHERE age > $2", 1)).Error().To(MatchError(client.ErrParameterCount))
		Expect(answer(ctx, "SELECT * FROM /people WHERE age > $1", "old")).Error().To(MatchError(client.ErrTypeMismatch))
		Expect(answer(ctx, "SELECT * FROM $1 p", 7)).Error().To(MatchError(client.ErrTypeMismatch))
		Expect(answer(ctx, "SELECT * FROM $1 p", "people")).Error().To(MatchError(client.ErrTypeMismatch))
	})

	It("plans typed fields just as SQL does", func(ctx context.Context) {
		for _, condition := range []string{"p._key = 1", "p.age > 40 AND p.age <= 60", "p.first_name LIKE 'A%'"} {
			inSQL, err := client.Select[string](ctx, grid, "EXPLAIN SELECT p.age FROM oqlPerson p WHERE "+condition)
			Expect(err).NotTo(HaveOccurred())
			inOQL, err := client.SelectOQL[string](ctx, grid, "EXPLAIN SELECT p.age FROM /people p WHERE "+condition)
			Expect(err).NotTo(HaveOccurred())
			Expect(inOQL).To(HaveLen(len(inSQL)))
			Expect(strings.Join(inOQL, "\n")).NotTo(Or(ContainSubstring("KEY OF"), ContainSubstring("CAST")))
		}
	})

	It("uses the hinted index, and traces it", func(ctx context.Context) {
		for _, index := range []string{"oqlPerson_age_IDX", "oqlPerson_first_name_IDX"} {
			rows, err := grid.OQL(ctx, "<trace> <hint '"+index+"', 'none'> SELECT * FROM /people WHERE age = 36 AND firstName = 'Ada'")
			Expect(err).NotTo(HaveOccurred())
			for rows.Next() {
			}
			Expect(rows.Trace().Elapsed).To(BeNumerically(">", 0))
			Expect(rows.Trace().Rows).To(BeEquivalentTo(1))
			Expect(rows.Trace().Indexes).To(Equal(map[string]uint64{index: 1}))
		}
	})

	It("sees its transaction's writes", func(ctx context.Context) {
		tx, err := grid.Begin(ctx)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(tx.Rollback)
		Expect(people.In(tx).Put(ctx, 3, bob)).To(Succeed())
		Expect(client.SelectOQL[int](ctx, tx, "/people.size")).To(Equal([]int{3}))
	})

	It("stops at its time-out", func(ctx context.Context) {
		Expect(answer(ctx, "SELECT COUNT(*) FROM $1 a, $1 b, $1 c, $1 d", make([]int, 1000), client.Timeout(50*time.Millisecond))).
			Error().To(MatchError(schema.CodeTimeout))
	})

	It("runs from the command line", func() {
		result := harness.Run("sql", "--addr", cluster.Addresses()[0], "--oql", "--format", "csv",
			"-e", "IMPORT a.Person; <trace> SELECT p.firstName, p.home.city FROM /people p ORDER BY p.age")
		Expect(result.Stdout).To(Equal("firstName,city\nAda,London\nBob,UNDEFINED\n"))
		Expect(result.Stderr).To(ContainSubstring("rows: 2"))
	})
})

var _ = It("logs every OQL query when the node is set to trace", func(ctx context.Context) {
	log := gbytes.NewBuffer()
	grid := harness.Start(harness.Options{Adjust: func(_ int, config *node.Config) {
		config.TraceOQL, config.Logger = true, slog.New(slog.NewTextHandler(log, nil))
	}}).Client()
	mustExec(ctx, grid, "CREATE TABLE t (id INT PRIMARY KEY, n INT)")
	for range 2 {
		Expect(scriptAnswer(ctx, grid.OQL, "SELECT * FROM /t WHERE id = 1")).To(BeEmpty())
	}
	Eventually(func() int { return bytes.Count(log.Contents(), []byte("query traced")) }).Should(Equal(2))
})
