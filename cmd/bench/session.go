package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

// bench is what lasts through a whole run.
type bench struct {
	options
	data    data.Set
	answers func() *data.Answers
	// scratch holds every file of the run.
	scratch string
	report  *report
	// tpchAnswers holds each query's rows from the first product that ran it.
	tpchAnswers map[string][]string
}

func newBench(o options, scratch string, r *report) *bench {
	set := data.NewSet(o.seed, o.scale)
	return &bench{
		options: o, data: set, answers: sync.OnceValue(set.Answers), scratch: scratch, report: r, tpchAnswers: map[string][]string{},
	}
}

// roundTime is a second, or down to a quarter of that for a small run.
func (b *bench) roundTime() time.Duration {
	return time.Duration(float64(time.Second) * min(max(b.scale, 0.25), 1))
}

// session is one product's turn at a stage.
type session struct {
	*site
	product product
	system  system
	loaded  map[dataset]bool
	current string // The workload.
}

func (b *bench) runStage(ctx context.Context, p product, l layout, workloads []workload) error {
	s := &session{site: &site{bench: b, layout: l}, product: p}
	defer s.stop()
	for _, w := range workloads {
		err := s.run(ctx, w)
		if missing, ok := errors.AsType[missingError](err); ok {
			b.report.note("missing for " + p.name + ": " + missing.reason)
			return nil
		}
		if err != nil {
			return fmt.Errorf("%s on %s: %w", w.name, p.name, err)
		}
	}
	return nil
}

func (s *session) run(ctx context.Context, w workload) error {
	if s.system == nil {
		if err := s.start(ctx); err != nil {
			return err
		}
	}
	for _, needed := range w.needs {
		if !s.loaded[needed] {
			if _, err := s.load(ctx, needed); err != nil {
				return fmt.Errorf("loading: %w", err)
			}
		}
	}
	s.current = w.name
	return w.measure(ctx, s, w.name)
}

func (s *session) start(ctx context.Context) (err error) {
	if s.dir, err = os.MkdirTemp(s.scratch, s.product.name); err != nil {
		return err
	}
	s.loaded = map[dataset]bool{}
	s.system, err = s.product.start(ctx, s.site)
	return err
}

func (s *session) stop() {
	if s.system != nil {
		s.system.close()
	}
	s.system = nil
	s.processes.Kill()
	os.RemoveAll(s.dir)
}

// warmed is the median of the rounds that follow a warm-up. A small run cuts that short, and says so.
func (s *session) warmed(round func() (measure.Sample, error)) (measure.Sample, error) {
	limit := max(time.Duration(min(s.scale, 1)*float64(80*time.Second)), 5*time.Second)
	warmUp := measure.WarmUp{Patience: s.roundTime(), Limit: limit}
	if jvms, ok := s.system.(*igniteSystem); ok {
		warmUp.Patience, warmUp.Compiling = 4*s.roundTime(), jvms.compiling
	}
	sample, err := warmUp.Steady(round)
	if sample.Unsteady {
		s.report.note(fmt.Sprintf("%s was not yet steady in %s after %v; a longer warm-up may improve its figure.", s.product.name, s.current, limit))
	}
	return sample, err
}

func (s *session) once(ctx context.Context, op operation) (measure.Sample, error) {
	return s.system.round(ctx, op, 1, 0)
}

func (s *session) steady(ctx context.Context, op operation, callers int) (measure.Sample, error) {
	return s.warmed(func() (measure.Sample, error) { return s.system.round(ctx, op, callers, s.roundTime()) })
}

func (s *session) query(ctx context.Context, sql string, args ...any) ([]string, time.Duration, error) {
	return s.system.(database).query(ctx, sql, args...)
}

func (s *session) record(workload, unit string, value float64, p99 time.Duration) error {
	return s.report.add(result{
		Workload: workload, System: s.product.name, Unit: unit, Value: value, P99: float64(p99) / float64(time.Microsecond),
	})
}
