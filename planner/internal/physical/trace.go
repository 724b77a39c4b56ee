package physical

import (
	"github.com/troupe-db/troupe/messages"
)

// IndexUses gives, for each index that the plan reads, how many rows it found there in one execution.
func (p *Plan) IndexUses(profiles []*messages.OperatorProfile) map[string]uint64 {
	found, uses := map[uint32]uint64{}, map[string]uint64{}
	for _, run := range profiles {
		found[run.Operator] += run.ScannedRows
	}
	var visit func(s *step)
	visit = func(s *step) {
		if s.index != nil {
			uses[s.index.Name] += found[s.operator.Id]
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
