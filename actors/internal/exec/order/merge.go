package order

import (
	"slices"
	"sort"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// cursor is the next row of one sorted run. It has no batch once the run has ended.
type cursor struct {
	reader *spill.Reader
	batch  *schema.Batch
	at     int
}

// merger merges sorted runs, in rounds. Each takes from all runs the rows up to the first end of
// a block, and sorts them: a radix sort has no comparison to mispredict, as a heap has for each row.
type merger struct {
	keys Keys
	// cursors are in the order of their runs, which settles ties.
	cursors []*cursor
	taken   *schema.Batch
	rows    []int32
}

// merge pushes the rows of some runs in order, as far as the limit.
func (s *Sort) merge(runs []*spill.Spool, out flow.Consumer) error {
	m := &merger{keys: s.keys, taken: schema.NewBatch(s.Types)}
	for _, run := range runs {
		m.cursors = append(m.cursors, &cursor{reader: run.Reader(), batch: &schema.Batch{}})
	}
	for wanted := s.limit; wanted > 0; wanted -= int64(m.taken.Len) {
		if err := m.refill(); err != nil || len(m.cursors) == 0 {
			return err
		}
		rows := m.take(&s.sorter)
		if err := s.push(m.taken, rows[:min(int64(len(rows)), wanted)], schema.BatchRows, out); err != nil {
			return err
		}
	}
	return nil
}

func (m *merger) refill() (err error) {
	for _, c := range m.cursors {
		if c.at == c.batch.Len && err == nil {
			c.at = 0
			c.batch, err = c.reader.Next()
		}
	}
	m.cursors = slices.DeleteFunc(m.cursors, func(c *cursor) bool { return c.batch == nil })
	return err
}

// take copies the rows of one round, and returns their order.
func (m *merger) take(sorter *Sorter) []int32 {
	bound := slices.MinFunc(m.cursors, func(a, b *cursor) int { return m.keys.Compare(a.batch, a.batch.Len-1, b.batch, b.batch.Len-1) })
	m.taken.Reset()
	givers, beyond := 0, 1 // Rows that tie with the bound come before it in earlier runs, and after it in later ones.
	for _, c := range m.cursors {
		count := gallop(c.batch.Len-c.at, func(i int) bool { return m.keys.Compare(c.batch, c.at+i, bound.batch, bound.batch.Len-1) >= beyond })
		if count > 0 {
			m.rows = flow.Sequence(m.rows, c.at, c.at+count)
			m.taken.AppendRows(c.batch, m.rows)
			c.at, givers = c.at+count, givers+1
		}
		if c == bound {
			beyond = 0
		}
	}
	if givers == 1 {
		return sorter.Sort(m.taken, nil)
	}
	return sorter.Sort(m.taken, m.keys)
}

// gallop is sort.Search for an answer that is likely to be small.
func gallop(count int, reached func(int) bool) int {
	low, high := 0, 1
	for high <= count && !reached(high-1) {
		low, high = high, 8*high
	}
	return low + sort.Search(min(high-1, count)-low, func(i int) bool { return reached(low + i) })
}
