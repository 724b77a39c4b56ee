package sql_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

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
		`GROUP BY ROLLUP ( day , ( id , total ) ) , GROUPING SETS ( ( ) , CUBE ( customerId ) ) HAVING SUM ( total ) > ALL ( SELECT MAX ( day ) - day )`,
	`SELECT SUM ( total ) OVER ( w RANGE BETWEEN INTERVAL '1' DAY PRECEDING AND CURRENT ROW ) , LAG ( id , 1 ) OVER w FROM Invoice WINDOW w AS ( PARTITION BY id ORDER BY day )`,
	`WITH RECURSIVE r ( n ) AS ( SELECT 1 UNION ALL SELECT n + 1.5 FROM r WHERE n < 9 ) ( SELECT n FROM r LIMIT 1 ) INTERSECT SELECT 1 MINUS VALUES ( 2 ) LIMIT 1 , 2`,
	`SELECT CASE id WHEN 1 THEN TRIM ( BOTH 'a' FROM name ) ELSE CAST ( DATE '2031-07-09' AS VARCHAR ( 9 ) ) END FROM Customer ` +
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
	`CREATE OR REPLACE VIEW v ( a ) AS SELECT id FROM Kiwi`,
	`CREATE UNIQUE INDEX i ON Customer ( name DESC ) INLINE_SIZE 3`,
	`DROP INDEX invoice_day ON Invoice`,
	`DROP VIEW IF EXISTS Kiwi CASCADE`,
	`SET STREAMING ON BATCH_SIZE 2`,
}

// FuzzBind changes the seeds byte by byte.
func FuzzBind(f *testing.F) {
	check := newChecker(f)
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(check)
}

// FuzzBindTokens replaces, inserts and removes whole tokens, which gets much further into the binder.
func FuzzBindTokens(f *testing.F) {
	check, vocabulary := newChecker(f), strings.Fields(strings.Join(fuzzSeeds, " "))
	for i := range fuzzSeeds {
		f.Add(uint8(i), []byte{1, 2, 0, 3})
	}
	f.Fuzz(func(t *testing.T, seed uint8, edits []byte) {
		tokens := strings.Fields(fuzzSeeds[int(seed)%len(fuzzSeeds)])
		for ; len(edits) >= 4; edits = edits[4:] {
			at, from := int(edits[0])%(len(tokens)+1), (int(edits[1])<<8|int(edits[2]))%len(vocabulary)
			removed, added := int(edits[3]&3), int(edits[3]>>2&7)
			tokens = slices.Replace(tokens, at, min(at+removed, len(tokens)), vocabulary[from:min(from+added, len(vocabulary))]...)
		}
		check(t, strings.Join(tokens, " "))
	})
}

// newChecker returns a test that binding gives a statement or a coded error, the same with literals lifted or not.
func newChecker(f *testing.F) func(*testing.T, string) {
	catalog, err := define(&schema.Catalog{}, shopScript)
	if err != nil {
		f.Fatal(err)
	}
	return func(t *testing.T, script string) {
		for text := range lex.Split(script) {
			normalized, err := sql.Normalize(text)
			if err == nil {
				context := sql.Context{Catalog: catalog, Parameters: slices.Repeat([]schema.Type{{Kind: schema.Varchar}}, normalized.Parameters)}
				_, err = sql.Bind(text, context)
				if _, lifted := normalized.Bind(context); err == nil && lifted != nil {
					t.Fatalf("%q fails only when normalized: %v", text, lifted)
				}
			}
			if coded, ok := errors.AsType[*schema.Error](err); err != nil && (!ok || coded.Code == schema.CodeInternal) {
				t.Fatalf("%q: %v", text, err)
			}
		}
	}
}
