package scan

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Scan is the operator that reads a table: all of it, some keys, or some ranges of an index.
type Scan struct {
	*Reader
	ranges []span
	keys   []schema.Row
	values schema.Row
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
	s := &Scan{Reader: reader, ranges: make([]span, len(plan.GetRanges()))}
	for i, r := range plan.GetRanges() {
		if s.ranges[i], err = compileSpan(r); err != nil {
			return nil, err
		}
	}
	return s, nil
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

// open reads everything if a range cannot be computed. The filters then raise that error, if a row gets so far.
func (s *Scan) open() error {
	switch s.plan.GetAccess() {
	case messages.Operator_Scan_ACCESS_KEY:
		if s.computeKeys() {
			return s.openKeys(s.keys)
		}
	case messages.Operator_Scan_ACCESS_INDEX:
		if !s.computeRanges() {
			s.bounds.reset()
			s.bounds.add(s.index, nil, limit{}, limit{})
		}
		s.observe(nil, nil)
		return s.cursor.ScanIndex(s.Host.View(s.table), s.table, s.index.ID, s.bounds.merged(s.plan.GetReverse()), s.plan.GetReverse())
	}
	s.observe(nil, nil)
	return s.cursor.Scan(s.Host.View(s.table), s.table)
}
