package store

import "unsafe"

// Bytes is about how much memory the tables and the before-images take. It looks only at
// what has changed since the last call, so idle tables cost nothing. Only the writer may call it.
func (s *Store) Bytes() int {
	for _, t := range s.unmeasured {
		if t.unmeasured = false; !t.dropped {
			size := t.Bytes()
			s.tableBytes, t.measured = s.tableBytes+size-t.measured, size
		}
	}
	clear(s.unmeasured)
	s.unmeasured = s.unmeasured[:0]
	return s.tableBytes + s.undoBytes
}

// UndoBytes is about how much memory before-images take.
func (s *Store) UndoBytes() int { return s.undoBytes }

// mayResize notes that the table's size is about to change.
func (t *Table) mayResize() {
	if !t.unmeasured {
		t.unmeasured, t.store.unmeasured = true, append(t.store.unmeasured, t)
	}
}

// Bytes is about how much memory the table's rows, key hash and indexes take. Only the writer may call it.
func (t *Table) Bytes() int {
	const bytesAnItem = 26 // 16, in nodes that are about two thirds full
	size := 4*len(t.keys.cells) + 4*cap(t.free)
	for _, c := range t.chunks {
		size += c.bytes()
	}
	for _, x := range t.indexes {
		size += bytesAnItem*x.tree.items.Len() + cap(x.tree.arena) + 8*len(x.tree.filter.words)
	}
	return size
}

func (c *chunk) bytes() int {
	if c.measured == 0 {
		for position := range c.columns {
			c.measured += c.columns[position].bytes()
		}
	}
	return c.measured
}

func (c *column) bytes() int {
	size := int(unsafe.Sizeof(*c)) + 8*len(c.numbers.words)
	if c.text != nil {
		size += int(unsafe.Sizeof(*c.text)) + cap(c.text.data) + 8*cap(c.text.spans) + cap(c.text.codes) + cap(c.text.tags)
	}
	if c.nulls != nil {
		size += 8 * cap(c.nulls.words)
	}
	if c.extra != nil {
		size += 8 * len(c.extra.words)
	}
	for _, outlier := range c.outliers {
		size += outlier.MemorySize()
	}
	return size
}
