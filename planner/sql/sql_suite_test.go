package sql_test

import (
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

func TestSQL(t *testing.T) {
	RegisterFailHandler(Fail)
	RunSpecs(t, "SQL")
}

const shopScript = `
	CREATE TABLE Customer (id INT PRIMARY KEY, name VARCHAR(10) NOT NULL, country VARCHAR DEFAULT 'NZ');
	CREATE TABLE Invoice (id INT, customerId INT, day DATE, total DECIMAL(10,2) CHECK (total >= 0), PRIMARY KEY (id, customerId))
		WITH "affinity_key=customerId";
	CREATE INDEX invoice_day ON Invoice (day);
	CREATE VIEW Kiwi AS SELECT id, name FROM Customer WHERE country = 'NZ'`

// define runs a script of definitions on a catalog.
func define(catalog *schema.Catalog, script string) (*schema.Catalog, error) {
	for text := range lex.Split(script) {
		statement, err := sql.Bind(text, sql.Context{Catalog: catalog})
		if err != nil {
			return nil, err
		}
		if catalog, err = catalog.Apply(statement.(*sql.Define).Edit); err != nil {
			return nil, err
		}
	}
	return catalog, nil
}

// shop returns a small catalog, after any further definitions.
func shop(script string) *schema.Catalog {
	GinkgoHelper()
	catalog, err := define(&schema.Catalog{}, shopScript+";"+script)
	Expect(err).NotTo(HaveOccurred())
	return catalog
}

func bindInShop(text string, parameters ...schema.Type) (sql.Statement, error) {
	return sql.Bind(text, sql.Context{Catalog: shop(""), Parameters: parameters})
}

func failWith(code schema.Code, words string) OmegaMatcher {
	return And(MatchError(code), MatchError(ContainSubstring(words)))
}
