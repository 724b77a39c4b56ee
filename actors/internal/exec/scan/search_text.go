package scan

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/extract"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/planner/fulltext"
	"github.com/troupe-db/troupe/schema"
)

// maxTextClauses bounds the lists of rows that a text query intersects. Each takes a bitmap, and further ones rule out little.
const maxTextClauses = 8

func (p *probe) isText() bool { return p.index != nil && p.index.Kind == schema.TextIndex }

// withText adds what a clause's text queries need to its other probes. A query that needs several
// words at once makes several clauses, since (a AND b) OR c is (a OR c) AND (b OR c).
// It gives none if a query is faulty, which the scan's filter then reports.
func withText(others []store.Probe, clause []*probe, env *expr.Env) [][]store.Probe {
	count := 1
	needs := make([][][]fulltext.Span, len(clause))
	for i, p := range clause {
		if !p.isText() {
			continue
		}
		text, err := p.among.Value(env)
		if err != nil {
			return nil
		}
		query, err := fulltext.Parse(text.Text())
		if err != nil {
			return nil
		}
		needs[i] = query.Needs()
		count = max(count, min(len(needs[i]), maxTextClauses))
	}
	clauses := slices.Repeat([][]store.Probe{slices.Clip(others)}, count)
	for i, lists := range needs {
		for turn := 0; lists != nil && turn < count; turn++ {
			for _, span := range lists[turn%len(lists)] {
				clauses[turn] = append(clauses[turn], extract.TextProbe(clause[i].index.ID, span))
			}
		}
	}
	return clauses
}
