package store

import "github.com/troupe-db/troupe/schema"

// bitmap is a set of a chunk's rows.
type bitmap struct {
	words []uint64
	count int
}

func (b *bitmap) has(row int) bool {
	word := uint(row) / 64
	return word < uint(len(b.words)) && b.words[word]>>(uint(row)%64)&1 != 0
}

// read says of each selected row whether it is in the set, reusing the memory of into.
func (b *bitmap) read(into []bool, from *selection) []bool {
	into = schema.Sized(into, from.count)
	done := 0
	for ; from.whole && done+8 <= min(len(into), 64*len(b.words)); done += 8 {
		*(*[8]bool)(into[done:]) = flagsOfByte[uint8(b.words[done/64]>>(done%64))]
	}
	for ; done < len(into); done++ {
		into[done] = b.has(from.at(done))
	}
	return into
}

var flagsOfByte = func() (flags [256][8]bool) {
	for bit := range 8 * len(flags) {
		flags[bit/8][bit%8] = bit/8>>(bit%8)&1 != 0
	}
	return flags
}()

func (b *bitmap) set(row int, present bool) {
	if b.has(row) == present {
		return
	}
	for len(b.words) <= row/64 {
		b.words = append(b.words, 0)
	}
	b.words[row/64] ^= 1 << (row % 64)
	b.count += 2*oneIf(present) - 1
}
