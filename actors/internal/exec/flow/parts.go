package flow

import (
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// Fanout is the number of parts into which an operator splits an input that does not fit in memory.
const Fanout = 16

// Parts is an input split into spools, such that rows with equal keys lie in the same one.
type Parts struct {
	*spill.Scatter
	Spools [Fanout]*spill.Spool
}

// NewParts returns empty parts. Depth is the number of splits that the rows have been through before.
func (s *Step) NewParts(keys []uint32, depth int) *Parts {
	p := &Parts{}
	for i := range p.Spools {
		p.Spools[i] = s.NewSpool()
	}
	p.Scatter = spill.NewScatter(keys, Fanout, uint64(depth+1), func(part int, batch *schema.Batch) error {
		return p.Spools[part].Append(batch)
	})
	return p
}

// Close frees the spools. Nil parts have none.
func (p *Parts) Close() {
	if p == nil {
		return
	}
	for _, spool := range p.Spools {
		spool.Close()
	}
}
