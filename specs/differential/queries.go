package differential

import (
	"fmt"
	"slices"
	"strings"
)

// statement returns a whole query, and whether the order of its rows is fixed.
func (g *generator) statement() (query string, ordered bool) {
	with, tables := "", g.tables
	defer func() { g.tables = tables }()
	if g.oneIn(8) {
		with = g.commonTable()
	}
	kinds, s := repeat(g, 1, 3, g.kind), scope{depth: pick(g, 0, 1, 1, 2)}
	switch g.IntN(12) {
	case 0:
		return with + g.rollup(s), false
	case 1, 2, 3:
		return with + g.selection(s, kinds) + g.orderAndLimit(len(kinds)), true
	default:
		return with + g.query(s, kinds...), false
	}
}

// commonTable returns a WITH clause, and adds its table to those that queries pick from.
func (g *generator) commonTable() string {
	t, body := table{g.name("w"), outputs(integer, integer)}, g.query(scope{}, integer, integer)
	defer func() { g.tables = append(slices.Clone(g.tables), t, t) }()
	if strings.Contains(body, " JOIN ") { // It may be joined with itself several times over, so it must stay small.
		body = fmt.Sprintf("SELECT * FROM (%s) joined ORDER BY 1 DESC, 2 LIMIT 20", body)
	}
	if g.oneIn(2) {
		return fmt.Sprintf("WITH %s AS (%s) ", t.name, body)
	}
	edges := pick(g, g.tables...)
	return fmt.Sprintf("WITH RECURSIVE %[1]s (c1, c2) AS (SELECT CAST(id AS BIGINT), 0 FROM %[2]s WHERE id < 3 %[3]s "+
		"SELECT %[4]s, c2 + 1 FROM %[1]s JOIN %[2]s ON c1 = id AND part < 2 WHERE c2 < 3) ",
		t.name, edges.name, pick(g, "UNION", "UNION ALL"), g.reference(edges.columns, integer))
}

// outputs describes the columns of a query.
func outputs(kinds ...kind) (columns []column) {
	for i, k := range kinds {
		columns = append(columns, column{fmt.Sprint("c", i+1), k})
	}
	return columns
}

// query returns a query whose columns are its outputs.
func (g *generator) query(s scope, kinds ...kind) string {
	switch g.IntN(12) {
	case 0:
		return g.selection(s, kinds) + pick(g, " UNION ", " UNION ALL ", " INTERSECT ", " EXCEPT ") + g.selection(s, kinds)
	case 1:
		return g.selection(s, kinds) + g.orderAndLimit(len(kinds))
	default:
		return g.selection(s, kinds)
	}
}

func (g *generator) orderAndLimit(columns int) string {
	var keys []string
	for _, column := range g.Perm(columns) {
		keys = append(keys, fmt.Sprint(column+1, g.direction()))
	}
	limit := fmt.Sprint(" LIMIT ", g.IntN(8))
	return " ORDER BY " + list(keys) + pick(g, "", limit, limit, limit+" OFFSET 2")
}

func (g *generator) selection(s scope, kinds []kind) string {
	from, s := g.source(s)
	item := func(_ int, k kind) string { return g.expression(s, k, pick(g, 0, 1, 2)) }
	switch g.IntN(10) {
	case 0, 1, 2:
		var grouping string
		grouping, item = g.grouping(s)
		from += grouping
	case 3:
		counting := g.IntN(2)
		item = func(i int, k kind) string {
			if i > 0 && g.oneIn(2) {
				return g.reference(s.columns, k)
			}
			return g.window(s.local(), k, i == counting)
		}
	}
	var items []string
	for i, c := range outputs(kinds...) {
		items = append(items, item(i, c.kind)+" AS "+c.name)
	}
	return fmt.Sprintf("SELECT %s%s FROM %s", pick(g, "", "", "", "", "DISTINCT "), list(items), from)
}

// grouping returns GROUP BY and HAVING, and a maker of the items that may go with them.
func (g *generator) grouping(s scope) (clauses string, item func(int, kind) string) {
	groups, keys := scope{outer: s.outer}, []string{}
	for _, key := range repeat(g, 0, 2, func() column { return pick(g, s.columns...) }) {
		if key.kind == integer && g.oneIn(6) {
			key.name = "(" + key.name + " % 3)"
		}
		groups.columns, keys = append(groups.columns, key), append(keys, key.name)
	}
	if len(keys) > 0 {
		clauses = " GROUP BY " + list(keys)
	}
	aggregate := func(k kind) string { return g.aggregate(s.local(), k, true) }
	if k := g.kind(); g.oneIn(4) {
		having := groups
		having.columns = append(slices.Clone(groups.columns), column{aggregate(k), k})
		clauses += " HAVING " + g.condition(having, 1)
	}
	return clauses, func(i int, k kind) string {
		if i == 0 && len(keys) == 0 || g.oneIn(2) {
			return aggregate(k)
		}
		return g.expression(groups, k, 1)
	}
}

// rollup gives SQLite, which lacks ROLLUP, the union that it stands for.
func (g *generator) rollup(s scope) string {
	from, s := g.source(s)
	order := g.Perm(len(s.columns))
	a, b := s.columns[order[0]].name, s.columns[order[1]].name
	averaged := g.reference(s.columns, pick(g, integer, fraction))
	tail := fmt.Sprintf("%s, AVG(%s) FROM %s", g.aggregate(s.local(), g.kind(), true), averaged, from)
	return fork(fmt.Sprintf("SELECT %[1]s, %[2]s, %[3]s GROUP BY ROLLUP (%[1]s, %[2]s)", a, b, tail),
		fmt.Sprintf("SELECT %[1]s, %[2]s, %[3]s GROUP BY 1, 2 UNION ALL SELECT %[1]s, NULL, %[3]s GROUP BY 1 "+
			"UNION ALL SELECT NULL, NULL, %[3]s", a, b, tail))
}

// source returns what follows FROM, WHERE included, and the scope with its columns.
func (g *generator) source(s scope) (string, scope) {
	var from string
	from, s.columns = g.relation(s)
	joins := pick(g, 0, 0, 1, 1, 1, 2, 3)
	if len(s.outer) > 0 {
		joins = pick(g, 0, 0, 0, 1)
	}
	for i := range joins {
		relation, columns := g.relation(s)
		link := g.link(s.columns, columns)
		s.columns = slices.Concat(s.columns, columns)
		join := pick(g, "JOIN", "JOIN", "JOIN", "LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
		on := scope{columns: s.columns, outer: s.outer}
		if join != "FULL JOIN" && g.oneIn(4) { // Troupe refuses a subquery there that reads both sides.
			on.depth = min(s.depth, 1)
		}
		switch choice := g.IntN(12); {
		case choice == 0 && i == 0:
			from += " CROSS JOIN " + relation
			continue
		case choice == 1 && i == 0:
			link = g.condition(on, 1)
		case choice <= 4:
			link += " AND " + g.condition(on, 1)
		}
		from += fmt.Sprintf(" %s %s ON %s", join, relation, link)
	}
	conditions := repeat(g, 0, pick(g, 1, 1, 2), func() string { return g.condition(s, pick(g, 0, 1, 2)) })
	if len(s.outer) > 0 && !g.oneIn(3) {
		conditions = append(conditions, g.link(s.outer, s.columns))
	}
	if len(conditions) > 0 {
		from += " WHERE " + strings.Join(conditions, " AND ")
	}
	return from, s
}

// link compares a column of one list with one of another, most often for equality.
func (g *generator) link(these, those []column) string {
	c := pick(g, pick(g, those[:keyColumns], those)...)
	return fmt.Sprintf("%s %s %s", g.reference(these, g.comparable(c.kind)), pick(g, "=", "=", "=", "=", "=", g.comparison()), c.name)
}

func (g *generator) relation(s scope) (string, []column) {
	alias := g.name("r")
	if s.depth > 0 && g.oneIn(5) {
		kinds := append([]kind{integer}, repeat(g, 1, 2, g.kind)...)
		return fmt.Sprintf("(%s) %s", g.query(scope{outer: s.outer, depth: s.depth - 1}, kinds...), alias), qualified(alias, outputs(kinds...))
	}
	t := pick(g, g.tables...)
	return t.name + " " + alias, qualified(alias, t.columns)
}
