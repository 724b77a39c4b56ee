package coordinator

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/troupe-db/troupe/actors/internal/fragment"
	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/planner"
	"github.com/troupe-db/troupe/schema"
)

const (
	// How old a table's row count may be when a plan is made, and when one is used again.
	ageForPlanning = 20 * time.Millisecond
	ageForReuse    = time.Second

	// measurePatience is how long a statement waits for statistics, which it can do without.
	measurePatience = 2 * time.Second

	// A sample has this many rows, or fewer if they would hold more than this many values.
	sampleRows   = 4096
	sampleValues = 1 << 16
	// resampleShare is the part of a table that must have been written before it is sampled again.
	resampleShare = 0.2

	measuredTables = 4096
)

// statistics keeps what the planner wants to know of tables. Rows are counted
// whenever the count is wanted and old; they are sampled only after many writes.
type statistics struct {
	measure func(ctx context.Context, table *schema.Table, sample int) (*messages.TableMeasured, error)
	tables  *lru.Cache[schema.TableID, *tableStatistics]
}

type tableStatistics struct {
	// measuring is held by the one statement that refreshes latest.
	measuring sync.Mutex
	latest    atomic.Pointer[measurement]
}

type measurement struct {
	planner.TableStatistics
	at time.Time
	// The table's version and its count of writes when it was sampled.
	version, writes uint64
}

func newStatistics(measure func(context.Context, *schema.Table, int) (*messages.TableMeasured, error)) *statistics {
	return &statistics{measure: measure, tables: newLRU[schema.TableID, *tableStatistics](measuredTables)}
}

// get never fails: if the table cannot be measured now, it gives what was known before.
func (s *statistics) get(ctx context.Context, table *schema.Table, maxAge time.Duration) planner.TableStatistics {
	if table.ID == 0 {
		return planner.TableStatistics{} // a system view
	}
	known := getOrAdd(s.tables, table.ID)
	latest := known.latest.Load()
	switch {
	case latest == nil:
		known.measuring.Lock()
	case time.Since(latest.at) <= maxAge || !known.measuring.TryLock():
		return latest.TableStatistics
	}
	defer known.measuring.Unlock()
	if known.latest.Load() == latest {
		known.latest.Store(s.refresh(ctx, table, latest))
	}
	return known.latest.Load().TableStatistics
}

func (s *statistics) refresh(ctx context.Context, table *schema.Table, before *measurement) *measurement {
	ctx, cancel := context.WithTimeout(ctx, measurePatience)
	defer cancel()
	next := &measurement{}
	if before != nil {
		*next = *before
	}
	defer func() { next.at = time.Now() }()
	counted, err := s.measure(ctx, table, 0)
	if err != nil {
		return next
	}
	next.Rows = float64(counted.Rows)
	written := max(counted.Writes, next.writes) - min(counted.Writes, next.writes)
	if next.version == table.Version && float64(written) <= resampleShare*next.Rows {
		return next
	}
	sampled, err := s.measure(ctx, table, min(sampleRows, sampleValues/len(table.Columns)))
	if err != nil {
		return next
	}
	if sample, err := fragment.DecodeRows(sampled.Sample); err == nil {
		next.Columns, next.version, next.writes = summarize(table, next.Rows, sample), table.Version, counted.Writes
	}
	return next
}

// summarize estimates each column of a table of so many rows from a sample of them.
func summarize(table *schema.Table, rows float64, sample []schema.Row) map[schema.ColumnID]planner.ColumnStatistics {
	columns := map[schema.ColumnID]planner.ColumnStatistics{}
	counts := map[uint64]int{}
	for position, column := range table.Columns {
		var summary planner.ColumnStatistics
		var present float64
		clear(counts)
		for _, row := range sample {
			if position >= len(row) || row[position].IsNull() {
				continue
			}
			present++
			counts[row[position].Hash()]++
			if !column.Type.Kind.IsBytes() {
				widen(&summary, row[position])
			}
		}
		if len(sample) > 0 {
			summary.Nulls = rows * (1 - present/float64(len(sample)))
			summary.Distinct = estimateDistinct(counts, present, rows-summary.Nulls)
			columns[column.ID] = summary
		}
	}
	return columns
}

func widen(summary *planner.ColumnStatistics, value schema.Value) {
	if summary.Min.IsNull() || schema.Compare(value, summary.Min) < 0 {
		summary.Min = value
	}
	if summary.Max.IsNull() || schema.Compare(value, summary.Max) > 0 {
		summary.Max = value
	}
}

// estimateDistinct is Haas and Stokes's first-order jackknife: the more values
// a sample saw only once, the more it has missed.
func estimateDistinct(counts map[uint64]int, sampled, total float64) float64 {
	if sampled == 0 {
		return 0
	}
	var once float64
	for _, count := range counts {
		if count == 1 {
			once++
		}
	}
	return sampled * float64(len(counts)) / (sampled - once + once*sampled/max(total, sampled))
}

// measure adds up what each node says of its partitions' slices of a table.
func (s *Service) measure(ctx context.Context, table *schema.Table, sample int) (*messages.TableMeasured, error) {
	cluster := s.config.Placement.Map()
	partitions := allPartitions(len(cluster.Partitions) - 1)
	if table.Replicated {
		partitions = []uint32{uint32(len(partitions))}
	}
	sites, err := s.sitesOf(cluster, nil, partitions)
	if err != nil {
		return nil, err
	}
	total := &messages.TableMeasured{}
	for _, site := range sites {
		part, err := inquire[*messages.TableMeasured](ctx, s, fragment.PID(site.Address), &messages.MeasureTable{
			Table: uint32(table.ID), TableVersion: table.Version, Partitions: site.Partitions,
			Sample: uint32((sample + len(partitions) - 1) / len(partitions)),
		})
		if err != nil {
			return nil, err
		}
		if part.Error != nil {
			return nil, part.Error.Err()
		}
		total.Rows, total.Writes, total.Sample = total.Rows+part.Rows, total.Writes+part.Writes, append(total.Sample, part.Sample...)
	}
	return total, nil
}
