package store

import (
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// Cursor reads a table through a View, a Block at a time. The store may be
// written between blocks. The zero Cursor is ready, and reopening one reuses its memory.
//
// Each way to open it takes the definition that the reader planned with, and
// gives columns of those types. What no longer fits it fails with CodeSchemaChanged.
type Cursor struct {
	// Columns lists those that will be read. A block is cut short if they have long values.
	Columns []schema.ColumnID

	view  View
	block Block
	own   ownWrites
	// fill puts the next rows in block, and reports false at the end.
	fill func(*Cursor) (bool, error)

	scan   scanPosition
	index  indexPosition
	search searchPosition
	keys   []schema.Row
	keyRow schema.Row
	// next is the number of the next key or range.
	next int
}

type scanPosition struct {
	chunk, row int
	// images holds rows of imagesDef that the columns no longer have, or never had.
	images    []schema.Row
	imagesDef *schema.Table
}

// Scan opens the cursor on all rows, in no particular order.
func (c *Cursor) Scan(view View, def *schema.Table) error {
	if err := c.open(view, def, (*Cursor).fillFromChunks); err != nil {
		return err
	}
	c.own = view.ownWrites(c.block.table)
	c.scan = scanPosition{images: c.own.rows, imagesDef: c.own.def}
	return nil
}

// Lookup opens the cursor on the rows with the given primary keys, in that
// order. Each key has a value for each key column, of that column's type.
func (c *Cursor) Lookup(view View, def *schema.Table, keys []schema.Row) error {
	c.keys = keys
	return c.open(view, def, (*Cursor).fillFromKeys)
}

// Next returns the next block, which may be empty, or nil at the end. It does a
// bounded amount of work. The block is valid until the store is next written.
func (c *Cursor) Next() (*Block, error) {
	c.block.reset(c.Columns)
	more, err := c.fill(c)
	if !more || err != nil {
		return nil, err
	}
	return &c.block, c.block.hideExpired(c.view.At)
}

// Close lets go of the store, so that a cursor kept for reuse does not keep it alive.
func (c *Cursor) Close() {
	clear(c.block.refs[:cap(c.block.refs)])
	c.view, c.own, c.scan, c.keys, c.block.table, c.block.chunk = View{}, ownWrites{}, scanPosition{}, nil, nil, nil
	c.index = indexPosition{key: c.index.key, spare: c.index.spare}
	c.search = searchPosition{}
}

func (c *Cursor) open(view View, def *schema.Table, fill func(*Cursor) (bool, error)) error {
	c.view, c.fill, c.next = view, fill, 0
	if c.block.table, c.block.planned = view.Store.Table(def.ID), def; c.block.table == nil {
		return errChanged(def)
	}
	return nil
}

func errChanged(def *schema.Table) error {
	return schema.Errorf(schema.CodeSchemaChanged, "table %s was altered or dropped while the statement ran", def.Name)
}

func (c *Cursor) fillFromChunks() (bool, error) {
	t, at, b := c.block.table, &c.scan, &c.block
	if c.fillFromImages() {
		return true, nil
	}
	if at.chunk >= len(t.chunks) {
		return false, nil
	}
	b.chunk = t.chunks[at.chunk]
	end := b.chunk.selectLive(&b.selected, at.row, b.weighed)
	if b.chunk.newest > c.view.At || c.own.shadowsChunk(at.chunk) {
		c.correct(end)
	}
	if at.row = end; end >= b.chunk.rows {
		at.chunk, at.row = at.chunk+1, 0
	}
	return true, nil
}

// fillFromImages reports whether any were waiting.
func (c *Cursor) fillFromImages() bool {
	at, b := &c.scan, &c.block
	for ; len(at.images) > 0 && !b.isFull(chunkRows); at.images = at.images[1:] {
		b.add(rowRef{image: Adapt(at.images[0], at.imagesDef, b.table.def)})
	}
	return len(b.refs) > 0
}

// correct takes out of the block the rows that the view must not see, and queues the before-images that it must.
func (c *Cursor) correct(end int) {
	at, chunk := &c.scan, c.block.chunk
	var changed []int
	for row, newest := range chunk.undo {
		if at.row <= int(row) && int(row) < end && newest.version > c.view.At {
			changed = append(changed, int(row))
		}
	}
	slices.Sort(changed)
	var hidden bitmap
	at.images, at.imagesDef = nil, c.block.table.def
	for _, row := range changed {
		hidden.set(row, true)
		if before := chunk.firstChangeAfter(row, c.view.At).before; before != nil && !c.own.shadows(slotAt(at.chunk, row)) {
			at.images = append(at.images, before)
		}
	}
	first, _ := slices.BinarySearch(c.own.shadowed, slotAt(at.chunk, 0))
	for _, slot := range c.own.shadowed[first:] {
		if slot >= slotAt(at.chunk+1, 0) {
			break
		}
		hidden.set(int(slot%chunkRows), true)
	}
	c.block.selected.keepIf(func(row int) bool { return !hidden.has(row) })
}

func (c *Cursor) fillFromKeys() (bool, error) {
	t, start := c.block.table, c.next
	for ; c.next < len(c.keys) && c.next-start < maxScatteredRows && !c.block.isFull(maxScatteredRows); c.next++ {
		if found, ok := c.view.find(t, c.rowWithKey(c.keys[c.next])); ok {
			found.origin = int32(c.next)
			c.block.add(found)
		}
	}
	return c.next > start, c.requireStoredAlike(t.def.Key...)
}

// rowWithKey spreads a key over a row that is valid until the next call.
func (c *Cursor) rowWithKey(key schema.Row) schema.Row {
	def := c.block.table.def
	c.keyRow = schema.Sized(c.keyRow, len(def.Columns))
	for i, position := range def.KeyPositions() {
		c.keyRow[position] = key[i]
	}
	return c.keyRow
}

// requireStoredAlike fails if keys made for the planned types of these columns would miss their rows.
func (c *Cursor) requireStoredAlike(ids ...schema.ColumnID) error {
	planned, current := c.block.planned, c.block.table.def
	for i := 0; planned.Version != current.Version && i < len(ids); i++ {
		if was, is := planned.Column(ids[i]), current.Column(ids[i]); was == nil || is == nil || !storedAlike(was, is) {
			return errChanged(planned)
		}
	}
	return nil
}
