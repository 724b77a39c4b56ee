package keys

import (
	"encoding/binary"
	"math/bits"
	"math/rand/v2"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// shortBytes is the length up to which a string is hashed and compared as two words, with no call and no loop.
const shortBytes = 16

// short is a string padded with zeros. It takes the length too to tell strings apart.
type short struct{ low, high uint64 }

// shortMasks has, for each length, the bits that belong to the string.
var shortMasks = func() (masks [shortBytes + 1]short) {
	for length := range masks {
		masks[length] = short{1<<(8*length) - 1, 1<<(8*max(length-8, 0)) - 1}
	}
	return masks
}()

// shortSeed keeps anyone from choosing strings that collide.
var shortSeed = short{rand.Uint64(), rand.Uint64()}

// isShortIn reports that a string is short, and so far from the end of its data that shortIn can read it.
func isShortIn(data []byte, span schema.Span) bool {
	return span.Len <= shortBytes && int(span.Start)+shortBytes <= len(data)
}

func shortIn(data []byte, span schema.Span) short {
	text, mask := (*[shortBytes]byte)(data[span.Start:]), shortMasks[span.Len]
	return short{binary.LittleEndian.Uint64(text[:]) & mask.low, binary.LittleEndian.Uint64(text[8:]) & mask.high}
}

func (s short) hash(length uint32) uint64 {
	high, low := bits.Mul64(s.low^shortSeed.low, s.high^shortSeed.high)
	return (high ^ low + uint64(length)) * flow.Multiplier
}
