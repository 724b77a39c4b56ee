package coordinator

import (
	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/planner/sql/lex"
	"github.com/troupe-db/troupe/schema"
)

const (
	// Statements longer than longTextBytes take turns to be parsed and planned.
	longTextBytes = 64 << 10
	// bytesPerToken is about the memory that this takes for a list of literals, the costliest shape known.
	bytesPerToken = 320
	// leastPlanningBytes lets ordinary scripts run however small a query's memory is.
	leastPlanningBytes = 128 << 20
)

// admitText waits until a statement may be parsed, and refuses one that would outgrow a query's memory by then.
func (s *statement) admitText(text source) (leave func(), err error) {
	if len(text.text) <= longTextBytes {
		return func() {}, nil
	}
	outlineOf := lex.OutlineOf
	if text.oql {
		outlineOf = lex.OutlineOfOQL
	}
	outline, err := outlineOf(text.text)
	if err != nil {
		return nil, err
	}
	if budget := max(s.service.config.QueryMemory, leastPlanningBytes); int64(outline.Tokens) > budget/bytesPerToken {
		return nil, schema.Errorf(schema.CodeLimit,
			"the statement has %d words, values and symbols, and the limit with %s of --query-memory is %d; split it, or pass a list as one argument",
			outline.Tokens, humanize.IBytes(uint64(s.service.config.QueryMemory)), budget/bytesPerToken)
	}
	return s.service.longTexts.enter(s.ctx)
}
