package differential

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// kind is a family of types that mix in expressions.
type kind int

const (
	integer kind = iota
	fraction
	text
	date
)

// column is a column of a table, or anything else that an expression may refer to.
type column struct {
	name string
	kind kind
}

type table struct {
	name    string
	columns []column
}

// keyColumns is the number of leading columns that may be part of a table's key. They are integers.
const keyColumns = 2

type generator struct {
	*rand.Rand
	tables []table
	// names counts the aliases given out.
	names int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// repeat collects from least to most results of a function.
func repeat[T any](g *generator, least, most int, generate func() T) (results []T) {
	for range least + g.IntN(most-least+1) {
		results = append(results, generate())
	}
	return results
}

func (g *generator) name(prefix string) string {
	g.names++
	return fmt.Sprint(prefix, g.names)
}

func (g *generator) kind() kind {
	return pick(g, integer, integer, integer, integer, fraction, text, text, date)
}

// database returns the statements that create and fill some tables.
func (g *generator) database() (statements []string) {
	for range 4 {
		t, compositeKey := table{name: g.name("t"), columns: []column{{"id", integer}, {"part", integer}}}, g.oneIn(2)
		for i, k := range repeat(g, 2, 4, g.kind) {
			t.columns = append(t.columns, column{string(rune('a' + i)), k})
		}
		g.tables = append(g.tables, t)
		statements = append(statements, g.createTable(t, compositeKey))
		statements = append(statements, repeat(g, 0, 3, func() string { return g.createIndex(t) })...)
		if rows := pick(g, g.IntN(4), 8, 12, 16, 20, 24, 30); rows > 0 {
			statements = append(statements, g.insert(t, rows, compositeKey))
		}
	}
	return statements
}

func (g *generator) createTable(t table, compositeKey bool) string {
	var parts []string
	for _, c := range t.columns {
		parts = append(parts, c.name+" "+g.typeOf(c.kind))
	}
	key, options := "id", pick(g, "", "", ` WITH "template=replicated"`)
	if compositeKey {
		key, options = pick(g, "id, part", "part, id"), pick(g, options, ` WITH "affinity_key=part"`, ` WITH "affinity_key=id"`)
	}
	return fmt.Sprintf("CREATE TABLE %s (%s, PRIMARY KEY (%s))%s", t.name, list(parts), key, fork(options, ""))
}

func (g *generator) typeOf(k kind) string {
	switch k {
	case integer:
		return pick(g, "INT", "INT", "BIGINT", "SMALLINT")
	case fraction:
		return fork(pick(g, "DECIMAL(10,2)", "DECIMAL(12,3)", "DECIMAL", "DOUBLE"), "REAL")
	case text:
		return pick(g, "VARCHAR", "VARCHAR(20)")
	default:
		return fork("DATE", "TEXT")
	}
}

// createIndex leaves SQLite without the index, so that its answers owe nothing to one.
func (g *generator) createIndex(t table) string {
	var parts []string
	for _, i := range g.Perm(len(t.columns))[:1+g.IntN(2)] {
		parts = append(parts, t.columns[i].name+pick(g, "", "", " DESC"))
	}
	return fork(fmt.Sprintf("CREATE INDEX %s ON %s (%s)", g.name("i"), t.name, list(parts)), "SELECT 1 WHERE FALSE")
}

func (g *generator) insert(t table, count int, compositeKey bool) string {
	const parts = 4
	var rows []string
	for _, n := range g.Perm(count + count/2)[:count] {
		values := []string{fmt.Sprint(n), g.literalOrNull(integer)}
		if compositeKey {
			values = []string{fmt.Sprint(n / parts), fmt.Sprint(n % parts)}
		}
		for _, c := range t.columns[keyColumns:] {
			values = append(values, g.literalOrNull(c.kind))
		}
		rows = append(rows, "("+list(values)+")")
	}
	return fmt.Sprintf("INSERT INTO %s VALUES %s", t.name, list(rows))
}

func (g *generator) literal(k kind) string {
	switch k {
	case integer:
		return fmt.Sprintf("(%d)", g.IntN(10)-2)
	case fraction:
		return fmt.Sprintf("(%.2f)", float64(g.IntN(24)-6)/4)
	case text:
		return "'" + pick(g, "", "a", "A", "ab", "abc", "b", "ba", "b a", "it''s", strings.Repeat("a", 12)) + "'"
	default:
		return fork("DATE ", "") + fmt.Sprintf("'%d-0%d-28'", 1969+g.IntN(3), 1+g.IntN(3))
	}
}

func (g *generator) literalOrNull(k kind) string {
	if g.oneIn(6) {
		return "NULL"
	}
	return g.literal(k)
}

// write returns a DELETE of a row or two, or an UPDATE that keeps values small.
func (g *generator) write() (statement string, target table) {
	t := pick(g, g.tables...)
	s := scope{columns: qualified(t.name, t.columns), depth: 1}
	if g.oneIn(4) {
		return fmt.Sprintf("DELETE FROM %s WHERE id = %s AND %s", t.name, g.literal(integer), g.condition(s, 1)), t
	}
	c := pick(g, t.columns[keyColumns:]...)
	value := g.literalOrNull(c.kind)
	if c.kind == integer {
		value = g.expression(scope{columns: s.columns}, integer, 2) + " % 10"
	}
	return fmt.Sprintf("UPDATE %s SET %s = %s WHERE %s", t.name, c.name, value, g.condition(s, 1)), t
}

func qualified(alias string, columns []column) (references []column) {
	for _, c := range columns {
		references = append(references, column{alias + "." + c.name, c.kind})
	}
	return references
}
