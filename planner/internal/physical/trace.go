package physical

import (
	"github.com/troupe-db/troupe/messages"
)

// IndexUses gives, for each index that the plan reads, how many rows it found there in one execution.
// Indexes that are searched together each count the rows that the search found.
func (p *Plan) IndexUses(profiles []*messages.OperatorProfile) map[string]uint64 {
	found, uses := map[uint32]uint64{}, map[string]uint64{}
	for _, run := range profiles {
		found[run.Operator] += run.ScannedRows
	}
	var visit func(s *step)
	visit = func(s *step) {
		for _, index := range s.indexes {
			uses[index.Name] += found[s.operator.Id]
		}
		for _, input := range s.inputs {
			visit(input)
		}
	}
	for _, s := range p.stages {
		visit(s.root)
	}
	return uses
}
