package sql_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/logical"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

// evaluate computes a constant expression.
func evaluate(expression string, arguments ...schema.Value) string {
	GinkgoHelper()
	var types []schema.Type
	for _, argument := range arguments {
		types = append(types, argument.Type())
	}
	statement, err := bindInShop("SELECT "+expression, types...)
	Expect(err).NotTo(HaveOccurred())
	item := statement.(*sql.Query).Plan.Root.(*logical.Project).Items[0]
	value, err := expr.Evaluate(item.Value, &expr.Env{Parameters: arguments})
	Expect(err).NotTo(HaveOccurred())
	return value.String()
}

var _ = Describe("The dialect", func() {
	DescribeTable("reads expressions by the standard, not as MySQL would",
		func(expression, value string) { Expect(evaluate(expression)).To(Equal(value)) },
		EntryDescription("%s is %s"),
		Entry(nil, `7 / 2`, "3"),
		Entry(nil, `1 + 2 || 3`, "33"),
		Entry(nil, `'a' || 'b' = 'ab'`, "true"),
		Entry(nil, "5 --1\n", "5"),
		Entry(nil, `5 /*! +1 */`, "5"),
		Entry(nil, `5 - -1`, "6"),
		Entry(nil, `'a\' || 'it''s'`, `a\it's`),
		Entry(nil, `N'é' || $$'$$`, "é'"),
		Entry(nil, `-9223372036854775808`, "-9223372036854775808"),
		Entry(nil, `0.1234567890123456789012345678901234567890123456789012345678901234567890123456789012345`,
			"0.1234567890123456789012345678901234567890123456789012345678901234567890123456789012345"),
		Entry(nil, `CAST(1.255 AS DECIMAL)`, "1.255"),
		Entry(nil, `CONVERT('12', SMALLINT) + '1'::INT::BIGINT`, "13"),
		Entry(nil, `CASE WHEN TRUE THEN '1' END::INT + 1`, "2"),
		Entry(nil, `CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END`, "b"),
		Entry(nil, `NOT 1 = 2 AND 2 BETWEEN 1 AND 3`, "true"),
		Entry(nil, `NULL IS DISTINCT FROM 1 + 1`, "true"),
		Entry(nil, `NULL IS NOT DISTINCT FROM NULL`, "true"),
		Entry(nil, `(NULL = 1) IS NOT TRUE`, "true"),
		Entry(nil, `'abc' LIKE 'a' || '%'`, "true"),
		Entry(nil, `'a%' LIKE 'aé%' ESCAPE 'é'`, "true"),
		Entry(nil, `'ABC' NOT ILIKE 'a%'`, "false"),
		Entry(nil, `1 NOT IN (2, NULL)`, "NULL"),
		Entry(nil, `NULL IN ()`, "false"),
		Entry(nil, `(1, 2) < (1, 3) AND (2, 0) >= (1, 9) AND (1, 2) <= (1, 2)`, "true"),
		Entry(nil, `(1, 2) > (1, 2) OR (2, 0) < (1, 9)`, "false"),
		Entry(nil, `(1, NULL) <> (2, 3)`, "true"),
		Entry(nil, `ROW(1, 2) IN ((3, 4), (1, 2))`, "true"),
		Entry(nil, `DATE '1998-12-01' - INTERVAL '90' DAY (3)`, "1998-09-02"),
		Entry(nil, `INTERVAL '2 months' + DATE '2031-12-31'`, "2032-02-29"),
		Entry(nil, `EXTRACT(YEAR FROM TIMESTAMP '2031-07-09 18:05:00')`, "2031"),
		Entry(nil, `DATEDIFF(year, DATE '2030-12-31', DATE '2031-01-01')`, "1"),
		Entry(nil, `TRIM(LEADING 'x' FROM 'xax') || TRIM(FROM ' b ') || TRIM(TRAILING FROM ' c ')`, "axb c"),
		Entry(nil, `SUBSTRING('hello' FROM 2 FOR 3) || SUBSTRING('hello' FOR 1)`, "ellh"),
		Entry(nil, `POSITION('l' IN 'hello') + abs (-1)`, "4"),
	)

	It("numbers parameters", func() {
		one, two := schema.IntValue(1), schema.IntValue(2)
		Expect(evaluate("? - ?", one, two)).To(Equal("-1"))
		Expect(evaluate("?2 - $1 + ?2", one, two)).To(Equal("3"))
	})

	It("takes a list as one parameter", func() {
		list := schema.ListValue([]schema.Value{schema.IntValue(1), schema.IntValue(2)})
		Expect(evaluate("2 IN (?1) AND 1 = ANY (?1) AND 3 NOT IN ?1", list)).To(Equal("true"))
	})

	It("lets MySQL's keywords be names", func() {
		catalog := shop(`CREATE TABLE Order (key INT PRIMARY KEY, rank INT, desc TEXT, rows INT, interval INT, position INT, _binary INT, "a ""b" INT)`)
		_, err := sql.Bind(`SELECT key, rank, desc, rows, interval + 1, position, _binary, "A ""B" FROM order ORDER BY desc DESC`, sql.Context{Catalog: catalog})
		Expect(err).NotTo(HaveOccurred())
	})

	It("names a column by its alias, its definition or its text", func() {
		statement, err := bindInShop(`SELECT NAME, c.id AS "Id", id  +  1 /* x */, _key, c.* FROM customer c`)
		Expect(err).NotTo(HaveOccurred())
		var names []string
		for _, column := range statement.(*sql.Query).Columns {
			names = append(names, column.Name)
		}
		Expect(names).To(Equal([]string{"name", "Id", "id  +  1", "_key", "id", "name", "country"}))
	})

	DescribeTable("reads commands",
		func(text string, command sql.Statement) { Expect(bindInShop(text)).To(Equal(command)) },
		EntryDescription("%[1]s"),
		Entry(nil, "BEGIN;", &sql.Begin{}),
		Entry(nil, "start transaction isolation level serializable, read only", &sql.Begin{ReadOnly: true}),
		Entry(nil, "COMMIT WORK", &sql.Commit{}),
		Entry(nil, "ROLLBACK", &sql.Rollback{}),
		Entry(nil, "USE public", &sql.Use{Schema: "PUBLIC"}),
		Entry(nil, "SET STREAMING ON BATCH_SIZE 10 ALLOW_OVERWRITE OFF ORDERED", &sql.Set{Name: "STREAMING", Value: schema.BoolValue(true)}),
		Entry(nil, "SET query_timeout = 5000", &sql.Set{Name: "QUERY_TIMEOUT", Value: schema.IntValue(5000)}),
		Entry(nil, "KILL QUERY ASYNC 'a_1'", &sql.Kill{QueryID: "a_1", Async: true}),
	)
})
