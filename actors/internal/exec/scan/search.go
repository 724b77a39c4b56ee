package scan

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/extract"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// probe is a Probe of a plan.
type probe struct {
	seeker
	among flow.Constant
}

func compileClauses(table *schema.Table, plans []*messages.Operator_Clause) ([][]*probe, error) {
	clauses := make([][]*probe, len(plans))
	for i, clause := range plans {
		for _, plan := range clause.GetProbes() {
			shape, err := shapeOf(table, schema.IndexID(plan.GetIndex()))
			if err != nil {
				return nil, err
			}
			among, err := flow.CompileConstants([]*messages.Expr{plan.GetAmong()})
			if err != nil {
				return nil, err
			}
			p := &probe{among: among[0]}
			if p.seeker, err = newSeeker(shape, plan.GetRanges()); err != nil {
				return nil, err
			}
			clauses[i] = append(clauses[i], p)
		}
	}
	return clauses, nil
}

// computeClauses leaves out a clause that cannot be computed or that its indexes cannot answer.
func (s *Scan) computeClauses() (clauses [][]store.Probe) {
	for _, clause := range s.clauses {
		var probes []store.Probe
		answered := true
		for i := 0; i < len(clause) && answered; i++ {
			probes, answered = clause[i].appendTo(probes, s.Env)
		}
		if answered {
			clauses = append(clauses, withText(probes, clause, s.Env)...)
		}
	}
	return clauses
}

func (p *probe) appendTo(probes []store.Probe, env *expr.Env) (_ []store.Probe, answered bool) {
	switch {
	case p.index == nil:
		answered = p.computeKeys(env)
		for _, key := range p.keys {
			probes = append(probes, store.Probe{PrimaryKey: key})
		}
		return probes, answered
	case p.isText():
		return probes, true
	case p.among.IsSet():
		answered = p.computeList(env)
	default:
		answered = p.computeRanges(env)
	}
	if !p.index.IsPlain() {
		p.bounds.ranges = append(p.bounds.ranges, store.KeyRange{Low: []byte(extract.Undecided), High: []byte(extract.Undecided + "\x00")})
	}
	for _, keys := range p.bounds.merged(false) {
		probes = append(probes, store.Probe{Index: p.index.ID, KeyRange: keys})
	}
	return probes, answered
}

// computeList extends the prefix of the one range by each item of the list.
func (p *probe) computeList(env *expr.Env) bool {
	p.bounds.reset()
	p.values = p.values[:0]
	prefix, _ := p.computePrefix(env, &p.spans[0])
	list, err := p.among.Value(env)
	if prefix == nil || err != nil {
		return false
	}
	items, err := expr.ListItems(list, p.keyTypes[len(prefix)])
	for _, item := range items {
		if key := append(prefix, item); !item.IsNull() && p.Fit(key) && !p.addRange(key, limit{}, limit{}) {
			return false
		}
	}
	return err == nil
}
