package specs_test

import (
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

const (
	endlessJoin    = "SELECT COUNT(*) FROM pebble a, pebble b, pebble c, pebble d WHERE a.id + b.id + c.id + d.id = -1"
	endlessNumbers = "WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r"
	endlessResult  = "SELECT a.id, b.id, c.id FROM pebble a, pebble b, pebble c"
)

// layPebbles makes a table with ids from 0 to 9,999.
func layPebbles(w *wire) {
	GinkgoHelper()
	w.run(
		`CREATE TABLE digit (d INT PRIMARY KEY) WITH "template=replicated"`,
		"INSERT INTO digit VALUES (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)",
		"CREATE TABLE pebble (id INT PRIMARY KEY, shade INT, twin INT)",
		`INSERT INTO pebble SELECT n, MOD(n, 10), 9999 - n
		 FROM (SELECT 1000*a.d + 100*b.d + 10*c.d + d.d AS n FROM digit a, digit b, digit c, digit d) numbers`,
	)
}

// expectNothingHeld waits until only the query that asks is open on any node.
func expectNothingHeld(w *wire) {
	GinkgoHelper()
	Eventually(w.rows).WithArguments("SELECT SUM(statements), SUM(open_queries), SUM(query_memory) FROM SYS.NODE_METRICS").
		Should(Equal([]string{"(1, 0, 0)"}))
}

var _ = Describe("Statements on three nodes", Ordered, ContinueOnFailure, func() {
	var (
		cluster  *harness.Cluster
		w, other *wire
	)
	BeforeAll(func() {
		cluster = harness.Start(harness.Options{Nodes: 3})
		w, other = dialWire(cluster.Node(0).Address()), dialWire(cluster.Node(1).Address())
		layPebbles(w)
	})
	AfterEach(func() { expectNothingHeld(w) })

	idOf := func(text, state string) (id string) {
		GinkgoHelper()
		Eventually(func() ([]string, error) {
			rows, err := other.rows(fmt.Sprintf("SELECT query_id FROM SYS.SQL_QUERIES WHERE sql = '%s' AND state = '%s'", text, state))
			id = strings.Trim(strings.Join(rows, ""), "()")
			return rows, err
		}).Should(HaveLen(1))
		return id
	}

	Describe("that need one partition", func() {
		It("read the same from a new plan as from a cached one, on any node", func() {
			for id := range int64(40) {
				want := []string{fmt.Sprintf("(%d)", 9999-id)}
				Expect(w.rows("SELECT twin FROM pebble WHERE id = ?", id)).To(Equal(want))
				Expect(other.rows(fmt.Sprintf("SELECT twin FROM pebble WHERE id = %d", id))).To(Equal(want))
				Expect(w.rows("SELECT COUNT(*) FROM digit WHERE d < ?", id)).To(Equal([]string{fmt.Sprintf("(%d)", min(id, 10))}))
			}
			Expect(w.rows("SELECT twin FROM pebble WHERE id = ?", -1)).To(BeEmpty())
			w.run("CREATE TABLE void (id INT PRIMARY KEY)")
			Expect(w.rows("SELECT * FROM void WHERE id = 'abc'")).Error().To(MatchError(schema.CodeBadValue))
			Expect(w.rows("SELECT twin / (id - 5) FROM pebble WHERE id = ?", 6)).To(HaveLen(1))
			Expect(w.rows("SELECT twin / (id - 5) FROM pebble WHERE id = ?", 5)).Error().To(MatchError(schema.CodeDivisionByZero))
		})

		It("write, keep constraints, and move a row whose key changes", func() {
			w.run("CREATE TABLE jug (id INT PRIMARY KEY, litres INT CHECK (litres < 500))")
			for id := range int64(20) {
				Expect(w.rows("INSERT INTO jug VALUES (?, ?)", id, id)).To(BeEmpty())
				Expect(w.rows("INSERT INTO jug VALUES (?, ?)", id, 7)).Error().To(MatchError(schema.CodeDuplicateKey))
				Expect(w.rows("UPDATE jug SET litres = litres + ? WHERE id = ?", 1, id)).To(BeEmpty())
				Expect(w.rows("UPDATE jug SET litres = litres + ? WHERE id = ?", 500, id)).Error().To(MatchError(schema.CodeCheck))
				Expect(w.rows("UPDATE jug SET id = id + 100 WHERE id = ?", id)).To(BeEmpty())
				Expect(other.rows("SELECT litres FROM jug WHERE id = ?", id+100)).To(Equal([]string{fmt.Sprintf("(%d)", id+1)}))
			}
			for id := range 10 {
				Expect(w.start(&messages.QueryRequest{Text: fmt.Sprint("DELETE FROM jug WHERE id = ", 100+id)}).page().RowsAffected).To(BeEquivalentTo(1))
			}
			Expect(w.rows("SELECT COUNT(*), MIN(id), SUM(litres) FROM jug")).To(Equal([]string{"(10, 110, 155)"}))
		})

		It("are paged when their result turns out to be long", func() {
			w.run(`CREATE TABLE heap (pile INT, id INT, PRIMARY KEY (pile, id)) WITH "affinity_key=pile"`,
				"INSERT INTO heap SELECT CASE WHEN id < 3 THEN 1 ELSE 2 END, id FROM pebble")
			for range 3 {
				Expect(w.rows("SELECT id FROM heap WHERE pile = ?", 1)).To(HaveLen(3))
				Expect(w.rows("SELECT id FROM heap WHERE pile = ?", 2)).To(HaveLen(9997))
			}
		})
	})

	It("move rows between nodes for a join that is not colocated", func() {
		Expect(w.rows("SELECT COUNT(*), SUM(a.id + b.id) FROM pebble a JOIN pebble b ON a.twin = b.twin")).To(Equal([]string{"(10000, 99990000)"}))
		Expect(w.rows(`SELECT COUNT(*) FROM (SELECT DISTINCT a.twin, REPEAT('x', 100 + d) FROM pebble a, digit) wide`)).To(Equal([]string{"(100000)"}))
	})

	It("say in EXPLAIN ANALYZE what each operator did, even one that a LIMIT cut short", func() {
		Expect(w.rows("EXPLAIN ANALYZE SELECT shade, COUNT(*) FROM pebble GROUP BY shade")).To(ContainElement(MatchRegexp(`pebble.*10,?000`)))
		Expect(w.rows("EXPLAIN ANALYZE " + endlessResult + " LIMIT 5")).NotTo(BeEmpty())
	})

	Describe("with a long result", func() {
		It("send a page for each request, of the size asked for and in order", func() {
			cursor := w.start(&messages.QueryRequest{Text: "SELECT id FROM pebble WHERE id < 6 ORDER BY id DESC", PageRows: 3})
			first := cursor.page()
			Expect(rowsOfPage(first)).To(Equal([]string{"(5)", "(4)", "(3)"}))
			Expect(cursor.pages).To(BeEmpty())
			second := cursor.more().page()
			Expect(rowsOfPage(second)).To(Equal([]string{"(2)", "(1)", "(0)"}))
			Expect([]bool{first.Last, second.Last}).To(Equal([]bool{false, true}))
			Expect(cursor.more().page().Error.Err()).To(MatchError(schema.CodeUnknownCursor))
		})

		It("read one snapshot, however slowly", func() {
			w.run("CREATE TABLE scroll (id INT PRIMARY KEY, words VARCHAR)", "INSERT INTO scroll SELECT id, REPEAT('a', 600) FROM pebble")
			cursor := w.start(&messages.QueryRequest{Text: "SELECT words || 'z' FROM scroll"})
			first := rowsOfPage(cursor.page())
			other.run("DELETE FROM scroll WHERE id < 5000", "ALTER TABLE scroll ADD COLUMN seal INT")
			Expect(cursor.more().all()).To(HaveLen(10_000 - len(first)))
		})

		It("free everything when the client cancels, or its connection drops", func() {
			for range 100 {
				cursor := w.start(&messages.QueryRequest{Text: "SELECT * FROM pebble", PageRows: 1})
				Expect(rowsOfPage(cursor.page())).To(HaveLen(1))
				cursor.cancel()
			}
			expectNothingHeld(w)
			dropped := dialWire(cluster.Node(2).Address())
			Expect(dropped.start(&messages.QueryRequest{Text: endlessResult}).page().Last).To(BeFalse())
			dropped.start(&messages.QueryRequest{Text: endlessJoin})
			dropped.Close()
		})
	})

	Describe("that never end", func() {
		It("stop at their time-out", func() {
			Expect(w.start(&messages.QueryRequest{Text: endlessJoin, TimeoutMillis: 100}).all()).Error().To(MatchError(schema.CodeTimeout))
			Expect(w.rowsIn(1, "SET QUERY_TIMEOUT = 100")).To(BeEmpty())
			Expect(w.rowsIn(1, endlessNumbers+" ORDER BY n LIMIT 1")).Error().To(MatchError(schema.CodeTimeout))
		})

		It("stop when killed from another node, and let other statements by meanwhile", func() {
			cursor := w.start(&messages.QueryRequest{Text: endlessJoin})
			id := idOf(endlessJoin, "RUNNING")
			Expect(w.rows("SELECT COUNT(*) FROM pebble")).To(Equal([]string{"(10000)"}))
			other.run("KILL QUERY " + id)
			Expect(cursor.all()).Error().To(MatchError(schema.CodeCanceled))
			Expect(other.rows("KILL QUERY " + id)).Error().To(MatchError(schema.CodeBadArgument))
		})

		It("let go at once when killed while their client is not reading", func() {
			cursor := w.start(&messages.QueryRequest{Text: endlessResult})
			cursor.page()
			other.run("KILL QUERY " + idOf(endlessResult, "WAITING FOR CLIENT"))
			expectNothingHeld(w)
			Expect(cursor.more().page().Error.Err()).To(MatchError(schema.CodeCanceled))
		})

		It("make later ones queue", func() {
			var cursors []*wireCursor
			Eventually(func() ([]string, error) {
				cursors = append(cursors, w.start(&messages.QueryRequest{Text: endlessJoin}))
				return w.rows("SELECT state FROM SYS.SQL_QUERIES")
			}).Should(ContainElement("('QUEUED')"))
			last := w.start(&messages.QueryRequest{Text: "SELECT MAX(id) FROM pebble"})
			for _, cursor := range cursors {
				cursor.cancel()
			}
			Expect(last.all()).To(Equal([]string{"(9999)"}))
		})
	})

	Describe("in a session", func() {
		It("see their transaction's writes, which nobody else does before COMMIT", func() {
			w.run("CREATE TABLE note (id INT PRIMARY KEY, d INT)")
			for _, text := range []string{"BEGIN", "INSERT INTO note VALUES (1, 10), (2, 3)", "INSERT INTO digit VALUES (10)"} {
				Expect(w.rowsIn(2, text)).To(BeEmpty())
			}
			Expect(w.rowsIn(2, "INSERT INTO note VALUES (3, 0), (1, 0)")).Error().To(MatchError(schema.CodeDuplicateKey))
			Expect(w.rowsIn(2, "SELECT id FROM note JOIN digit USING (d)")).To(ConsistOf("(1)", "(2)"))
			Expect(w.rows("SELECT id FROM note")).To(BeEmpty())
			for _, text := range []string{"DELETE FROM digit WHERE d = 10", "COMMIT"} {
				Expect(w.rowsIn(2, text)).To(BeEmpty())
			}
			Expect(other.rows("SELECT id FROM note JOIN digit USING (d)")).To(ConsistOf("(2)"))
		})

		It("may write while a result is open, which does not change", func() {
			Expect(w.rowsIn(3, "BEGIN")).To(BeEmpty())
			cursor := w.start(&messages.QueryRequest{Text: "SELECT id FROM pebble WHERE id < 100", PageRows: 10, Session: 3})
			cursor.page()
			Expect(w.rowsIn(3, "DELETE FROM pebble WHERE id < 100")).To(BeEmpty())
			Expect(cursor.more().all()).To(HaveLen(90))
			Expect(w.rowsIn(3, "TRUNCATE TABLE pebble")).To(BeEmpty())
			Expect(w.rowsIn(3, "SELECT COUNT(*) FROM pebble")).To(Equal([]string{"(0)"}))
			Expect(w.Send(&messages.CloseSession{Session: 3})).To(Succeed())
			Expect(w.rows("SELECT COUNT(*) FROM pebble")).To(Equal([]string{"(10000)"}))
		})

		It("are refused what makes no sense there", func() {
			Expect(w.rows("BEGIN")).Error().To(MatchError(schema.CodeTransactionState))
			Expect(w.rowsIn(4, "SET NONSENSE = 1")).Error().To(MatchError(schema.CodeUnsupported))
			Expect(w.rowsIn(4, "BEGIN")).To(BeEmpty())
			Expect(w.rowsIn(4, "BEGIN")).Error().To(MatchError(schema.CodeTransactionState))
			Expect(w.rowsIn(4, "DROP TABLE pebble")).Error().To(MatchError(schema.CodeTransactionState))
			Expect(w.rowsIn(4, "ROLLBACK")).To(BeEmpty())
		})
	})

	Describe("in the system views", func() {
		It("find the catalog and the cluster", func() {
			w.run("CREATE UNIQUE INDEX pebble_twin ON pebble (twin DESC)")
			Expect(w.rows("SELECT table_name, cache_mode FROM SYS.TABLES WHERE table_name IN ('digit', 'pebble')")).
				To(ConsistOf("('digit', 'REPLICATED')", "('pebble', 'PARTITIONED')"))
			Expect(w.rows("SELECT index_name, columns, is_unique FROM SYS.INDEXES WHERE table_name = 'pebble' AND NOT is_pk")).
				To(ConsistOf("('pebble_twin', 'twin DESC', true)"))
			Expect(w.rows("SELECT column_name FROM SYS.TABLE_COLUMNS WHERE table_name = 'pebble' AND pk")).To(ConsistOf("('id')"))
			Expect(w.rows(`SELECT COUNT(*), COUNT(DISTINCT address) FROM SYS.PARTITION_STATES JOIN SYS.NODES USING (node_id)
				WHERE is_primary AND NOT is_replicated`)).To(ConsistOf("(32, 3)"))
			w.run("SELECT * FROM SYS.SCHEMAS", "SELECT * FROM SYS.VIEWS", "SELECT * FROM SYS.SQL_QUERIES", "SELECT * FROM SYS.SQL_QUERIES_HISTORY")
		})

		It("are counted, on whichever node they ran", func() {
			const text = "SELECT SUM(1000 / (shade + ?)) FROM pebble"
			Expect(w.rows(text, 1)).To(HaveLen(1))
			Expect(other.rows(text, 2)).To(HaveLen(1))
			Expect(w.rows("SELECT SUM(executions), SUM(rows_scanned) FROM SYS.SQL_QUERIES_HISTORY WHERE sql = '" + text + "'")).To(ConsistOf("(2, 20000)"))
			Expect(other.rows(text, 0)).Error().To(MatchError(schema.CodeDivisionByZero))
			Expect(w.rows("SELECT SUM(failures) FROM SYS.SQL_QUERIES_HISTORY WHERE sql = '" + text + "'")).To(ConsistOf("(1)"))
		})
	})
})
