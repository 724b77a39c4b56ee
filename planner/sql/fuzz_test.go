package sql_test

import (
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/planner/sql"
	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

// fuzzSeeds visit every corner of the grammar. Their tokens stand apart, so that they can be recombined.
var fuzzSeeds = []string{
	`SELECT TOP 3 DISTINCT c . * , - id :: BIGINT || 'x' AS y FROM public . Customer c WHERE name NOT LIKE ? ESCAPE '!' ORDER BY 1 DESC NULLS FIRST`,
	`SELECT * FROM Customer FULL JOIN Invoice USE INDEX ( invoice_day ) USING ( id ) NATURAL LEFT JOIN Kiwi CROSS JOIN TABLE ( n INT = ( 1 , 2 ) ) t`,
	`SELECT _key , _val FROM Invoice i , LATERAL ( SELECT i . id ) l ( n ) , ( VALUES ( 1 , NULL ) , ( 2.5 , X'00' ) ) v OFFSET 1 ROW FETCH NEXT 2 ROWS ONLY`,
	`SELECT GROUPING ( day ) , COUNT ( * ) FILTER ( WHERE id IN ( ) ) , GROUP_CONCAT ( DISTINCT id ORDER BY id SEPARATOR '-' ) FROM Invoice ` +
		`GROUP BY ROLLUP ( day , ( id , total ) ) , GROUPING SETS ( ( ) , CUBE ( customerId ) ) HAVING SUM ( total ) > ALL ( SELECT MAX ( id ) + 1 )`,
	`SELECT SUM ( total ) OVER ( w RANGE BETWEEN INTERVAL '1' DAY PRECEDING AND CURRENT ROW ) , LAG ( id , 1 ) OVER w FROM Invoice WINDOW w AS ( PARTITION BY id ORDER BY day )`,
	`WITH RECURSIVE r ( n ) AS ( SELECT 1 UNION ALL SELECT n + 1.5 FROM r WHERE n < 9 ) ( SELECT n FROM r LIMIT 1 ) INTERSECT SELECT 1 MINUS VALUES ( 2 ) LIMIT 1 , 2`,
	`SELECT CASE id WHEN 1 THEN TRIM ( BOTH 'a' FROM name ) ELSE CAST ( DATE '2031-07-09' AS VARCHAR ( 10 ) ) END FROM Customer ` +
		`WHERE ( id , name ) IN ( SELECT * FROM Kiwi ) OR NOT EXISTS ( SELECT 1 ) AND id IS DISTINCT FROM EXTRACT ( YEAR FROM SYSDATE ) FOR UPDATE`,
	`INSERT INTO Customer ( _key , name ) VALUES ( 1 , DEFAULT ) , ( 2 , 'b' ) ON DUPLICATE KEY UPDATE name = ( VALUES ( name ) )`,
	`INSERT INTO Customer DEFAULT VALUES`,
	`MERGE INTO Customer ( SELECT * FROM Customer ORDER BY id )`,
	`EXPLAIN ANALYZE WITH k AS ( SELECT 1 ) UPDATE Invoice i SET i . total = total * 2 WHERE ( id , day ) > ( 1 , ?1 ) ORDER BY - id LIMIT 5`,
	`DELETE FROM Invoice WHERE id BETWEEN 1 AND 2 IS NOT TRUE`,
	`TRUNCATE TABLE Invoice`,
	`CREATE TABLE IF NOT EXISTS s . t ( a INT AUTO_INCREMENT , b DECIMAL ( 5 , 2 ) NOT NULL DEFAULT 1 CHECK ( b > a ) , CONSTRAINT k PRIMARY KEY ( a ) , ` +
		`UNIQUE ( b ) , FOREIGN KEY ( a ) REFERENCES Customer NOT ENFORCED ) WITH "affinity_key=a"`,
	`ALTER TABLE Invoice ADD COLUMN IF NOT EXISTS x INT DEFAULT 1 , RENAME COLUMN total TO sum , ALTER id BIGINT , DROP ( x ) , DROP INDEX invoice_day`,
	`CREATE TABLE Copy ( PRIMARY KEY ( id ) ) WITH "backups=1" AS SELECT id , name FROM Kiwi`,
	`CREATE OR REPLACE VIEW v ( a ) AS SELECT id FROM Kiwi`,
	`CREATE HASH INDEX i ON Customer ( LOWER ( name ) ) , INDEX j ON / Customer c , c . name . split ( ',' ) p ( p [ * ] ) , KEY INDEX ON / Customer ( id )`,
	`CREATE UNIQUE INDEX i ON Customer ( name DESC ) INLINE_SIZE 3`,
	`DROP INDEX invoice_day ON Invoice`,
	`DROP VIEW IF EXISTS Kiwi CASCADE`,
	`SET STREAMING ON BATCH_SIZE 2`,
}

func FuzzBind(f *testing.F) {
	catalog, err := define(&schema.Catalog{}, shopScript)
	if err != nil {
		f.Fatal(err)
	}
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for text := range lex.Split(script) {
			if err := compile(catalog, text); schema.CodeOf(err) == schema.CodeInternal {
				t.Fatal(err)
			}
		}
	})
}

// Changing whole tokens gets much further into the binder than changing bytes does.
var _ = DescribeTable("A statement with shuffled tokens is planned or refused, never a crash",
	func(rounds int) {
		catalog, vocabulary := shop(""), strings.Fields(strings.Join(fuzzSeeds, " "))
		random := rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))
		for _, seed := range fuzzSeeds {
			Expect(compile(catalog, seed)).To(Succeed(), seed)
			for range rounds {
				tokens := strings.Fields(seed)
				for range 1 + random.IntN(2) {
					at, from := random.IntN(len(tokens)+1), random.IntN(len(vocabulary))
					added := vocabulary[from:min(from+random.IntN(1+random.IntN(8)), len(vocabulary))]
					tokens = slices.Replace(tokens, at, min(at+random.IntN(3), len(tokens)), added...)
				}
				text := strings.Join(tokens, " ")
				if err := compile(catalog, text); schema.CodeOf(err) == schema.CodeInternal {
					Fail(text + "\n" + err.Error())
				}
			}
		}
	},
	Entry("briefly", 300),
	Entry("at length", Label("long"), 50_000),
)

// compile binds and plans a statement, with its literals lifted and without. A panic is an internal error.
func compile(catalog *schema.Catalog, text string) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v\n%s", cause, debug.Stack())
		}
	}()
	normalized, err := sql.Normalize(text)
	if err != nil {
		return err
	}
	outline, err := lex.OutlineOf(text)
	if err != nil {
		return err
	}
	context := sql.Context{Catalog: catalog, Parameters: slices.Repeat([]schema.Type{{Kind: schema.Varchar}}, outline.Parameters)}
	statement, err := sql.Bind(text, context)
	if err != nil {
		return err
	}
	if _, err := normalized.Bind(context); err != nil {
		return fmt.Errorf("only with its literals lifted: %s", err.Error())
	}
	return plan(statement)
}

func plan(statement sql.Statement) (err error) {
	options := planner.Options{Partitions: 4}
	switch statement := statement.(type) {
	case *sql.Explain:
		err = plan(statement.Statement)
	case *sql.Query:
		_, err = planner.Plan(statement.Plan, options)
	case *sql.Write:
		_, err = planner.Plan(statement.Plan, options)
	}
	return err
}
