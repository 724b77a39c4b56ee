package keys

import (
	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// Cursor looks up the keys of batches. What it returns is valid until its next call.
type Cursor struct {
	columns  []uint32
	encoders []encoder
	words    [][]int64
	hashes   []uint64

	ids, fresh []int32
	// unsure lists the rows whose keys a first guess did not find.
	unsure  []int32
	keys    flow.Picker
	few     fewKeys
	repeats repeats
}

// NewCursor returns a cursor for the keys in those columns. With no columns, all rows have the same key.
func NewCursor(columns []uint32) *Cursor {
	return &Cursor{columns: columns, encoders: make([]encoder, len(columns)), words: make([][]int64, len(columns))}
}

// Add returns the number of each row's key, adding those that are new. For each
// new key, in the order of their numbers, fresh has a row that holds it.
func (c *Cursor) Add(t *Table, batch *schema.Batch) (ids, fresh []int32) {
	c.fresh = c.fresh[:0]
	return c.number(t, batch, &c.fresh), c.fresh
}

// Find returns the number of each row's key, or Absent. It does not change the table.
func (c *Cursor) Find(t *Table, batch *schema.Batch) []int32 { return c.number(t, batch, nil) }

// Keys is the key columns of a batch.
func (c *Cursor) Keys(batch *schema.Batch) *schema.Batch { return c.keys.Columns(batch, c.columns) }

func (c *Cursor) number(t *Table, batch *schema.Batch, fresh *[]int32) []int32 {
	keys := c.Keys(batch)
	c.ids = schema.Sized(c.ids, keys.Len)
	switch {
	case fresh == nil && t.count == 0:
		for i := range c.ids {
			c.ids[i] = Absent
		}
	case len(c.columns) == 0:
		clear(c.ids)
		if t.count == 0 {
			t.count, *fresh = 1, append(*fresh, 0)
		}
	case len(c.columns) == 1 && !t.hashed && !keys.Columns[0].IsCoded():
		c.numberEach(t, keys, c.ids, fresh)
	case c.few.encode(keys):
		c.numberBy(&c.few, t, keys, fresh)
	case c.repeats.suit(keys):
		c.numberBy(&c.repeats, t, keys, fresh)
	default:
		c.numberEach(t, keys, c.ids, fresh)
	}
	return c.ids
}

// shortCut numbers a batch through some of its rows, which between them have all its keys.
type shortCut interface {
	samples(keys *schema.Batch) *schema.Batch
	// spread turns the samples' numbers, which lie at the start of ids, into those
	// of all rows. It returns each sample's row in the batch.
	spread(ids []int32) (rows []int32)
}

func (c *Cursor) numberBy(cut shortCut, t *Table, keys *schema.Batch, fresh *[]int32) {
	samples := cut.samples(keys)
	c.numberEach(t, samples, c.ids[:samples.Len], fresh)
	if rows := cut.spread(c.ids); fresh != nil {
		for i, sample := range *fresh {
			(*fresh)[i] = rows[sample]
		}
	}
}

func (c *Cursor) numberEach(t *Table, keys *schema.Batch, ids []int32, fresh *[]int32) {
	add := fresh != nil
	for i, column := range keys.Columns {
		c.words[i] = c.encoders[i].encode(column, &t.dictionary, add)
	}
	if add {
		t.prepare(c.words)
	}
	if t.hashed {
		c.numberHashed(t, ids, fresh)
	} else if t.array.find(c.words[0], ids); add {
		t.addToArray(c.words[0], ids, fresh)
	}
}

func (c *Cursor) numberHashed(t *Table, ids []int32, fresh *[]int32) {
	c.hashes = hashWords(c.words, c.hashes)
	t.slots.guess(c.hashes, ids)
	t.refute(c.words, ids)
	unsure, kept := schema.Sized(c.unsure, len(ids)), 0
	for row, id := range ids {
		unsure[kept] = int32(row)
		kept += flow.Count(id == Absent)
	}
	c.unsure = unsure[:kept]
	t.search(c.words, c.hashes, ids, c.unsure, fresh)
}
