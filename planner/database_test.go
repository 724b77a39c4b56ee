package planner_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// database is a catalog with made-up statistics.
type database struct {
	catalog *schema.Catalog
	// counts has the rows of each table, and the distinct values of some "table.column"s.
	counts map[string]float64
	// ranges has the least and greatest value of some "table.column"s.
	ranges map[string][2]string
}

func newDatabase(definitions string, counts map[string]float64, ranges map[string][2]string) *database {
	GinkgoHelper()
	db := &database{catalog: &schema.Catalog{}, counts: counts, ranges: ranges}
	for text := range lex.Split(definitions) {
		statement, err := sql.Bind(text, sql.Context{Catalog: db.catalog})
		Expect(err).NotTo(HaveOccurred())
		edit := statement.(*sql.Define).Edit
		for i := range edit.Tables[0].Indexes {
			edit.Tables[0].Indexes[i].Building = false
		}
		db.catalog, err = db.catalog.Apply(edit)
		Expect(err).NotTo(HaveOccurred())
	}
	return db
}

func (db *database) statistics(table *schema.Table) planner.TableStatistics {
	statistics := planner.TableStatistics{Rows: db.counts[table.Name], Columns: map[schema.ColumnID]planner.ColumnStatistics{}}
	for _, column := range table.Columns {
		name := table.Name + "." + column.Name
		known := planner.ColumnStatistics{Distinct: db.counts[name]}
		if ends, ok := db.ranges[name]; ok {
			known.Min, known.Max = parse(ends[0], column.Type), parse(ends[1], column.Type)
		}
		statistics.Columns[column.ID] = known
	}
	return statistics
}

func parse(text string, typ schema.Type) schema.Value {
	value, err := schema.Convert(schema.StringValue(text), typ)
	Expect(err).NotTo(HaveOccurred())
	return value
}

// plan plans a query for 32 partitions. A "?" stands for an integer, and "(?)" for a list.
func (db *database) plan(text string, options planner.Options) (*planner.Result, error) {
	GinkgoHelper()
	context := sql.Context{Catalog: db.catalog}
	for _, after := range strings.Split(text, "?")[1:] {
		kind := schema.BigInt
		if strings.HasPrefix(after, ")") {
			kind = schema.JSON
		}
		context.Parameters = append(context.Parameters, schema.TypeOf(kind))
	}
	statement, err := sql.Bind(text, context)
	Expect(err).NotTo(HaveOccurred())
	options.Partitions, options.Statistics = 32, db.statistics
	return planner.Plan(statement.(*sql.Query).Plan, options)
}

func (db *database) explain(text string, options planner.Options) string {
	GinkgoHelper()
	result, err := db.plan(text, options)
	Expect(err).NotTo(HaveOccurred())
	return strings.Join(result.Explain(), "\n")
}

// newStore returns the database of the plans in testdata.
func newStore() *database {
	return newDatabase(`
		CREATE TABLE customer (id INT PRIMARY KEY, name VARCHAR NOT NULL, country VARCHAR, email VARCHAR, referrer INT);
		CREATE INDEX customer_email ON customer (email);
		CREATE TABLE invoice (id INT, customer INT, day DATE, country VARCHAR, total DECIMAL(10,2), PRIMARY KEY (id, customer))
			WITH "affinity_key=customer";
		CREATE INDEX invoice_customer ON invoice (customer, day);
		CREATE INDEX invoice_day ON invoice (day DESC);
		CREATE TABLE profile (id INT PRIMARY KEY, doc JSON, copy INT, mail VARCHAR);
		CREATE KEY INDEX profile_copy ON profile (copy);
		CREATE INDEX profile_mail ON profile (LOWER(mail));
		CREATE TABLE payment (id INT PRIMARY KEY, customer INT, amount DECIMAL(10,2));
		CREATE TABLE country (code VARCHAR PRIMARY KEY, continent VARCHAR) WITH "template=replicated";
		CREATE TABLE promotion (id INT PRIMARY KEY, country VARCHAR, rebate INT)`,
		map[string]float64{
			"customer": 1e6, "customer.country": 24, "customer.email": 1e6, "customer.name": 5e4, "customer.referrer": 1e5,
			"invoice": 7e6, "invoice.id": 7e6, "invoice.customer": 1e6, "invoice.day": 1826, "invoice.country": 24, "invoice.total": 2500,
			"profile": 1e6, "payment": 7e6, "payment.customer": 1e6,
			"country": 24, "country.continent": 5,
			"promotion": 100, "promotion.country": 24,
		},
		map[string][2]string{"invoice.day": {"2020-01-01", "2024-12-31"}, "invoice.total": {"0", "25"}})
}
