package exec

import (
	"time"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// stopwatch charges each moment of a run to the one operator that is working, or to none while the host is.
type stopwatch struct {
	operators []*timed
	working   *timed
	since     time.Time
}

// switchTo makes an operator the working one, and returns the one that was.
func (s *stopwatch) switchTo(next *timed) (previous *timed) {
	now := time.Now()
	if s.working != nil {
		s.working.elapsed += now.Sub(s.since)
	}
	previous, s.working, s.since = s.working, next, now
	return previous
}

func (s *stopwatch) time(step *flow.Step, op flow.Operator) flow.Operator {
	t := &timed{clock: s, step: step, op: op}
	s.operators = append(s.operators, t)
	return t
}

func (s *stopwatch) report(to func(*messages.OperatorProfile)) {
	for _, t := range s.operators {
		figures := t.step.TakeFigures()
		figures.Rows, figures.Nanoseconds = t.rows, uint64(t.elapsed)
		t.rows, t.elapsed = 0, 0
		to(figures)
	}
}

// timed counts an operator's rows and time.
type timed struct {
	clock *stopwatch
	step  *flow.Step
	op    flow.Operator

	out flow.Consumer
	// consumer is the operator that asked for the rows.
	consumer *timed
	rows     uint64
	elapsed  time.Duration
}

func (t *timed) Sift(column uint32, sieve *flow.Sieve) bool { return flow.Sift(t.op, column, sieve) }

func (t *timed) Produce(out flow.Consumer) error {
	t.out, t.consumer = out, t.clock.switchTo(t)
	defer t.clock.switchTo(t.consumer)
	return t.op.Produce(t)
}

func (t *timed) Consume(batch *schema.Batch) error {
	t.rows += uint64(batch.Len)
	defer t.clock.switchTo(t.clock.switchTo(t.consumer))
	return t.out.Consume(batch)
}

// untimedHost stops the clock wherever the host may suspend the run.
type untimedHost struct {
	Host
	clock *stopwatch
}

func (h untimedHost) Checkpoint() error {
	defer h.clock.switchTo(h.clock.switchTo(nil))
	return h.Host.Checkpoint()
}

func (h untimedHost) Await(done <-chan struct{}) error {
	defer h.clock.switchTo(h.clock.switchTo(nil))
	return h.Host.Await(done)
}

func (h untimedHost) Input(stage int) Source { return untimedSource{h.Host.Input(stage), h.clock} }

type untimedSource struct {
	source Source
	clock  *stopwatch
}

func (s untimedSource) Next() (*schema.Batch, error) {
	defer s.clock.switchTo(s.clock.switchTo(nil))
	return s.source.Next()
}
