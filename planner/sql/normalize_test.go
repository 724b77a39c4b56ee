package sql_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/schema"
)

var _ = Describe("Normalize", func() {
	normalize := func(text string) *sql.Normalized {
		GinkgoHelper()
		normalized, err := sql.Normalize(text)
		Expect(err).NotTo(HaveOccurred())
		return normalized
	}

	DescribeTable("lifts only the literals whose value decides nothing about the plan",
		func(text, lifted string) {
			normalized := normalize(text)
			var literals []string
			for _, literal := range normalized.Literals {
				literals = append(literals, literal.String())
			}
			Expect(strings.Join(literals, " ")).To(Equal(lifted))
			Expect(normalized.Bind(sql.Context{Catalog: shop("")})).NotTo(BeNil())
		},
		EntryDescription("%[1]s"),
		Entry(nil, "SELECT 1 FROM Invoice WHERE id = 2 AND total BETWEEN 3 AND 4.5 AND customerId IN (6, 7) LIMIT 8", "2 3 4.5 6 7"),
		Entry(nil, "INSERT INTO Customer VALUES (1, 'a', 'b'), (2, UPPER('c'), NULL)", "1 a b 2"),
		Entry(nil, "INSERT INTO Invoice (id) VALUES (1) ON DUPLICATE KEY UPDATE day = VALUES(day), total = ROUND(total, 2)", "1"),
		Entry(nil, "UPDATE Invoice SET total = ROUND(total, 1), day = '2031-07-09' WHERE id > 3 + 4", "2031-07-09"),
		Entry(nil, "SELECT id > 1, (SELECT 2 FROM Kiwi WHERE id = 3) FROM Customer WHERE name LIKE 'a%' GROUP BY id > 1 HAVING id > 1 ORDER BY 1", ""),
		Entry(nil, "SELECT name IS DISTINCT FROM 'a' OR id = 1 FROM Customer", ""),
	)

	It("gives one key to statements that differ only in such literals' values", func() {
		key := normalize("SELECT name FROM Customer WHERE id = 1").Key
		Expect(normalize("SELECT name FROM Customer WHERE id = 23").Key).To(Equal(key))
		for _, other := range []string{"1.5", "'1'", "?"} {
			Expect(normalize("SELECT name FROM Customer WHERE id = " + other).Key).NotTo(Equal(key))
		}
	})

	It("counts only the user's parameters", func() {
		normalized := normalize("SELECT 1 FROM Customer WHERE id = 7 AND name = ?")
		_, err := normalized.Bind(sql.Context{Catalog: shop("")})
		Expect(err).To(failWith(schema.CodeParameterCount, "takes 1"))
	})

	It("has no key for a definition", func() {
		Expect(normalize("CREATE VIEW v AS SELECT 1 FROM Customer WHERE id = 7")).To(And(HaveField("Key", ""), HaveField("Literals", BeEmpty())))
	})
})
