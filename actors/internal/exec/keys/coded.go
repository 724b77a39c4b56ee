package keys

import (
	"bytes"

	"github.com/troupe-db/troupe/schema"
)

// Coded is the keys of a batch that has few. An array indexed by its one-byte codes needs no bounds check.
type Coded struct {
	// Codes has each row's code, and InUse each code that some row has, once.
	Codes, InUse []uint8
	// Rows counts the rows with each code, and IDs has the number of each code's key.
	Rows, IDs [maxCodes]int32

	samples, each []int32
}

// minCodedRows is the size from which a batch repays the clearing of arrays with a place for each code.
const minCodedRows = 256

// AddCoded is Add for a batch that has few keys, and does nothing with any other.
func (c *Cursor) AddCoded(t *Table, batch *schema.Batch, into *Coded) (fresh []int32, ok bool) {
	keys := c.Keys(batch)
	if keys.Len < minCodedRows || len(c.columns) == 0 || len(c.columns) == 1 && !keys.Columns[0].IsCoded() || !c.few.encode(keys) {
		return nil, false
	}
	into.count(c.few.codes[:keys.Len], c.few.count)
	c.ids, c.fresh = schema.Sized(c.ids, len(into.InUse)), c.fresh[:0]
	c.numberEach(t, c.few.picker.Gather(keys, into.samples), c.ids, &c.fresh)
	for sample, code := range into.InUse {
		into.IDs[code] = c.ids[sample]
	}
	for i, sample := range c.fresh {
		c.fresh[i] = into.samples[sample]
	}
	return c.fresh, true
}

// count takes codes that lie below end, and finds a sample row for each one in use.
func (c *Coded) count(codes []uint8, end int) {
	var rows [maxCodes]int32
	rest := codes
	for ; len(rest) >= 8; rest = rest[8:] {
		rows[rest[0]]++
		rows[rest[1]]++
		rows[rest[2]]++
		rows[rest[3]]++
		rows[rest[4]]++
		rows[rest[5]]++
		rows[rest[6]]++
		rows[rest[7]]++
	}
	for _, code := range rest {
		rows[code]++
	}
	c.Codes, c.Rows, c.InUse, c.samples, c.each = codes, rows, c.InUse[:0], c.samples[:0], c.each[:0]
	for code, count := range rows[:end] {
		if count > 0 {
			c.InUse, c.samples = append(c.InUse, uint8(code)), append(c.samples, int32(bytes.IndexByte(codes, uint8(code))))
		}
	}
}

// Each returns the number of each row's key.
func (c *Coded) Each() []int32 {
	if len(c.each) == 0 {
		c.each = schema.Sized(c.each, len(c.Codes))
		for row, code := range c.Codes {
			c.each[row] = c.IDs[code]
		}
	}
	return c.each
}
