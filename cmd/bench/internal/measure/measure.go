// Package measure times work: in rounds, after a warm-up, by the median.
package measure

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// Rounds is how many rounds count toward a figure.
const Rounds = 5

// Sample is the outcome of one round.
type Sample struct {
	Calls   int
	Elapsed time.Duration
	P99     time.Duration
	// Unsteady says that the warm-up reached its limit first.
	Unsteady bool
}

// Rate is in calls a second.
func (s Sample) Rate() float64 { return float64(s.Calls) / s.Elapsed.Seconds() }

// Millis is the mean time of a call, for calls made one after another.
func (s Sample) Millis() float64 { return 1000 / s.Rate() }

// Caller is one of the goroutines that call a system, each waiting for an answer before it asks again.
type Caller struct {
	*rand.Rand
	Index, Of int
}

// OwnKey picks a key below size that no other caller picks.
func (c Caller) OwnKey(size int) int { return c.IntN(size/c.Of)*c.Of + c.Index }

// Call is one request. It fails if the answer is wrong.
type Call func(ctx context.Context, caller Caller) error

// Round keeps some callers calling for a time. Each calls at least once.
func Round(ctx context.Context, callers int, duration time.Duration, call Call) (Sample, error) {
	var group errgroup.Group
	latencies, start := make([][]time.Duration, callers), time.Now()
	for i := range callers {
		group.Go(func() error {
			caller := Caller{Rand: rand.New(rand.NewPCG(rand.Uint64(), 0)), Index: i, Of: callers}
			var own []time.Duration
			for before := time.Since(start); before < duration || len(own) == 0; {
				if err := call(ctx, caller); err != nil {
					return err
				}
				after := time.Since(start)
				own, before = append(own, after-before), after
			}
			latencies[i] = own
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return Sample{}, err
	}
	elapsed, all := time.Since(start), slices.Concat(latencies...)
	slices.Sort(all)
	return Sample{Calls: len(all), Elapsed: elapsed, P99: all[len(all)*99/100]}, nil
}

// WarmUp says when a system has stopped getting faster.
type WarmUp struct {
	// Patience is how long no round may have beaten the best by a twentieth.
	Patience time.Duration
	// Limit ends the warm-up in any case.
	Limit time.Duration
	// Compiling, if set, is the time that just-in-time compilers have spent so far. While it grows the system
	// is not steady, whatever its rate: busy callers can starve the compilers for a long while.
	Compiling func() (time.Duration, error)
}

// Steady runs rounds until the rate stops rising, and returns the median of those that follow.
func (w WarmUp) Steady(round func() (Sample, error)) (Sample, error) {
	var (
		best                   float64
		total, since, compiled time.Duration
	)
	for since < w.Patience && total < w.Limit {
		sample, err := round()
		if err != nil {
			return Sample{}, err
		}
		total, since = total+sample.Elapsed, since+sample.Elapsed
		if sample.Rate() > best*1.05 {
			best, since = sample.Rate(), 0
		}
		if before := compiled; w.Compiling != nil {
			if compiled, err = w.Compiling(); err != nil {
				return Sample{}, err
			}
			if compiled-before > sample.Elapsed/10 {
				since = 0
			}
		}
	}
	median, err := Median(round)
	median.Unsteady = since < w.Patience
	return median, err
}

// Median is the round with the median rate, but with the median of the rounds' p99s.
func Median(round func() (Sample, error)) (_ Sample, err error) {
	samples := make([]Sample, Rounds)
	for i := range samples {
		if samples[i], err = round(); err != nil {
			return Sample{}, err
		}
	}
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.P99, b.P99) })
	p99 := samples[Rounds/2].P99
	slices.SortFunc(samples, func(a, b Sample) int { return cmp.Compare(a.Rate(), b.Rate()) })
	median := samples[Rounds/2]
	median.P99 = p99
	return median, nil
}
