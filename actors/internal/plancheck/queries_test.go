package plancheck_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// tables all have these columns, of which k and j are the primary key.
var tables, columns = []string{"r", "s", "t", "u"}, []string{"k", "j", "a", "b"}

// values bounds the numbers in tables and queries, so that rows often match.
const values = 5

// writer makes up queries whose answers are determined, and that SQLite reads alike.
type writer struct {
	*rand.Rand
	aliases int
}

// scope is the aliases that an expression may read, innermost last.
type scope []string

func oneOf[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func (w *writer) either(choices ...string) string { return oneOf(w.Rand, choices...) }

func (w *writer) column(in scope) string {
	// The later an alias, the likelier.
	return in[max(w.IntN(len(in)), w.IntN(len(in)))] + "." + w.either("k", "k", "j", "a", "b")
}

func (w *writer) value(in scope, depth int) string {
	switch n := w.IntN(12); {
	case n == 0:
		return fmt.Sprint(w.IntN(values))
	case n == 1:
		return w.column(in) + " + 1"
	case n == 2:
		return fmt.Sprintf("COALESCE(%s, %d)", w.column(in), w.IntN(values))
	case n == 3 && depth > 0:
		return "CASE " + w.truth(in, depth) + " WHEN TRUE THEN 1 WHEN FALSE THEN 0 END"
	case n == 4 && depth > 0:
		from, own := w.source(in, depth-1)
		return fmt.Sprintf("(SELECT %s FROM %s)", w.aggregate(own), from)
	case n == 5 && depth > 0:
		from, own := w.source(in, depth-1)
		return fmt.Sprintf("(SELECT %s AS v FROM %s ORDER BY v %s LIMIT 1)", w.column(own), from, w.either("ASC", "DESC"))
	default:
		return w.column(in)
	}
}

func (w *writer) aggregate(in scope) string {
	return w.either("COUNT(*)", w.either("COUNT(", "SUM(", "MIN(", "MAX(", "COUNT(DISTINCT ", "SUM(DISTINCT ")+w.column(in)+")")
}

func (w *writer) truth(in scope, depth int) string {
	comparison := w.either(" = ", " = ", " = ", " < ", " >= ", " <> ", " IS NOT DISTINCT FROM ")
	switch n := w.IntN(12); {
	case n < 2:
		return "(" + w.column(in) + comparison + fmt.Sprint(w.IntN(values)) + ")"
	case n == 2:
		return "(" + w.column(in) + w.either(" IS NULL", " IS NOT NULL", " IN (1, 3)", " NOT IN (0, 2)", " BETWEEN 1 AND 3") + ")"
	case n < 5:
		return "(" + w.truth(in, depth) + w.either(" AND ", " OR ") + w.truth(in, depth) + ")"
	case n == 5 && depth > 0:
		return "(" + w.either("", "NOT ") + "EXISTS (" + w.query(in, 1, depth-1) + "))"
	case n < 8 && depth > 0:
		operands := []string{w.column(in), w.column(in)}[:oneOf(w.Rand, 1, 1, 2)]
		return fmt.Sprintf("((%s) %sIN (%s))", strings.Join(operands, ", "), w.either("", "NOT "), w.query(in, len(operands), depth-1))
	default:
		return "(" + w.value(in, depth) + comparison + w.column(in) + ")"
	}
}

// source writes what follows FROM, and returns the aliases that it brings in.
func (w *writer) source(outer scope, depth int) (text string, own scope) {
	for i := range oneOf(w.Rand, 1, 1, 1, 2, 2, 3+depth/2) {
		w.aliases++
		alias, relation := fmt.Sprint("x", w.aliases), w.either(tables...)
		if depth > 0 && w.IntN(4) == 0 {
			relation = "(" + w.query(outer, len(columns), depth-1) + ")"
		}
		if i == 0 {
			text, own = relation+" "+alias, scope{alias}
			continue
		}
		kind, on := w.either("", "", "", "LEFT", "LEFT", "RIGHT", "FULL"), w.column(own)+" = "+w.column(scope{alias})
		own = append(own, alias)
		switch w.IntN(6) {
		case 0:
			on = w.truth(own, 0)
		case 1:
			on += " AND " + w.truth(slices.Concat(outer, own), 0)
		case 2:
			if kind == "" || kind == "LEFT" {
				on += " AND " + w.truth(own, depth)
			}
		}
		text += fmt.Sprintf(" %s JOIN %s %s ON %s", kind, relation, alias, on)
	}
	conditions := []string{"TRUE"}
	if len(outer) > 0 && w.IntN(3) > 0 {
		conditions = append(conditions, w.column(own)+" = "+w.column(outer))
	}
	for range oneOf(w.Rand, 0, 1, 1, 2) {
		conditions = append(conditions, w.truth(slices.Concat(outer, own), depth))
	}
	return text + " WHERE " + strings.Join(conditions, " AND "), own
}

// query writes a query whose columns are named like the first ones of a table.
func (w *writer) query(outer scope, width, depth int) string {
	text := w.selection(outer, width, depth)
	if w.IntN(8) == 0 {
		text += w.either(" UNION ", " UNION ALL ", " EXCEPT ", " INTERSECT ") + w.selection(outer, width, depth)
	}
	if w.IntN(6) == 0 {
		order := make([]string, width)
		for i := range order {
			order[i] = fmt.Sprint(i+1, w.either("", " DESC", " NULLS LAST"))
		}
		text += fmt.Sprintf(" ORDER BY %s LIMIT %d", strings.Join(order, ", "), w.IntN(values))
		if !strings.HasPrefix(text, "SELECT DISTINCT") { // Under EXISTS, SQLite would skip rows before removing repeats.
			text += w.either("", " OFFSET 1")
		}
	}
	return text
}

func (w *writer) selection(outer scope, width, depth int) string {
	from, own := w.source(outer, depth)
	grouped, keys := w.IntN(4) == 0, []string{w.column(own), w.column(own)}[:w.IntN(3)]
	items := make([]string, width)
	for i := range items {
		switch {
		case grouped && i < len(keys):
			items[i] = keys[i]
		case grouped:
			items[i] = w.aggregate(own)
		case w.IntN(20) == 0:
			items[i] = fmt.Sprintf("RANK() OVER (PARTITION BY %s ORDER BY %s)", w.column(own), w.column(own))
		default:
			items[i] = w.value(slices.Concat(outer, own), depth)
		}
		items[i] += " AS " + columns[i]
	}
	if grouped && len(keys) > 0 {
		from += " GROUP BY " + strings.Join(keys, ", ") + w.either("", " HAVING "+w.aggregate(own)+" > 1")
	}
	return "SELECT " + w.either("", "", "", "DISTINCT ") + strings.Join(items, ", ") + " FROM " + from
}
