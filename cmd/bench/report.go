package main

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
)

// result is one figure. A unit that ends in "/s" is a rate; for any other, less is better.
type result struct {
	Workload string  `json:"workload"`
	System   string  `json:"system"`
	Unit     string  `json:"unit"`
	Value    float64 `json:"value"`
	P99      float64 `json:"p99_us,omitempty"`
}

// report writes JSON as the figures come, or a table at the end.
type report struct {
	out, progress io.Writer
	json          bool
	results       []result
	notes         []string
}

func (r *report) add(figure result) error {
	r.results = append(r.results, figure)
	if r.json {
		return json.NewEncoder(r.out).Encode(figure)
	}
	_, err := fmt.Fprintf(r.progress, "%s on %s: %s %s\n", figure.Workload, figure.System, rounded(figure.Value), figure.Unit)
	return err
}

func (r *report) note(note string) {
	if !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

func (r *report) finish() error {
	notes := r.progress
	if !r.json {
		notes = r.out
		if err := r.writeTable(); err != nil {
			return err
		}
	}
	for _, note := range r.notes {
		fmt.Fprintln(notes, note)
	}
	return nil
}

// writeTable brings each workload's figures together. Troupe's comes first, since it runs first.
func (r *report) writeTable() error {
	table := tabwriter.NewWriter(r.out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "workload\tsystem\tvalue\tp99 µs\tTroupe's lead")
	written := map[string]bool{}
	for _, first := range r.results {
		if written[first.Workload] {
			continue
		}
		written[first.Workload] = true
		for _, figure := range r.results {
			if figure.Workload == first.Workload {
				fmt.Fprintf(table, "%s\t%s\t%s %s\t%s\t%s\n",
					figure.Workload, figure.System, rounded(figure.Value), figure.Unit, rounded(figure.P99), lead(first, figure))
			}
		}
	}
	return table.Flush()
}

// lead is how many times better Troupe's figure is than a peer's.
func lead(ours, theirs result) string {
	switch {
	case ours.System != "troupe" || ours == theirs:
		return ""
	case strings.HasSuffix(ours.Unit, "/s"):
		return fmt.Sprintf("%.2f×", ours.Value/theirs.Value)
	default:
		return fmt.Sprintf("%.2f×", theirs.Value/ours.Value)
	}
}

// rounded leaves an absent figure blank.
func rounded(value float64) string {
	switch {
	case value == 0:
		return ""
	case value < 100:
		return fmt.Sprintf("%.3g", value)
	default:
		return humanize.Comma(int64(value + 0.5))
	}
}
