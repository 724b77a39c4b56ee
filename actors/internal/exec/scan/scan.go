package scan

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner/expr"
	"github.com/troupe-db/troupe/schema"
)

// Scan is the operator that reads a table: all of it, some keys, or some ranges of one index or several.
type Scan struct {
	*Reader
	seeker  seeker
	clauses [][]*probe
}

// New returns the operator for a Scan of a plan.
func New(step *flow.Step, catalog *schema.Catalog) (flow.Operator, error) {
	plan := step.Plan.GetScan()
	if plan.GetSystemView() != "" {
		return newSystemScan(step)
	}
	reader, err := NewReader(step, plan, catalog)
	if err != nil {
		return nil, err
	}
	s := &Scan{Reader: reader}
	if s.seeker, err = newSeeker(reader.keyShape, plan.GetRanges()); err != nil {
		return nil, err
	}
	s.clauses, err = compileClauses(reader.table, plan.GetClauses())
	return s, err
}

// Produce implements flow.Operator.
func (s *Scan) Produce(out flow.Consumer) error {
	if !s.Prepare() {
		return nil
	}
	defer s.Close()
	if err := s.open(); err != nil {
		return err
	}
	return s.Drain(s.Reader, out)
}

// Sought returns the whole index keys that are all that a run would read, or nil if it reads in another way.
func (s *Scan) Sought(env *expr.Env) *store.Sought {
	if s.plan.GetAccess() != messages.Operator_Scan_ACCESS_INDEX || !s.seeker.computeRanges(env) {
		return nil
	}
	return store.NewSought(s.table, s.index.ID, s.seeker.bounds.ranges)
}

// open reads everything if a range cannot be computed. The filters then raise that error, if a row gets so far.
func (s *Scan) open() error {
	switch s.plan.GetAccess() {
	case messages.Operator_Scan_ACCESS_KEY:
		if s.seeker.computeKeys(s.Env) {
			return s.openKeys(s.seeker.keys)
		}
	case messages.Operator_Scan_ACCESS_INDEX:
		bounds := &s.seeker.bounds
		if !s.seeker.computeRanges(s.Env) {
			bounds.reset()
			bounds.add(s.keyShape, nil, limit{}, limit{})
		}
		s.observe(nil, nil)
		return s.cursor.ScanIndex(s.Host.View(s.table), s.table, s.index.ID, bounds.merged(s.plan.GetReverse()), s.plan.GetReverse())
	case messages.Operator_Scan_ACCESS_SEARCH:
		if clauses := s.computeClauses(); clauses != nil {
			s.observe(nil, nil)
			return s.cursor.Search(s.Host.View(s.table), s.table, clauses)
		}
	}
	s.observe(nil, nil)
	return s.cursor.Scan(s.Host.View(s.table), s.table)
}
