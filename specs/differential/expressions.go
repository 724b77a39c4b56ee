package differential

import (
	"fmt"
	"slices"
)

// scope is what an expression may use.
type scope struct {
	columns []column
	// outer holds the columns of the enclosing queries.
	outer []column
	// depth is how many levels of subqueries may still be nested.
	depth int
}

// inner is the scope of a subquery, before it has tables.
func (s scope) inner() scope {
	return scope{outer: slices.Concat(s.outer, s.columns), depth: s.depth - 1}
}

// local leaves out what SQLite would not accept in a GROUP BY or a window, or would misplace in an aggregate.
func (s scope) local() scope { return scope{columns: s.columns} }

// reference is one of the columns of a kind, or else a literal.
func (g *generator) reference(columns []column, k kind) string {
	if columns = slices.DeleteFunc(slices.Clone(columns), func(c column) bool { return c.kind != k }); len(columns) > 0 {
		return pick(g, columns...).name
	}
	return g.literal(k)
}

func (g *generator) constant(k kind) string {
	if k == integer && g.oneIn(3) {
		return parameter(g.IntN(10) - 2)
	}
	return g.literal(k)
}

// expression returns an expression of at most that height, in parentheses if it needs them.
func (g *generator) expression(s scope, k kind, height int) string {
	sub := func(k kind) string { return g.expression(s, k, height-1) }
	if height <= 0 || g.oneIn(2) {
		switch {
		case g.oneIn(8):
			return g.constant(k)
		case len(s.outer) > 0 && g.oneIn(6):
			return g.reference(s.outer, k)
		default:
			return g.reference(s.columns, k)
		}
	}
	switch choice := g.IntN(10); {
	case choice == 0 && s.depth > 0:
		return g.scalarSubquery(s.inner(), k)
	case choice == 1:
		return fmt.Sprintf("CASE WHEN %s THEN %s%s END", g.condition(s, height-1), sub(k), pick(g, "", " ELSE "+sub(k)))
	case choice <= 3 || k == date:
		return fmt.Sprintf("%s(%s, %s)", pick(g, "COALESCE", "COALESCE", "NULLIF"), sub(k), sub(k))
	case k == text:
		joined := "(%s || " + g.reference(s.columns, text) + ")"
		return fmt.Sprintf(pick(g, "UPPER(%s)", "SUBSTR(%s, 2, 2)", "REPLACE(%s, 'a', 'b')", joined), sub(text))
	case choice == 4:
		return fmt.Sprintf(pick(g, "ABS(%s)", "(- %s)", "(%s * 2)"), sub(k))
	case choice == 5 && k == integer:
		return fmt.Sprintf("(%s %s NULLIF(%s, 0))", sub(k), pick(g, "/", "%"), sub(k))
	case choice == 6 && k == integer:
		return fmt.Sprintf("LENGTH(%s)", sub(text))
	default:
		return fmt.Sprintf("(%s %s %s)", sub(k), pick(g, "+", "-"), sub(pick(g, k, integer)))
	}
}

func (g *generator) comparison() string { return pick(g, "=", "=", "<>", "<", "<=", ">", ">=") }

// comparable is a kind whose values compare with those of k.
func (g *generator) comparable(k kind) kind {
	if k <= fraction && g.oneIn(8) {
		return pick(g, integer, fraction)
	}
	return k
}

func (g *generator) condition(s scope, height int) string {
	k := pick(g, slices.Concat(s.columns, outputs(integer))...).kind
	value, other := g.expression(s, k, height-1), g.expression(s, g.comparable(k), height-1)
	constant := func() string { return g.constant(g.comparable(k)) }
	not := pick(g, "", "", "NOT ")
	switch choice := g.IntN(16); {
	case choice < 4 && height > 0:
		return fmt.Sprintf("(%s(%s %s %s))", not, g.condition(s, height-1), pick(g, "AND", "OR"), g.condition(s, height-1))
	case choice < 7 && s.depth > 0:
		return g.subqueryCondition(s, k)
	case choice == 7:
		return fmt.Sprintf("(%s IS %sNULL)", value, not)
	case choice == 8:
		return fmt.Sprintf("(%s %sIN (%s%s))", value, not, list(repeat(g, 1, 4, constant)), pick(g, "", "", "", ", NULL", ", "+other))
	case choice == 9:
		return fmt.Sprintf("(%s %sBETWEEN %s AND %s)", value, not, constant(), constant())
	case choice == 10:
		return fmt.Sprintf("(%s IS %sDISTINCT FROM %s)", value, not, other)
	case choice == 11 && k == text:
		return fmt.Sprintf("(%s %sLIKE '%s')", value, not, pick(g, "a%", "%a", "%b%", "_", "a_%", "ab"))
	default:
		return fmt.Sprintf("(%s %s %s)", value, g.comparison(), pick(g, constant(), constant(), other))
	}
}

func (g *generator) subqueryCondition(s scope, k kind) string {
	value, not := g.expression(s, k, 0), pick(g, "", "NOT ")
	switch g.IntN(6) {
	case 0, 1: // SQLite ignores DISTINCT here even before an OFFSET, so there is none.
		return fmt.Sprintf("(%sEXISTS (%s))", not, g.selection(s.inner(), []kind{k}))
	case 2, 3:
		return fmt.Sprintf("(%s %sIN (%s))", value, not, g.query(s.inner(), k))
	case 4:
		return fmt.Sprintf("((%s, %s) %sIN (%s))", value, g.expression(s, integer, 0), not, g.query(s.inner(), k, integer))
	default:
		return g.quantified(value, g.query(s.inner(), k))
	}
}

// quantified compares with ANY or ALL, which SQLite lacks: there one row may decide, and else a NULL.
func (g *generator) quantified(value, query string) string {
	comparison, quantifier, decisive := g.comparison(), "ANY", "TRUE"
	if g.oneIn(2) {
		quantifier, decisive = "ALL", "FALSE"
	}
	alias := g.name("q")
	some := func(truth string) string {
		return fmt.Sprintf("EXISTS (SELECT 1 FROM (%s) %s WHERE (%s %s %[2]s.c1) IS %[5]s)", query, alias, value, comparison, truth)
	}
	return fork(fmt.Sprintf("(%s %s %s (%s))", value, comparison, quantifier, query),
		fmt.Sprintf("CASE WHEN %s THEN %s WHEN %s THEN NULL ELSE NOT %[2]s END", some(decisive), decisive, some("NULL")))
}

func (g *generator) scalarSubquery(s scope, k kind) string {
	from, s := g.source(s)
	if g.oneIn(4) {
		return fmt.Sprintf("(SELECT %s FROM %s ORDER BY 1%s LIMIT 1)", g.expression(s, k, 0), from, g.direction())
	}
	return fmt.Sprintf("(SELECT %s FROM %s)", g.aggregate(s.local(), k, true), from)
}

func (g *generator) aggregate(s scope, k kind, mayBeDistinct bool) string {
	function := pick(g, "MIN", "MAX")
	argument := g.expression(s, k, 1)
	switch {
	case k == integer && g.oneIn(3):
		function, argument = "COUNT", pick(g, "*", g.expression(s, g.kind(), 1))
	case k <= fraction && g.oneIn(2):
		function = "SUM"
	}
	if mayBeDistinct && argument != "*" && g.oneIn(5) {
		argument = "DISTINCT " + argument
	}
	if g.oneIn(8) {
		return fmt.Sprintf("%s(%s) FILTER (WHERE %s)", function, argument, g.condition(s, 0))
	}
	return fmt.Sprintf("%s(%s)", function, argument)
}

func (g *generator) direction() string {
	return pick(g, "", " DESC") + pick(g, "", "", "", " NULLS FIRST", " NULLS LAST")
}

// window returns a window call. One that counts rows needs a total order, and a query
// may have only one such call: two could each put equal rows in another order.
func (g *generator) window(s scope, k kind, mayCountRows bool) string {
	over, call, unit := "", g.aggregate(s, k, false), pick(g, "RANGE", "GROUPS")
	if g.oneIn(2) {
		over = "PARTITION BY " + pick(g, s.columns...).name
	}
	order := []string{g.reference(s.columns, integer) + " + 0" + g.direction()}
	switch {
	case g.oneIn(4):
		return fmt.Sprintf("%s OVER (%s)", call, over)
	case mayCountRows:
		for _, c := range s.columns {
			order = append(order, c.name)
		}
		value := g.expression(s, k, 1)
		unit, call = "ROWS", pick(g, call, call, "LAG("+value+")", "LEAD("+value+", 2, "+g.literal(k)+")",
			"FIRST_VALUE("+value+")", "LAST_VALUE("+value+")", "NTH_VALUE("+value+", 2)")
		if k == integer {
			call = pick(g, call, call, "ROW_NUMBER()", "NTILE(3)")
		}
	case k == integer:
		call = pick(g, call, call, "RANK()", "DENSE_RANK()")
	}
	bounds := []string{"UNBOUNDED PRECEDING", "3 PRECEDING", "1 PRECEDING", "CURRENT ROW", "2 FOLLOWING", "UNBOUNDED FOLLOWING"}
	start := g.IntN(len(bounds) - 1)
	frame := fmt.Sprintf(" %s BETWEEN %s AND %s", unit, bounds[start], pick(g, bounds[max(start, 1):]...))
	return fmt.Sprintf("%s OVER (%s ORDER BY %s%s)", call, over, list(order), pick(g, "", frame, frame))
}
