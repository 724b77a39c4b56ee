package order

import (
	"math"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/spill"
	"github.com/troupe-db/troupe/schema"
)

// cursor is the next row of one sorted run. It has no batch once the run has ended.
type cursor struct {
	reader *spill.Reader
	// run breaks ties, which keeps the sort stable.
	run     int
	batch   *schema.Batch
	entries []entry
	// Rows from first up to at are chosen but not yet copied.
	first, at int
	rank      uint64
	// place is where the next of the chosen rows lies among the copies.
	place int32
}

// merger merges sorted runs. It decides the order of rows one by one, but moves them a column at a time.
type merger struct {
	step    *flow.Step
	keys    Keys
	cursors []*cursor
	// losers is a tournament over the cursors: node n holds the loser of the match between the
	// winners of 2n and 2n+1. The nodes past its end stand for the cursors themselves.
	losers []*cursor
	winner *cursor
	chosen []*cursor

	copies *schema.Batch
	rows   []int32
	picker flow.Picker
}

// merge pushes the first limit rows of the runs, in order.
func merge(step *flow.Step, keys Keys, runs []*spill.Spool, limit int64, out flow.Consumer) error {
	m := &merger{step: step, keys: keys, copies: schema.NewBatch(step.Types)}
	for i, run := range runs {
		m.cursors = append(m.cursors, &cursor{reader: run.Reader(), run: i})
		if err := m.load(m.cursors[i]); err != nil {
			return err
		}
	}
	m.losers = make([]*cursor, len(runs))
	m.winner = m.play(1)
	for limit > 0 && m.winner.batch != nil {
		m.choose(int(min(limit, schema.BatchRows)))
		limit -= int64(len(m.chosen))
		if err := step.Push(m.collect(), out); err != nil {
			return err
		}
		if err := m.refill(); err != nil {
			return err
		}
	}
	return nil
}

// choose takes the next rows, and stops early when a cursor reaches the end of its batch.
func (m *merger) choose(rows int) {
	m.chosen = m.chosen[:0]
	for range rows {
		c := m.winner
		m.chosen = append(m.chosen, c)
		if c.at++; c.at == len(c.entries) {
			return
		}
		c.rank = c.entries[c.at].rank
		m.replay()
	}
}

func (m *merger) collect() *schema.Batch {
	m.copies.Reset()
	for _, c := range m.cursors {
		if c.first < c.at {
			m.rows = flow.Sequence(m.rows, c.first, c.at)
			c.first, c.place = c.at, int32(m.copies.Len)
			m.copies.AppendRows(c.batch, m.rows)
		}
	}
	m.rows = m.rows[:0]
	for _, c := range m.chosen {
		m.rows = append(m.rows, c.place)
		c.place++
	}
	return m.picker.Gather(m.copies, m.rows)
}

func (m *merger) refill() error {
	if m.winner.at < len(m.winner.entries) {
		return nil
	}
	err := m.load(m.winner)
	m.replay()
	return err
}

func (m *merger) load(c *cursor) (err error) {
	if c.batch, err = c.reader.Next(); c.batch == nil {
		c.rank = math.MaxUint64
		return err
	}
	c.entries = schema.Sized(c.entries, c.batch.Len)
	for i := range c.entries {
		c.entries[i] = entry{row: int32(i)}
	}
	if len(m.keys) > 0 {
		key, v := m.keys[0], c.batch.Columns[m.keys[0].Column]
		key.rank(v, c.entries, 0, true)
		for i, null := range v.Nulls {
			if null {
				c.entries[i].rank = key.nullRank()
			}
		}
	}
	c.first, c.at, c.rank = 0, 0, c.entries[0].rank
	return nil
}

func (m *merger) before(a, b *cursor) bool {
	if a.rank != b.rank {
		return a.rank < b.rank
	}
	if a.batch == nil || b.batch == nil {
		return b.batch == nil // A run that has ended loses every match.
	}
	order := m.keys.Compare(a.batch, a.at, b.batch, b.at)
	return order < 0 || order == 0 && a.run < b.run
}

// play fills in the tournament from a node down, and returns the winner there.
func (m *merger) play(node int) *cursor {
	if node >= len(m.losers) {
		return m.cursors[node-len(m.losers)]
	}
	winner, loser := m.play(2*node), m.play(2*node+1)
	if m.before(loser, winner) {
		winner, loser = loser, winner
	}
	m.losers[node] = loser
	return winner
}

// replay repeats the matches of the winner, which has moved on to another row.
func (m *merger) replay() {
	winner := m.winner
	for node := (len(m.losers) + winner.run) / 2; node > 0; node /= 2 {
		if m.before(m.losers[node], winner) {
			winner, m.losers[node] = m.losers[node], winner
		}
	}
	m.winner = winner
}
