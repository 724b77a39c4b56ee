package entries

import (
	"slices"

	"github.com/troupe-db/troupe/messages"
	"github.com/troupe-db/troupe/schema"
)

// Changes are one statement's writes to one table, packed and sorted by partition as they are added.
// Rows are whole and by position; keys are the values of the key columns, in the key's order.
type Changes struct {
	table *schema.Table
	list  changeList
	// unnumbered are packed rows that wait for generated ids, on which their partition may depend.
	unnumbered []unnumberedRow
	// highestID is the highest value that a row has brought for a generated column.
	highestID int64
	// firstID is the first id given to a column that SQL can see.
	firstID int64
	scratch schema.Row
}

type unnumberedRow struct {
	kind messages.Change_Kind
	row  schema.Row
}

// NewChanges returns no changes to a table in a cluster of so many partitions.
func NewChanges(table *schema.Table, partitions int) *Changes {
	return &Changes{table: table, list: changeList{partitions: partitions}}
}

// Table is the table written.
func (c *Changes) Table() *schema.Table { return c.table }

// Insert adds a row whose key must be new. A generated column that is NULL gets an id.
func (c *Changes) Insert(row schema.Row) error { return c.add(messages.Change_INSERT, row) }

// Put adds a row or replaces the one that has its key, but for the Go fields that SQL cannot see.
func (c *Changes) Put(row schema.Row) error { return c.add(messages.Change_PUT, row) }

// Update replaces the row that has a key with one whose key may be another.
func (c *Changes) Update(key, row schema.Row) error {
	for i, position := range c.table.KeyPositions() {
		if !schema.Equal(key[i], row[position]) {
			if err := c.Delete(key); err != nil {
				return err
			}
			c.noteIDs(row)
			return c.addNumbered(messages.Change_INSERT, row, c.table.Pack)
		}
	}
	return c.addNumbered(messages.Change_PUT, row, c.table.Pack)
}

// Delete removes the row that has a key.
func (c *Changes) Delete(key schema.Row) error {
	if c.scratch == nil {
		c.scratch = make(schema.Row, len(c.table.Columns))
	}
	for i, position := range c.table.KeyPositions() {
		c.scratch[position] = key[i]
	}
	return c.addNumbered(messages.Change_DELETE, c.scratch, c.table.PackKey)
}

// Truncate removes every row. It must be all that its transaction does.
func (c *Changes) Truncate() {
	first, last := 0, c.list.partitions-1
	if c.table.Replicated {
		first, last = c.list.partitions, c.list.partitions
	}
	for partition := first; partition <= last; partition++ {
		c.list.open(c.table, messages.Change_TRUNCATE, partition)
	}
}

func (c *Changes) add(kind messages.Change_Kind, row schema.Row) error {
	for position := range row {
		if c.table.Columns[position].Generated && row[position].IsNull() {
			c.unnumbered = append(c.unnumbered, unnumberedRow{kind, row.Clone()})
			c.list.bytes += bytesIn(row)
			return nil
		}
	}
	c.noteIDs(row)
	return c.addNumbered(kind, row, c.table.PackVisible)
}

func (c *Changes) noteIDs(row schema.Row) {
	for position := range row {
		if c.table.Columns[position].Generated {
			c.highestID = max(c.highestID, row[position].Int())
		}
	}
}

func (c *Changes) addNumbered(kind messages.Change_Kind, row schema.Row, pack packer) error {
	if err := c.table.CheckKey(row); err != nil {
		return err
	}
	if size := c.list.add(c.table, kind, row, pack); size > schema.MaxEntryBytes {
		return schema.ErrEntryTooLarge(size)
	}
	return nil
}

// Unnumbered counts the rows that wait for Number.
func (c *Changes) Unnumbered() int { return len(c.unnumbered) }

// HighestID is the highest id that a new row has brought along, or 0. Generated ids must pass it.
func (c *Changes) HighestID() int64 { return c.highestID }

// Number gives the rows that wait for an id consecutive ones.
func (c *Changes) Number(first int64) (err error) {
	if count := int64(len(c.unnumbered)); count > 0 && (first <= 0 || first+count-1 <= 0) {
		return schema.Errorf(schema.CodeOutOfRange, "table %s has run out of generated ids", c.table.Name)
	}
	for i, waiting := range c.unnumbered {
		for position := range waiting.row {
			if column := &c.table.Columns[position]; column.Generated && waiting.row[position].IsNull() {
				if waiting.row[position], err = column.Convert(schema.IntValue(first + int64(i))); err != nil {
					return err
				}
				if c.firstID == 0 && !column.Hidden {
					c.firstID = first + int64(i)
				}
			}
		}
		if err := c.addNumbered(waiting.kind, waiting.row, c.table.PackVisible); err != nil {
			return err
		}
	}
	c.unnumbered = nil
	return nil
}

// FirstID is the first id that Number has given, or 0. That of a hidden key does not count.
func (c *Changes) FirstID() int64 { return c.firstID }

// Bytes is about the memory that the changes take.
func (c *Changes) Bytes() int { return c.list.bytes }

// List returns the changes in chunks, each for one partition.
func (c *Changes) List() []*messages.Change { return c.list.changes }

// firstChunkBytes lets a typical row be packed without growing its chunk.
const firstChunkBytes = 128

// changeList packs rows into chunks of a size fit for messages.
type changeList struct {
	partitions int
	changes    []*messages.Change
	// filling has the last chunk of each sort, but is nil while there is at most one.
	filling map[chunkKey]*messages.Change
	bytes   int
}

type chunkKey struct {
	table     schema.TableID
	kind      messages.Change_Kind
	partition int
}

// packer appends those columns of a row that a change names.
type packer func(dst []byte, row schema.Row) []byte

// add packs a row, and returns its size.
func (l *changeList) add(table *schema.Table, kind messages.Change_Kind, row schema.Row, pack packer) int {
	change := l.open(table, kind, table.Partition(row, l.partitions))
	start := len(change.Rows)
	if cap(change.Rows)-start < firstChunkBytes/2 {
		change.Rows = slices.Grow(change.Rows, min(start, schema.ChangeChunkBytes-start+firstChunkBytes))
	}
	change.Rows = pack(change.Rows, row)
	l.bytes += len(change.Rows) - start
	return len(change.Rows) - start
}

// open returns a chunk that has room.
func (l *changeList) open(table *schema.Table, kind messages.Change_Kind, partition int) *messages.Change {
	key := chunkKey{table.ID, kind, partition}
	change := l.filling[key]
	if len(l.changes) == 1 && sortOf(l.changes[0]) == key {
		change = l.changes[0]
	}
	if change != nil && len(change.Rows) < schema.ChangeChunkBytes {
		return change
	}
	change = &messages.Change{Kind: kind, Table: uint32(table.ID), TableVersion: table.Version, Partition: uint32(partition)}
	change.Rows = make([]byte, 0, firstChunkBytes)
	if len(l.changes) == 1 {
		l.filling = map[chunkKey]*messages.Change{sortOf(l.changes[0]): l.changes[0]}
	}
	if l.changes = append(l.changes, change); l.filling != nil {
		l.filling[key] = change
	}
	return change
}

func sortOf(change *messages.Change) chunkKey {
	return chunkKey{schema.TableID(change.Table), change.Kind, int(change.Partition)}
}
