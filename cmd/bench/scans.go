package main

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/troupe-db/troupe/cmd/bench/internal/data"
	"github.com/troupe-db/troupe/cmd/bench/internal/measure"
)

// scan is a query over the whole store.
type scan struct {
	sql string
	// draw picks fresh arguments, and gives the right rows for them.
	draw func(answers *data.Answers) (args []any, want []string)
}

var (
	filterScan = scan{
		"SELECT id, customerId, total FROM Invoice WHERE billingCountry = ? AND total > ? ORDER BY total DESC, id LIMIT 20",
		func(answers *data.Answers) ([]any, []string) {
			country, above := anyCountry(), 100+rand.Int64N(800)
			return []any{country, above}, answers.Largest(country, above)
		},
	}
	groupScan = scan{
		"SELECT billingCountry, COUNT(*), SUM(total), MAX(total) FROM Invoice GROUP BY billingCountry ORDER BY billingCountry",
		func(answers *data.Answers) ([]any, []string) { return nil, answers.ByCountry() },
	}
	joinScan = scan{
		"SELECT c.id, c.firstName, c.lastName, SUM(i.total) AS spend FROM Customer c JOIN Invoice i ON c.id = i.customerId " +
			"WHERE c.country = ? GROUP BY c.id, c.firstName, c.lastName ORDER BY spend DESC, c.id LIMIT 20",
		func(answers *data.Answers) ([]any, []string) {
			country := anyCountry()
			return []any{country}, answers.Spenders(country)
		},
	}
)

func anyCountry() string { return data.Countries[rand.IntN(len(data.Countries))] }

// ask runs the query once and checks its rows.
func (q scan) ask(ctx context.Context, s *session) (time.Duration, error) {
	args, want := q.draw(s.answers())
	rows, elapsed, err := s.query(ctx, q.sql, args...)
	if err != nil {
		return 0, err
	}
	return elapsed, sameRows(rows, want)
}

func (q scan) steady(ctx context.Context, s *session) (measure.Sample, error) {
	return s.oneAtATime(func() (time.Duration, error) { return q.ask(ctx, s) })
}

// oneAtATime repeats a query that times itself.
func (s *session) oneAtATime(ask func() (time.Duration, error)) (measure.Sample, error) {
	return s.warmed(func() (sample measure.Sample, _ error) {
		for sample.Elapsed < s.roundTime() {
			elapsed, err := ask()
			if err != nil {
				return sample, err
			}
			sample.Calls, sample.Elapsed = sample.Calls+1, sample.Elapsed+elapsed
		}
		return sample, nil
	})
}

func (q scan) latency(ctx context.Context, s *session, name string) error {
	sample, err := q.steady(ctx, s)
	if err != nil {
		return err
	}
	return s.record(name, "ms", sample.Millis(), 0)
}

// sameRows compares numbers as numbers, since products spell them differently and some divide in floating point.
func sameRows(got, want []string) error {
	if len(got) != len(want) {
		return fmt.Errorf("wrong answer: %d rows, not %d", len(got), len(want))
	}
	for i := range got {
		if !slices.EqualFunc(strings.Split(got[i], "|"), strings.Split(want[i], "|"), sameField) {
			return fmt.Errorf("wrong answer: row %d is %q, not %q", i+1, got[i], want[i])
		}
	}
	return nil
}

func sameField(a, b string) bool {
	const tolerance = 1e-6 // Far less than a cent, and more than the rounding of any quotient here.
	x, xErr := strconv.ParseFloat(a, 64)
	y, yErr := strconv.ParseFloat(b, 64)
	return a == b || xErr == nil && yErr == nil && math.Abs(x-y) < tolerance
}
