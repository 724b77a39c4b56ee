package logictest

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Engine runs one statement and returns its rows, in which NULL is nil.
type Engine func(sql string) ([][]any, error)

// Report is the outcome of some records.
type Report struct {
	Passed int
	// Excused counts records by the name of the habit that they rely on.
	Excused  map[string]int
	Failures []string
}

// Run checks records in order.
func Run(records []Record, engine Engine) Report {
	report := Report{Excused: map[string]int{}}
	for _, record := range records {
		err := record.check(engine)
		if err == nil {
			report.Passed++
		} else if habit := record.habitBehind(err); habit != "" {
			report.Excused[habit]++
		} else {
			report.Failures = append(report.Failures, fmt.Sprintf("line %d: %v\n%s", record.Line, err, record.SQL))
		}
	}
	return report
}

func (r *Record) check(engine Engine) error {
	rows, err := engine(r.SQL)
	switch {
	case r.MustFail && err == nil:
		return errors.New("the statement should have failed")
	case r.MustFail:
		return nil
	case err != nil || !r.IsQuery():
		return err
	default:
		return r.compare(rows)
	}
}

// Sample keeps every statement, and one query out of each so many.
func Sample(records []Record, every int) []Record {
	queries := 0
	return slices.DeleteFunc(slices.Clone(records), func(record Record) bool {
		if record.IsQuery() {
			queries++
		}
		return record.IsQuery() && queries%every != 0
	})
}

// Beyond names the habits that excused more records than are allowed them.
func (r Report) Beyond(allowed map[string]int) (excess []string) {
	for _, habit := range slices.Sorted(maps.Keys(r.Excused)) {
		if r.Excused[habit] > allowed[habit] {
			excess = append(excess, fmt.Sprintf("%d records expect %s, but only %d are known to", r.Excused[habit], habit, allowed[habit]))
		}
	}
	return excess
}

func (r Report) String() string {
	parts := []string{fmt.Sprintf("%d passed", r.Passed), fmt.Sprintf("%d failed", len(r.Failures))}
	for _, habit := range slices.Sorted(maps.Keys(r.Excused)) {
		parts = append(parts, fmt.Sprintf("%d expect %s", r.Excused[habit], habit))
	}
	return strings.Join(parts, ", ")
}
