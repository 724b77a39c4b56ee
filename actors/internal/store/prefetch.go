package store

// prefetch starts loading a row's columns into the processor's cache. Each lies in memory of its
// own, and read one by one their misses would follow each other; in this short loop they overlap.
// Go has no prefetch instruction, so the loads are real, and the result exists to keep them.
//
//go:noinline
func (c *chunk) prefetch(row int) (ignored uint64) {
	for position := range c.columns {
		ignored += c.columns[position].prefetch(row)
	}
	return ignored
}

// prefetch does the same for the wanted columns of a small block's scattered rows.
//
//go:noinline
func (b *Block) prefetch() (ignored uint64) {
	for _, position := range b.weighed {
		for _, ref := range b.refs {
			if ref.image == nil {
				c, row := b.table.place(ref.slot)
				ignored += c.columns[position].prefetch(row)
			}
		}
	}
	return ignored
}

func (c *column) prefetch(row int) uint64 {
	if word := row * int(c.numbers.width) / 8; word < len(c.numbers.words) {
		return c.numbers.words[word]
	}
	if c.text != nil {
		return c.text.prefetch(row)
	}
	return 0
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
