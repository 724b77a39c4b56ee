package order

import (
	"slices"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

const (
	// runRows is the size of a sorted run, which takes about a millisecond to sort.
	runRows = 32 << 10
	// fewRows is the least that a top-N lets its buffer grow by before it prunes.
	fewRows = 8
	// Runs are stored in blocks of at most this size, since a merge holds a block of each.
	blockRows  = 1024
	blockBytes = 64 << 10
	// A merge takes as many runs at once as the budget allows, within these bounds.
	minFanIn, maxFanIn = 4, 256
)

// Sort is the operator that orders its input.
type Sort struct {
	*flow.Step
	input flow.Operator
	keys  Keys
	top   *flow.Limits

	// limit is the number of rows that this run of the operator needs.
	limit         int64
	buffer, spare *schema.Batch
	runs          []*spill.Spool
	cutoff        cutoff
	sorter        Sorter
	picker        flow.Picker
}

// NewSort returns the operator for a Sort of a plan. If the stage runs on
// several partitions, parallel lets a top-N profit from the others' rows.
func NewSort(step *flow.Step, input flow.Operator, parallel bool) (*Sort, error) {
	plan := step.Plan.GetSort()
	top, err := flow.CompileLimits(plan.GetTop())
	if err != nil {
		return nil, err
	}
	s := &Sort{
		Step: step, input: flow.Portioned(input), keys: KeysOf(plan.GetKeys()), top: top,
		buffer: schema.NewBatch(step.Types), spare: schema.NewBatch(step.Types),
	}
	if plan.GetTop() != nil && len(s.keys) > 0 {
		s.cutoff.attach(s.keys[0], input, parallel)
	}
	return s, nil
}

// Produce implements flow.Operator.
func (s *Sort) Produce(out flow.Consumer) (err error) {
	if _, s.limit, err = s.top.Evaluate(s.Env); err != nil || s.limit == 0 {
		return err
	}
	defer s.close()
	s.cutoff.open(s.Step)
	if err := s.input.Produce(s); err != nil {
		return err
	}
	if len(s.runs) == 0 {
		return s.push(s.buffer, s.sorted(), schema.BatchRows, out)
	}
	if err := s.writeRun(); err != nil {
		return err
	}
	return s.mergeRuns(out)
}

// Consume implements flow.Consumer.
func (s *Sort) Consume(batch *schema.Batch) error {
	if rows, all := s.cutoff.candidates(batch); all {
		s.buffer.AppendRows(batch, nil)
	} else if len(rows) > 0 {
		s.buffer.AppendRows(batch, rows)
	}
	if int64(s.buffer.Len)/2 >= max(s.limit, fewRows) {
		s.prune()
	}
	if s.buffer.Len < runRows && s.Hold(flow.Size(s.buffer)+SorterBytes*s.buffer.Len) {
		return nil
	}
	return s.writeRun()
}

// sorted returns the rows of the buffer that are needed, in order.
func (s *Sort) sorted() []int32 {
	rows := s.sorter.Sort(s.buffer, s.keys)
	if int64(len(rows)) < s.limit {
		return rows
	}
	s.cutoff.tighten(s.buffer, int(rows[s.limit-1]))
	return rows[:s.limit]
}

// prune drops the rows that can no longer be among the first.
func (s *Sort) prune() {
	s.spare.AppendRows(s.buffer, s.sorted())
	s.buffer, s.spare = s.spare, s.buffer
	s.spare.Reset()
}

// push pushes the given rows of a batch, some at a time.
func (s *Sort) push(batch *schema.Batch, rows []int32, batchRows int, out flow.Consumer) error {
	for some := range slices.Chunk(rows, batchRows) {
		if err := s.Push(s.picker.Gather(batch, some), out); err != nil {
			return err
		}
	}
	return nil
}

func (s *Sort) writeRun() error {
	if s.buffer.Len == 0 {
		return nil
	}
	defer s.buffer.Reset()
	return s.push(s.buffer, s.sorted(), blockRows, s.newRun())
}

// newRun adds a run, and returns the consumer that fills it.
func (s *Sort) newRun() flow.Consumer {
	run := s.NewSpool()
	s.runs = append(s.runs, run)
	return &flow.Portioner{Rows: blockRows, Bytes: blockBytes, Out: flow.ConsumerFunc(run.Append)}
}

func (s *Sort) mergeRuns(out flow.Consumer) error {
	s.buffer = flow.Recycled(s.buffer)
	fanIn := min(len(s.runs), maxFanIn)
	for !s.Hold(fanIn*(2*blockBytes+SorterBytes*blockRows)) && fanIn > minFanIn {
		fanIn = max(fanIn/2, minFanIn)
	}
	for len(s.runs) > fanIn {
		if err := s.mergePass(fanIn); err != nil {
			return err
		}
	}
	return s.merge(s.runs, out)
}

// mergePass replaces each fanIn runs by one.
func (s *Sort) mergePass(fanIn int) error {
	inputs := len(s.runs)
	for group := range slices.Chunk(s.runs[:inputs], fanIn) {
		if err := s.merge(group, s.newRun()); err != nil {
			return err
		}
		closeAll(group)
	}
	s.runs = s.runs[inputs:]
	return nil
}

func (s *Sort) close() {
	closeAll(s.runs)
	s.runs, s.buffer, s.spare = nil, flow.Recycled(s.buffer), flow.Recycled(s.spare)
	s.cutoff.close()
	s.Release()
}

func closeAll(runs []*spill.Spool) {
	for _, run := range runs {
		run.Close()
	}
}
