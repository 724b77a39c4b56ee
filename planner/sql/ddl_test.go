package sql_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("A definition", func() {
	table := func(name, script string) *schema.Table { return shop(script).TableNamed("PUBLIC", name) }

	It("takes Ignite's parameters", func() {
		city := table("City", `CREATE TABLE City (id INT(11), code CHAR(3), size LONG, PRIMARY KEY (id, code))
			WITH "template=partitioned, backups=2, affinityKey=CODE, wrap_value,
			      CACHE_NAME=Towns, KEY_TYPE=demo.CityKey, VALUE_TYPE=demo.City"`)
		Expect(city.Types()).To(Equal([]schema.Type{{Kind: schema.Int}, {Kind: schema.Varchar, Size: 3}, {Kind: schema.BigInt}}))
		Expect(city.AffinityPositions()).To(Equal([]int{1}))
		Expect([]any{city.Backups, city.Cache, city.KeyType, city.ValueType}).To(Equal([]any{2, "Towns", "demo.CityKey", "demo.City"}))
	})

	It("gives a table without a primary key a hidden one", func() {
		log := table("Log", `CREATE TABLE Log (line TEXT) WITH "template=REPLICATED"`)
		Expect(log.Column(log.Key[0])).To(And(HaveField("Hidden", true), HaveField("Generated", true)))
		Expect(log).To(And(HaveField("Replicated", true), HaveField("Cache", "SQL_PUBLIC_LOG")))
	})

	It("builds an index only where there may be rows", func() {
		pet := table("Pet", `CREATE TABLE Pet (tag INT UNIQUE, a INT, b INT); CREATE INDEX ON Pet (a, b DESC) INLINE_SIZE 8 PARALLEL 2`)
		Expect(pet.Indexes).To(HaveExactElements(
			And(HaveField("Name", "Pet_tag_IDX"), HaveField("Unique", true), HaveField("Building", false)),
			And(HaveField("Name", "Pet_a_b_IDX"), HaveField("Building", true),
				HaveField("Columns", []schema.IndexColumn{{Column: 2}, {Column: 3, Descending: true}})),
		))
	})

	It("adds, drops and widens columns", func() {
		customer := table("Customer", `ALTER TABLE Customer ADD (a INT NOT NULL DEFAULT 2 + 3, b INT, c INT);
			ALTER TABLE Customer DROP COLUMN b, c; ALTER TABLE Customer ALTER COLUMN id SET DATA TYPE BIGINT`)
		Expect(customer.Columns).To(HaveLen(4))
		Expect(customer.Columns[0].Type.Kind).To(Equal(schema.BigInt))
		fill, _, err := schema.ReadValue(customer.ColumnNamed("a").Fill)
		Expect(fill.String(), err).To(Equal("5"))
	})

	It("keeps a CHECK on a renamed column", func() {
		stay := table("Stay", `CREATE TABLE Stay (date DATE CHECK (date > DATE '2000-01-01')); ALTER TABLE Stay RENAME COLUMN date TO "first day"`)
		checks, err := sql.Checks(stay)
		Expect(err).NotTo(HaveOccurred())
		Expect(expr.EvaluateRow(checks[0], nil, schema.Row{schema.NumberValue(schema.Date, 0)})).To(Equal(schema.BoolValue(false)))
	})

	It("drops dependent views only when asked", func() {
		Expect(shop("CREATE VIEW Some AS SELECT id FROM Kiwi; DROP TABLE Customer CASCADE").Views()).To(BeEmpty())
		_, err := sql.Bind("SELECT * FROM Kiwi", sql.Context{Catalog: shop("DROP TABLE Customer")})
		Expect(err).To(failWith(schema.CodeUnknownTable, "in view Kiwi"))
	})

	DescribeTable("has nothing to do",
		func(text string) {
			statement, err := bindInShop(text)
			Expect(err).NotTo(HaveOccurred())
			Expect(statement.(*sql.Define).Edit.IsEmpty()).To(BeTrue())
		},
		EntryDescription("%s"),
		Entry(nil, "CREATE TABLE IF NOT EXISTS customer (x INT)"),
		Entry(nil, "CREATE INDEX IF NOT EXISTS invoice_day ON Invoice (total)"),
		Entry(nil, "CREATE VIEW IF NOT EXISTS Kiwi AS SELECT 1"),
		Entry(nil, "ALTER TABLE IF EXISTS Nothing ADD x INT"),
		Entry(nil, "DROP TABLE IF EXISTS Nothing, nowhere.Nothing"),
		Entry(nil, "DROP INDEX IF EXISTS nothing"),
	)

	DescribeTable("is refused",
		func(script string, code schema.Code, words string) {
			_, err := define(shop(""), script)
			Expect(err).To(failWith(code, words))
		},
		EntryDescription("%[1]s"),
		Entry(nil, "CREATE TABLE KIWI (x INT)", schema.CodeAlreadyExists, "PUBLIC.KIWI"),
		Entry(nil, "CREATE TABLE t (x INT, X INT)", schema.CodeAlreadyExists, "column X"),
		Entry(nil, "CREATE TABLE t (_key INT)", schema.CodeBadDefinition, "cannot be declared"),
		Entry(nil, "CREATE TABLE t (x INT PRIMARY KEY, y INT PRIMARY KEY)", schema.CodeBadDefinition, "already has a primary key"),
		Entry(nil, "CREATE TABLE t (x GEOMETRY)", schema.CodeUnsupported, "GEOMETRY"),
		Entry(nil, "CREATE TABLE t (x INT DEFAULT 'many')", schema.CodeBadValue, "column x"),
		Entry(nil, "CREATE TABLE t (x INT REFERENCES Customer (id) ON DELETE CASCADE)", schema.CodeUnsupported, "NOT ENFORCED"),
		Entry(nil, "CREATE TABLE t (x INT CHECK (x IN (SELECT id FROM Customer)))", schema.CodeUnsupported, "subquery in CHECK"),
		Entry(nil, `CREATE TABLE t (x INT) WITH "bakups=1"`, schema.CodeBadDefinition, "did you mean backups?"),
		Entry(nil, `CREATE TABLE t (x INT) WITH "backups=1, BACKUPS=2"`, schema.CodeBadDefinition, "twice"),
		Entry(nil, `CREATE TABLE t (x INT) WITH "encrypted"`, schema.CodeUnsupported, "encryption"),
		Entry(nil, `CREATE TABLE t (x INT PRIMARY KEY, y INT) WITH "affinity_key=y"`, schema.CodeBadDefinition, "primary key"),
		Entry(nil, "CREATE TABLE sys.t (x INT)", schema.CodeBadDefinition, "read-only"),
		Entry(nil, "CREATE SPATIAL INDEX ON Customer (name)", schema.CodeUnsupported, "spatial"),
		Entry(nil, "CREATE INDEX invoice_day ON Customer (name)", schema.CodeAlreadyExists, "invoice_day"),
		Entry(nil, "CREATE VIEW v AS DELETE FROM Customer", schema.CodeBadDefinition, "only reads"),
		Entry(nil, "CREATE VIEW v AS SELECT * FROM Kiwi; CREATE OR REPLACE VIEW Kiwi AS SELECT * FROM v", schema.CodeBadDefinition, "itself"),
		Entry(nil, "ALTER TABLE Customer ADD x INT NOT NULL", schema.CodeBadDefinition, "DEFAULT"),
		Entry(nil, "ALTER TABLE Customer ADD x TIMESTAMP DEFAULT CURRENT_TIMESTAMP", schema.CodeUnsupported, "not a constant"),
		Entry(nil, "ALTER TABLE Customer ADD CHECK (id > 0)", schema.CodeUnsupported, "existing table"),
		Entry(nil, "ALTER TABLE Customer ALTER COLUMN name VARCHAR(5)", schema.CodeBadDefinition, "only be widened"),
		Entry(nil, "ALTER TABLE Customer DROP id", schema.CodeBadDefinition, "primary key"),
		Entry(nil, "ALTER TABLE Invoice DROP day", schema.CodeBadDefinition, "index invoice_day"),
		Entry(nil, "ALTER TABLE Invoice DROP total", schema.CodeBadDefinition, "Invoice_CHECK"),
		Entry(nil, "DROP TABLE Customer RESTRICT", schema.CodeBadDefinition, "view Kiwi"),
		Entry(nil, "DROP VIEW Customer", schema.CodeBadDefinition, "DROP TABLE"),
	)
})
