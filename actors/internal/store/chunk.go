package store

import (
	"math/bits"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// chunkRows is the size of a full chunk, which a scan hands on as one batch.
const chunkRows = schema.BatchRows

// Slot is a row's place in its table. It does not change while the row or any of its before-images exists.
type Slot uint32

func slotAt(chunk, row int) Slot { return Slot(chunk*chunkRows + row) }

// chunk is up to chunkRows slots, column by column.
type chunk struct {
	columns []column
	// rows counts the slots ever used; live marks those that hold a row now.
	rows int
	live bitmap
	// undo has the newest change of each slot whose before-images are kept, and newest bounds their versions.
	undo   map[uint16]*change
	newest schema.Version
	// forgotten counts the rows freed since the columns were last reset.
	forgotten int
	// measured is the size of the columns, or 0 if they have changed since it was taken.
	measured int
	// exports lists the exports that still need the chunk as it is now.
	exports []*exportedChunk
}

func (c *chunk) readRow(row int, def *schema.Table, into schema.Row) schema.Row {
	into = schema.Sized(into, len(c.columns))
	for position := range c.columns {
		into[position] = c.columns[position].get(row, def.Columns[position].Type)
	}
	return into
}

// forget frees what a row holds. With the last row it frees the columns as well, unless
// so few rows have come and gone that a single busy key would pay for that every time.
func (c *chunk) forget(row int, def *schema.Table) {
	c.forgotten, c.measured = c.forgotten+1, 0
	emptied := c.live.count == 0 && c.undo == nil && c.forgotten >= c.rows
	for position := range c.columns {
		if emptied {
			c.columns[position].reset(def.Columns[position].Type, c.rows)
			c.forgotten = 0
		} else {
			c.columns[position].forget(row)
		}
	}
}

// outlierBytes is the size of a row's long values in some columns, by which blocks are cut short.
func (c *chunk) outlierBytes(row int, positions []int) (size int) {
	for _, position := range positions {
		if outliers := c.columns[position].outliers; outliers != nil {
			size += len(outliers[uint16(row)].Text())
		}
	}
	return size
}

func (c *chunk) hasOutliers(positions []int) bool {
	return slices.ContainsFunc(positions, func(position int) bool { return len(c.columns[position].outliers) > 0 })
}

// selectLive selects live rows from start on, until their long values at some positions fill a block. It returns where to go on.
func (c *chunk) selectLive(s *selection, start int, positions []int) (next int) {
	s.clear()
	switch {
	case start > 0 || c.hasOutliers(positions):
		for size := 0; start < c.rows && size < maxBlockBytes; start++ {
			if c.live.has(start) {
				s.add(start)
				size += c.outlierBytes(start, positions)
			}
		}
		return start
	case c.live.count == c.rows:
		s.selectFirst(c.rows)
	default:
		s.selectAll(&c.live)
	}
	return c.rows
}

// roomFor is the capacity to give count rows: chunks start small and double, ending at exactly chunkRows.
func roomFor(count int) int { return 1 << bits.Len(uint(max(count, 4)-1)) }

// extended lengthens a slice that has an element for each row to at least count.
func extended[T any](s []T, count int) []T {
	if count > cap(s) {
		s = append(make([]T, 0, roomFor(count)), s...)
	}
	return s[:max(count, len(s))]
}
