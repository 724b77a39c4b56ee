package main

import (
	"context"
	"errors"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

func throughput(op operation, callers int) measurement {
	return func(ctx context.Context, s *session, name string) error {
		sample, err := s.steady(ctx, op, callers)
		if err != nil {
			return err
		}
		return s.record(name, "ops/s", sample.Rate(), sample.P99)
	}
}

// transfers checks afterwards that no money was made or lost.
func transfers(op string) measurement {
	return func(ctx context.Context, s *session, name string) error {
		sample, err := s.steady(ctx, operation{name: op}, 16)
		if err != nil {
			return err
		}
		if _, err := s.once(ctx, operation{name: "audit"}); err != nil {
			return err
		}
		return s.record(name, "tx/s", sample.Rate(), sample.P99)
	}
}

func (s *session) storeRows() float64 { return float64(s.data.Size + s.data.Invoices()) }

// checkStore makes sure that a load left nothing out, and nothing still on its way.
func (s *session) checkStore(ctx context.Context) error {
	customers, _, err := s.query(ctx, "SELECT COUNT(*) FROM Customer")
	if err != nil {
		return err
	}
	_, err = groupScan.ask(ctx, s)
	return errors.Join(err, sameRows(customers, []string{strconv.Itoa(s.data.Size)}))
}

// loadRate loads the same server again and again, so that the first rounds warm it up.
func loadRate(ctx context.Context, s *session, name string) error {
	sample, err := measure.Median(func() (measure.Sample, error) { return s.load(ctx, store) })
	if err != nil {
		return err
	}
	if err := s.checkStore(ctx); err != nil {
		return err
	}
	return s.record(name, "rows/s", sample.Rate()*s.storeRows(), 0)
}

func streamRate(op string) measurement {
	return func(ctx context.Context, s *session, name string) error {
		sample, err := s.steady(ctx, operation{op, allInvoices}, 1)
		if err != nil {
			return err
		}
		return s.record(name, "rows/s", sample.Rate()*float64(s.data.Invoices()), 0)
	}
}

func memoryGrowth(ctx context.Context, s *session, name string) error {
	if err := s.execute(ctx, "SELECT 1"); err != nil { // What the SQL engine takes to start is no cost of the rows.
		return err
	}
	before, err := s.settledResident(ctx)
	if err != nil {
		return err
	}
	if _, err := s.load(ctx, store); err != nil {
		return err
	}
	after, err := s.settledResident(ctx)
	if err != nil {
		return err
	}
	if err := s.checkStore(ctx); err != nil {
		return err
	}
	return s.record(name, "bytes/row", float64(after-before)/s.storeRows(), 0)
}

// settledResident has a JVM collect its garbage first, since it would otherwise sit on an idle heap.
func (s *session) settledResident(ctx context.Context) (int64, error) {
	const settling = 5 * time.Second
	server := s.processes[0]
	if s.product.family == ignite {
		if err := server.Send("collect"); err != nil {
			return 0, err
		}
	}
	select {
	case <-time.After(settling):
	case <-ctx.Done():
	}
	return server.Resident(ctx)
}

func startTime(ctx context.Context, s *session, name string) error {
	sample, err := measure.Median(func() (measure.Sample, error) {
		s.stop()
		if err := s.start(ctx); err != nil {
			return measure.Sample{}, err
		}
		rows, elapsed, err := s.query(ctx, "SELECT 1")
		if err == nil {
			err = sameRows(rows, []string{"1"})
		}
		return measure.Sample{Calls: 1, Elapsed: s.startup + elapsed}, err
	})
	if err != nil {
		return err
	}
	return s.record(name, "ms", sample.Millis(), 0)
}

// mixed times gets and the group query each alone, and then together.
func mixed(ctx context.Context, s *session, name string) error {
	get := operation{name: "get"}
	if err := throughput(get, 16)(ctx, s, name+"/get-alone"); err != nil {
		return err
	}
	alone, err := groupScan.steady(ctx, s)
	if err != nil {
		return err
	}
	var (
		background errgroup.Group
		done       atomic.Bool
		scans      measure.Sample
	)
	background.Go(func() error {
		for !done.Load() {
			elapsed, err := groupScan.ask(ctx, s)
			if err != nil {
				return err
			}
			if !done.Load() || scans.Calls == 0 { // The last scan ends with the machine to itself.
				scans.Calls, scans.Elapsed = scans.Calls+1, scans.Elapsed+elapsed
			}
		}
		return nil
	})
	roundTime := max(s.roundTime(), time.Duration(alone.Millis())*time.Millisecond)
	gets, err := measure.Median(func() (measure.Sample, error) { return s.system.round(ctx, get, 16, roundTime) })
	done.Store(true)
	if err := errors.Join(err, background.Wait()); err != nil {
		return err
	}
	return errors.Join(
		s.record(name+"/get", "ops/s", gets.Rate(), gets.P99),
		s.record(name+"/group-alone", "queries/s", alone.Rate(), 0),
		s.record(name+"/group", "queries/s", scans.Rate(), 0),
	)
}
