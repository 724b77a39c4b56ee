package specs_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/troupe-db/troupe/remote/client"
	"github.com/troupe-db/troupe/remote/node"
	"github.com/troupe-db/troupe/specs/internal/harness"
)

// twinIndexes are on the table "indexed", which gets the same writes as "bare".
const twinIndexes = `CREATE INDEX by_n ON indexed (n), HASH INDEX by_s ON indexed (s), INDEX by_quotient ON indexed (12 / n),
	INDEX by_upper ON /indexed p (p.s.toUpperCase()),
	INDEX by_a ON /indexed p (p.doc.a),
	HASH INDEX by_b ON /indexed p (p.doc.b),
	INDEX by_member ON /indexed p (p.doc.m[*]),
	HASH INDEX by_chosen ON /indexed p (p.doc.c['a', 'b']),
	INDEX by_kid ON /indexed p, p.doc.kids q (q.a),
	INDEX by_kid_member ON /indexed p, p.doc.kids q (q.m[*]),
	INDEX by_toy ON /indexed p, p.doc.kids q, q.toys r (r),
	INDEX by_value ON /indexed p, p.doc.m.values q (q)`

// nestedData draws documents in which anything may be missing or of another kind, and queries over them.
type nestedData struct{ oqlConditions }

func (g nestedData) scalar() string {
	return g.oneOf("0", "1", "1.0", "2.5", "-3", `"x"`, `"xy"`, `"1"`, `""`, "true", "null", "[1]", "{}")
}

// collection gives most of some items between brackets, or now and then a scalar.
func (g nestedData) collection(brackets string, items ...string) string {
	if g.IntN(10) == 0 {
		return g.scalar()
	}
	var kept []string
	for _, item := range items {
		if g.IntN(4) > 0 {
			kept = append(kept, item)
		}
	}
	return brackets[:1] + strings.Join(kept, ",") + brackets[1:]
}

func (g nestedData) object(more ...string) string {
	return g.collection("{}", append(more, `"a":`+g.scalar(), `"b":`+g.scalar())...)
}

func (g nestedData) document() string {
	kid := func() string {
		return g.object(`"m":`+g.object(), `"toys":`+g.collection("[]", g.scalar(), g.scalar()))
	}
	return g.object(`"m":`+g.object(), `"c":`+g.object(), `"kids":`+g.collection("[]", kid(), kid(), kid()))
}

// write has TABLE in place of a table's name, as the queries do.
func (g nestedData) write() string {
	id, n, s := g.IntN(120), g.oneOf("NULL", "1", "2", "3", "4"), g.oneOf("NULL", "'x'", "'X'", "'xy'")
	return g.oneOf(
		fmt.Sprintf("MERGE INTO TABLE VALUES (%d, %s, %s, '%s')", id, n, s, g.document()),
		fmt.Sprintf("MERGE INTO TABLE VALUES (%d, %s, %s, '%s')", id, n, s, g.document()),
		fmt.Sprintf("UPDATE TABLE SET doc = '%s' WHERE id = %d", g.document(), id),
		fmt.Sprintf("UPDATE TABLE SET n = %s WHERE id = %d OR s = %s AND n = 4", n, id, s),
		fmt.Sprintf("DELETE FROM TABLE WHERE id = %d", id))
}

func (g nestedData) joined(depth int, leaf func() string) string {
	if depth == 0 || g.IntN(3) == 0 {
		return g.oneOf("", "", "", "", "", "", "", "NOT ") + "(" + leaf() + ")"
	}
	return "(" + g.joined(depth-1, leaf) + g.oneOf(" AND ", " OR ") + g.joined(depth-1, leaf) + ")"
}

func (g nestedData) oql() string {
	from, subjects := "", []string{"u.doc.a", "u.doc.b", "u.doc.m['a']", "u.doc.m['b']", "u.doc.m['A']", "u.doc.c['a']", "u.doc.c['b']"}
	switch g.IntN(6) {
	case 0:
		from, subjects = ", u.doc.kids k", []string{"k.a", "k.a", "k.m['a']", "u.doc.a"}
	case 1:
		from, subjects = ", u.doc.kids k, u.doc.kids j, j.toys t", []string{"k.a", "j.a", "t", "t", "u.doc.b"}
	case 2:
		from, subjects = ", u.doc.m.values v", []string{"v", "v", "u.doc.m['a']"}
	}
	value := func() string { return g.oneOf("0", "1", "1.0", "2.5", "'x'", "'1'", "''", "TRUE") }
	return "<trace> SELECT u.id FROM /TABLE u" + from + " WHERE " + g.joined(2, func() string {
		subject := g.oneOf(subjects...)
		return g.oneOf(
			subject+" = "+value(), subject+" = "+value(), subject+g.oneOf(" < ", " <= ", " > ", " >= ", " <> ")+value(),
			subject+g.oneOf(" = NULL", " = UNDEFINED", " = $1", " = $2", " IN $3", " LIKE 'x%'", " IN SET(1, 'x')", " IN SET(NULL, 0)"),
			g.oneOf("u.id = 7", "u.n = 2", "u.n > 3", "u.s = 'x'", "u.s = NULL", "u.s.toUpperCase() = 'X'", "u.doc.m[$2] = 1"))
	}) + " AND IS_DEFINED(SET($1, $2, $3)) ORDER BY u.id"
}

func (g nestedData) sql() string {
	return "SELECT id FROM TABLE WHERE " + g.joined(2, func() string {
		return g.oneOf("id = 7", "id IN (1, 2)", "n = 2", "n IS NULL", "n > 3", "s = 'x'", "s IS NULL", "s > 'x'", "12 / n = 4", "12 / n BETWEEN 3 AND 4.5")
	}) + " ORDER BY id"
}

type twinQuerier interface {
	client.OQLQuerier
	Query(ctx context.Context, text string, args ...any) (*client.Rows, error)
}

var _ = It("never lets an index change an answer, through updates and deletes of nested data", func(ctx context.Context) {
	grid := harness.Start(harness.Options{Config: node.Config{Partitions: 2}}).Client()
	g, used := nestedData{oqlConditions{rand.New(rand.NewPCG(uint64(GinkgoRandomSeed()), 0))}}, map[string]bool{}
	ask := func(run language, text, table string, args ...any) (answer []string) {
		rows, err := run(ctx, strings.Replace(text, "TABLE", table, 1), args...)
		Expect(err).NotTo(HaveOccurred(), text)
		for rows.Next() {
			answer = append(answer, rows.Row().String())
		}
		Expect(rows.Close()).To(Succeed(), text)
		if trace := rows.Trace(); trace != nil {
			for index := range trace.Indexes {
				used[index] = true
			}
		}
		return answer
	}
	compare := func(run language, text string, args ...any) {
		Expect(ask(run, text, "indexed", args...)).To(Equal(ask(run, text, "bare", args...)), text)
	}
	write := func(to twinQuerier, count int) {
		for range count {
			compare(to.Query, g.write())
		}
	}
	read := func(from twinQuerier) {
		for range 25 {
			compare(from.OQL, g.oql(), nil, g.oneOf("a", "x"), []any{1, "x", nil}[:g.IntN(4)])
			compare(from.Query, g.sql())
		}
	}

	for _, table := range []string{"bare", "indexed"} {
		Expect(grid.Exec(ctx, "CREATE TABLE "+table+" (id INT PRIMARY KEY, n INT, s VARCHAR, doc JSON)")).Error().NotTo(HaveOccurred())
	}
	write(grid, 150)
	mustExec(ctx, grid, twinIndexes)
	session, err := grid.Session(ctx)
	Expect(err).NotTo(HaveOccurred())
	defer session.Close()
	for range 6 {
		read(grid)
		By("reading an old snapshot and the transaction's own writes")
		Expect(session.Exec(ctx, "BEGIN")).Error().NotTo(HaveOccurred())
		write(session, 8)
		write(grid, 40)
		read(session)
		Expect(session.Exec(ctx, "ROLLBACK")).Error().NotTo(HaveOccurred())
	}
	Expect(len(used)).To(BeNumerically(">=", 8), "the indexes that OQL used: %v", used)
})
