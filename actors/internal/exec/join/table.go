package join

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/actors/internal/exec/keys"
	"github.com/troupe-db/troupe/schema"
)

// endOfChain follows the last row of a chain.
const endOfChain = -1

// chains links the rows that have the same key.
type chains struct {
	keys keys.Table
	// heads holds a row for each key's number plus 1, so that keys.Absent finds an empty chain too.
	heads []int32
	next  []int32
	// longer says that some chain has more than one row.
	longer bool
}

// add links further rows. Those with a NULL in one of the strict columns stay alone, and so match nothing.
func (c *chains) add(cursor *keys.Cursor, batch *schema.Batch, strict []uint32) {
	ids, _ := cursor.Add(&c.keys, batch)
	heads := schema.Roomy(c.heads, batch.Len)
	for len(heads) <= c.keys.Len() {
		heads = append(heads, endOfChain)
	}
	for _, column := range strict {
		for i, null := range batch.Columns[column].Nulls {
			if null {
				ids[i] = keys.Absent
			}
		}
	}
	next, linked := schema.Roomy(c.next, len(ids)), 0
	for _, id := range ids {
		head := heads[id+1]
		if next, linked = append(next, head), linked|flow.Count(head != endOfChain); id != keys.Absent {
			heads[id+1] = int32(len(next) - 1)
		}
	}
	c.heads, c.next, c.longer = heads, next, c.longer || linked != 0
}

func (c *chains) bytes() int { return c.keys.Bytes() + 4*(len(c.heads)+len(c.next)) }

func (c *chains) reset() {
	if c.bytes() > flow.RetainedBytes {
		c.heads, c.next = nil, nil
	}
	c.keys.Reset()
	c.heads, c.next, c.longer = append(c.heads[:0], endOfChain), c.next[:0], false
}

// table is the right side of a hash join. Once built it is only read, so runs can share it.
type table struct {
	chains
	rows *schema.Batch
	// sieves describes the values of each key, for those that a scan below the left side asked for.
	sieves []keySieve
}

func newTable(types []schema.Type, keys int) *table {
	return &table{rows: schema.NewBatch(types), sieves: make([]keySieve, keys)}
}

func (t *table) bytes() int { return t.chains.bytes() + flow.Size(t.rows) }

func (t *table) reset() {
	t.chains.reset()
	t.rows = flow.Recycled(t.rows)
}
