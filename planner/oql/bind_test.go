package oql_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/oql"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// corpus is the tables and the queries of the product's specs.
type corpus struct {
	catalog *schema.Catalog
	queries []string
}

func readCorpus(g Gomega) corpus {
	statementsOf := func(pattern string) (statements []string) {
		files, _ := filepath.Glob("../../specs/testdata/oql/" + pattern)
		g.Expect(files).NotTo(BeEmpty())
		for _, file := range files {
			script, err := os.ReadFile(file)
			g.Expect(err).NotTo(HaveOccurred())
			statements = slices.AppendSeq(statements, lex.Split(string(script)))
		}
		return statements
	}
	c := corpus{catalog: &schema.Catalog{}, queries: statementsOf("*.oql")}
	for _, text := range statementsOf("fixture.sql") {
		statement, err := sql.Bind(text, sql.Context{Catalog: c.catalog})
		g.Expect(err).NotTo(HaveOccurred())
		if define, ok := statement.(*sql.Define); ok {
			c.catalog, err = c.catalog.Apply(define.Edit)
			g.Expect(err).NotTo(HaveOccurred())
		}
	}
	return c
}

// plan gives a query as many arguments as it takes, if that is few.
func (c corpus) plan(text string) (lines []string, err error) {
	arguments := []schema.Value{schema.IntValue(1), schema.ListValue([]schema.Value{schema.IntValue(2)}), schema.StringValue("/users")}
	var query *oql.Query
	for count := range len(arguments) + 1 {
		if query, err = oql.Bind(text, oql.Context{Catalog: c.catalog, Arguments: arguments[:count]}); schema.CodeOf(err) != schema.CodeParameterCount {
			break
		}
	}
	if err != nil || query.Plan == nil {
		return nil, err
	}
	result, err := planner.Plan(query.Plan, planner.Options{Partitions: 4})
	if err != nil {
		return nil, err
	}
	return result.Explain(), nil
}

// FuzzBind looks for a text that makes the parser, the binder or the planner panic or fail without a cause.
func FuzzBind(f *testing.F) {
	c := readCorpus(NewWithT(f))
	for _, query := range c.queries {
		f.Add(query)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := c.plan(text); schema.CodeOf(err) == schema.CodeInternal {
			t.Fatal(err)
		}
	})
}

var _ = Describe("Bind", func() {
	var c corpus
	BeforeEach(func() { c = readCorpus(Default) })

	It("plans or refuses whatever is spliced together from the corpus", func() {
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		pick := func() []string { return strings.Fields(c.queries[random.IntN(len(c.queries))]) }
		for range 20_000 {
			words, other := pick(), append(pick(), "$1", "$2", "$3")
			at, from := random.IntN(len(words)), random.IntN(len(other))
			text := strings.Join(slices.Replace(words, at, min(at+random.IntN(3), len(words)), other[from:min(from+random.IntN(4), len(other))]...), " ")
			var err error
			Expect(func() { _, err = c.plan(text) }).NotTo(Panic(), text)
			Expect(schema.CodeOf(err)).NotTo(Equal(schema.CodeInternal), text)
		}
	})

	DescribeTable("refuses a text past a limit",
		func(text string) { Expect(c.plan(text)).Error().To(MatchError(schema.CodeLimit)) },
		Entry("parentheses", strings.Repeat("(", 1001)+"1"+strings.Repeat(")", 1001)),
		Entry("brackets", strings.Repeat("a[", 2000)),
		Entry("NOT", strings.Repeat("NOT ", 2000)+"TRUE"),
		Entry("signs", strings.Repeat("- ", 2000)+"a"),
		Entry("a sum", "1"+strings.Repeat(" + 1", schema.MaxOperators+1)),
		Entry("a path", "SELECT d"+strings.Repeat(".a", schema.MaxOperators+1)+" FROM /docs d"),
		Entry("projections", "SELECT 1"+strings.Repeat(", 1", schema.MaxClauseItems)+" FROM /docs"),
		Entry("structs that double", strings.Repeat("SELECT a: x, b: x FROM (", 40)+"/users"+strings.Repeat(") x", 40)),
	)

	It("points at the fault", func() {
		_, err := c.plan("SELECT *\nFROM /users u\nWHERE u.age < 'x'")
		Expect(fmt.Sprint(err)).To(HavePrefix("line 3, column 13"))
	})

	DescribeTable("gives a typed field the comparison that SQL would",
		func(condition, scan string) {
			Expect(c.plan("SELECT u.id FROM /users u WHERE " + condition)).To(ContainElement(ContainSubstring(scan)))
		},
		Entry(nil, "u.id = $1", "map on 1 partition"),
		Entry(nil, "u.id IN SET(1, 2)", "map on at most 2 partitions"),
		Entry(nil, "u.balance > 19.99", "balance > 19.99"),
		Entry(nil, "u.age = NULL", "age IS NULL"),
		Entry(nil, "u.age <> 3", "age <> 3 OR age IS NULL"),
	)
})
