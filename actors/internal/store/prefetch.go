package store

// prefetch starts loading a row's columns into the processor's cache. Each lies in memory of its
// own, and read one by one their misses would follow each other; in this short loop they overlap.
// Go has no prefetch instruction, so the loads are real, and the result exists to keep them.
//
//go:noinline
func (c *chunk) prefetch(row int) (ignored uint64) { //nolint:unparam // See above.
	for position := range c.columns {
		column := &c.columns[position]
		if word := row * int(column.numbers.width) / 8; word < len(column.numbers.words) {
			ignored += column.numbers.words[word]
		} else if column.text != nil {
			ignored += column.text.prefetch(row)
		}
	}
	return ignored
}

// prefetch does the same for all the scattered rows of a small block.
func (b *Block) prefetch() {
	for _, ref := range b.refs {
		if ref.image == nil {
			c, row := b.table.place(ref.slot)
			c.prefetch(row)
		}
	}
}

func (t *text) prefetch(row int) uint64 {
	switch {
	case row < len(t.codes):
		return uint64(t.codes[row])
	case t.plain && row < len(t.spans) && t.spans[row].Len > 0:
		return uint64(t.data[t.spans[row].Start])
	default:
		return 0
	}
}
