package sql_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("A faulty statement", func() {
	DescribeTable("gets a code, the cause, and the position marked ^",
		func(marked string, code schema.Code, words string) {
			before, after, _ := strings.Cut(marked, "^")
			_, err := bindInShop(before + after)
			Expect(err).To(failWith(code, words))
			lines := strings.Split(before, "\n")
			Expect(err.Error()).To(HavePrefix("line %d, column %d:", len(lines), 1+len([]rune(lines[len(lines)-1]))))
		},
		EntryDescription("%[1]q"),
		Entry(nil, "^SELEC 1", schema.CodeSyntax, "did you mean SELECT?"),
		Entry(nil, "SELECT 'é',\n  ^FROM Customer", schema.CodeSyntax, "expected an expression"),
		Entry(nil, "SELECT (1^", schema.CodeSyntax, "at the end of the statement"),
		Entry(nil, "SELECT ^'open", schema.CodeSyntax, "never closed"),
		Entry(nil, "SELECT ^1x", schema.CodeSyntax, "not a number"),
		Entry(nil, "SELECT 1; ^SELECT 2", schema.CodeSyntax, "second statement"),
		Entry(nil, "SELECT ?, ^?1", schema.CodeSyntax, "cannot mix"),
		Entry(nil, "SELECT '^\xff'", schema.CodeSyntax, "UTF-8"),
		Entry(nil, "SELECT 1 FROM Customer a LEFT JOIN Invoice b ^WHERE TRUE", schema.CodeSyntax, `"WHERE"`),
		Entry(nil, "SELECT 1 FROM Customer a FULL JOIN ^Invoice", schema.CodeSyntax, "needs ON"),
		Entry(nil, "SELECT 1 UNION SELECT ^1, 2", schema.CodeSyntax, "1 and 2 columns"),
		Entry(nil, "INSERT INTO Customer VALUES (^1, 'a')", schema.CodeSyntax, "number of values is 2"),
		Entry(nil, "INSERT INTO Customer (id, ^_key) VALUES (1, 1)", schema.CodeSyntax, "two values"),

		Entry(nil, "SELECT * FROM ^Custmer", schema.CodeUnknownTable, "did you mean Customer?"),
		Entry(nil, "SELECT * FROM ^pubic.Customer", schema.CodeUnknownSchema, "did you mean PUBLIC?"),
		Entry(nil, "SELECT /* a */ ^naame FROM Customer", schema.CodeUnknownColumn, "did you mean name?"),
		Entry(nil, `SELECT 1 FROM Customer WHERE name = ^"Zoe Smith"`, schema.CodeUnknownColumn, "single quotes"),
		Entry(nil, "SELECT ^Customer.id FROM Customer c", schema.CodeUnknownTable, "no table or alias Customer"),
		Entry(nil, "UPDATE Invoice SET ^totl = 1", schema.CodeUnknownColumn, "did you mean total?"),
		Entry(nil, "SELECT ^lengtt(name) FROM Customer", schema.CodeUnknownFunction, "did you mean LENGTH?"),
		Entry(nil, "SELECT ^cuont(*) FROM Customer", schema.CodeUnknownFunction, "did you mean COUNT?"),
		Entry(nil, "SELECT ^ABS(1, 2)", schema.CodeUnknownFunction, "not 2"),
		Entry(nil, "SELECT ^DATE '2031-13-01'", schema.CodeBadValue, "not a valid DATE"),
		Entry(nil, "SELECT 1 FROM Invoice USE INDEX (^invoice_dya)", schema.CodeUnknownIndex, "did you mean invoice_day?"),
		Entry(nil, "SELECT ^id FROM Customer, Invoice", schema.CodeAmbiguous, "Customer.id or Invoice.id"),
		Entry(nil, "SELECT 1 FROM Customer, ^Customer", schema.CodeAmbiguous, "named twice"),
		Entry(nil, "SELECT id FROM Customer ORDER BY ^2", schema.CodeUnknownColumn, "position 2"),

		Entry(nil, "SELECT ^name, COUNT(*) FROM Customer", schema.CodeGrouping, "name must be in GROUP BY"),
		Entry(nil, "SELECT (SELECT c.^name) FROM Customer c GROUP BY country", schema.CodeGrouping, "c.name must be"),
		Entry(nil, "SELECT 1 FROM Customer WHERE ^SUM(id) > 1", schema.CodeGrouping, "in WHERE"),
		Entry(nil, "SELECT SUM(^MAX(id)) FROM Customer", schema.CodeGrouping, "another aggregate"),
		Entry(nil, "SELECT 1 FROM Customer WHERE ^RANK() OVER () = 1", schema.CodeGrouping, "in WHERE"),
		Entry(nil, "SELECT DISTINCT name FROM Customer ORDER BY ^id", schema.CodeGrouping, "select list"),
		Entry(nil, "SELECT 1 FROM Customer WHERE ^id", schema.CodeTypeMismatch, "BOOLEAN"),
		Entry(nil, "SELECT 1, 2 + (^day * 2) FROM Invoice", schema.CodeTypeMismatch, "DATE"),
		Entry(nil, "SELECT (SELECT ^id, name FROM Customer)", schema.CodeTypeMismatch, "2 columns"),
		Entry(nil, "UPDATE Invoice SET total = ^day", schema.CodeTypeMismatch, "column total"),

		Entry(nil, "SELECT 5 ^# 3", schema.CodeUnsupported, "#"),
		Entry(nil, "SELECT 1 ^| 2", schema.CodeUnsupported, "BITOR"),
		Entry(nil, "SELECT 7 ^DIV 2", schema.CodeUnsupported, "DIV"),
		Entry(nil, "SELECT ^DISTINCT ON (id) id FROM Customer", schema.CodeUnsupported, "DISTINCT ON"),
		Entry(nil, "SELECT 1 FROM Customer ^STRAIGHT_JOIN Invoice ON TRUE", schema.CodeUnsupported, "STRAIGHT_JOIN"),
		Entry(nil, "SELECT 1 FROM Customer ^SEMI JOIN Invoice ON TRUE", schema.CodeUnsupported, "SEMI JOIN"),
		Entry(nil, "SELECT 1 FETCH FIRST 1 ROW ^WITH TIES", schema.CodeUnsupported, "WITH TIES"),
		Entry(nil, "SELECT LAG(id) ^IGNORE NULLS OVER () FROM Customer", schema.CodeUnsupported, "IGNORE NULLS"),
		Entry(nil, "SELECT day + ^INTERVAL '1-2' YEAR TO MONTH FROM Invoice", schema.CodeUnsupported, "one unit"),
		Entry(nil, "SELECT CAST(1 AS ^INT UNSIGNED)", schema.CodeUnsupported, "INT UNSIGNED"),
		Entry(nil, "DELETE FROM Customer ^RETURNING id", schema.CodeUnsupported, "RETURNING"),
		Entry(nil, "DELETE FROM ^Kiwi", schema.CodeUnsupported, "read-only"),
		Entry(nil, "INSERT INTO Customer VALUES (1, 'a', 'b') ON ^CONFLICT DO NOTHING", schema.CodeUnsupported, "ON CONFLICT"),
		Entry(nil, "MERGE INTO Customer ^KEY (id) VALUES (1, 'a', 'b')", schema.CodeUnsupported, "KEY"),
		Entry(nil, "ROLLBACK ^TO here", schema.CodeUnsupported, "savepoint"),
		Entry(nil, "WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT a.n FROM r a, ^r b) SELECT * FROM r", schema.CodeUnsupported, "second reference"),
	)

	It("must have an argument for each parameter", func() {
		_, err := bindInShop("SELECT ?, ?", schema.TypeOf(schema.Int))
		Expect(err).To(failWith(schema.CodeParameterCount, "takes 2"))
	})

	nested := func(open, inner, shut string, levels int) string {
		return strings.Repeat(open, levels) + inner + strings.Repeat(shut, levels)
	}
	doubling := "WITH t0 AS (SELECT 1 a)"
	for i := range 40 {
		doubling += fmt.Sprintf(", t%d AS (SELECT x.a FROM t%d x, t%[2]d y)", i+1, i)
	}

	DescribeTable("is refused by the limit that it passes",
		func(text func() string, limit string) {
			_, err := bindInShop(text())
			Expect(err).To(failWith(schema.CodeLimit, limit))
		},
		Entry("a long text", func() string { return "SELECT 1" + strings.Repeat(" ", schema.MaxStatementBytes) }, "statement text"),
		Entry("parentheses", func() string { return "SELECT " + nested("(", "1", ")", 1001) }, "nesting"),
		Entry("CASEs", func() string { return "SELECT " + nested("CASE WHEN TRUE THEN ", "1", " END", 1001) }, "nesting"),
		Entry("casts", func() string { return "SELECT " + nested("", "1", "::INT", 1001) }, "nesting"),
		Entry("signs", func() string { return "SELECT " + nested("- ", "1", "", 20_001) }, "operators"),
		Entry("a sum", func() string { return "SELECT " + nested("1 + ", "1", "", 20_001) }, "operators"),
		Entry("unions", func() string { return nested("SELECT 1 UNION ", "SELECT 1", "", schema.MaxRelations) }, "tables and subqueries"),
		Entry("CTEs that double", func() string { return doubling + " SELECT * FROM t40" }, "tables and subqueries"),
		Entry("operands that double", Label("norace"), func() string { return "SELECT " + nested("(", "TRUE", " BETWEEN FALSE AND TRUE)", 40) }, "repeated operands"),
		Entry("DECODEs that double", func() string { return "SELECT " + nested("DECODE(", "1", ", 1, 2, 2, 1)", 40) }, "operators"),
		Entry("a select list", func() string { return "SELECT " + nested("1, ", "1", "", schema.MaxClauseItems) }, "items of one clause"),
		Entry("a cube", func() string { return "SELECT 1 FROM Customer GROUP BY CUBE(" + nested("id, ", "id", "", 20) + ")" }, "grouping sets"),
	)

	It("is not one that only reaches the limits", func() {
		for _, expression := range []string{nested("(", "1", ")", schema.MaxNesting), nested("1 + ", "1", "", schema.MaxOperators)} {
			Expect(bindInShop("SELECT " + expression)).NotTo(BeNil())
		}
	})
})
