package physical

import (
	"slices"

	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// textShare is the part of a table that a text query is taken to find.
const textShare = 0.01

// textClause answers a MATCH if each of its columns is in some text index. The query is
// usually a parameter, so it is the scan that works out which words to seek.
func (t *tableScan) textClause(condition expr.Expr) (clause searchClause, ok bool) {
	match, ok := expr.AsCall(condition, expr.OpTextMatch)
	if !ok || !expr.IsConstant(match.Args[0]) {
		return clause, false
	}
	indexes := t.IndexesOf(schema.TextIndex)
	for field := range slices.Chunk(match.Args[1:], 2) {
		covers := func(index *schema.Index) bool {
			return slices.ContainsFunc(t.columnsOf(fieldsOf(index)), func(column *expr.Column) bool {
				return column != nil && expr.Equal(column, field[1])
			})
		}
		switch i := slices.IndexFunc(indexes, covers); {
		case i < 0:
			return clause, false
		case !slices.ContainsFunc(clause.probes, func(p probe) bool { return covers(p.index) }):
			clause.probes = append(clause.probes, probe{target: target{index: indexes[i]}, among: match.Args[0]})
		}
	}
	clause.share = textShare
	return clause, true
}
