package store

import (
	"math"
	"unsafe"
)

type unsigned interface {
	uint8 | uint16 | uint32 | uint64
}

// packed holds a chunk's int64s as distances from a base, each in as few bytes
// as their range needs: none while they are all equal. The arithmetic wraps.
type packed struct {
	words []uint64 // the distances; words keep them aligned
	base  int64
	// least and greatest bound every number ever set. Places never set hold arbitrary ones.
	least, greatest int64
	count           int32
	width           uint8
	used            bool
}

func lanes[T unsigned](p *packed) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(p.words))), p.count)
}

func (p *packed) get(i int) int64 {
	switch p.width {
	case 0:
		return p.base
	case 1:
		return p.base + int64(lanes[uint8](p)[i])
	case 2:
		return p.base + int64(lanes[uint16](p)[i])
	case 4:
		return p.base + int64(lanes[uint32](p)[i])
	default:
		return p.base + int64(p.words[i])
	}
}

func (p *packed) set(i int, n int64) {
	p.extend(i + 1)
	if !p.used {
		p.base, p.least, p.greatest, p.used = n, n, n, true
	}
	p.least, p.greatest = min(p.least, n), max(p.greatest, n)
	if uint64(n-p.base) > reach(p.width) {
		p.repack()
	}
	p.put(i, n)
}

func (p *packed) put(i int, n int64) {
	switch distance := uint64(n - p.base); p.width {
	case 1:
		lanes[uint8](p)[i] = uint8(distance)
	case 2:
		lanes[uint16](p)[i] = uint16(distance)
	case 4:
		lanes[uint32](p)[i] = uint32(distance)
	case 8:
		p.words[i] = distance
	}
}

func (p *packed) extend(count int) {
	if count <= int(p.count) {
		return
	}
	p.count = int32(count)
	if count*int(p.width) > 8*len(p.words) {
		grown := make([]uint64, (roomFor(count)*int(p.width)+7)/8)
		copy(grown, p.words)
		p.words = grown
	}
}

// repack centres the range in the narrowest width that holds it, so that drifting numbers repack seldom.
func (p *packed) repack() {
	old, spread := *p, uint64(p.greatest-p.least)
	for p.width = 1; spread > reach(p.width); {
		p.width *= 2
	}
	p.base, p.words, p.count = p.least-int64((reach(p.width)-spread)/2), nil, 0
	p.extend(int(old.count))
	for i := range int(old.count) {
		p.put(i, old.get(i))
	}
}

func reach(width uint8) uint64 { return math.MaxUint64 >> (64 - 8*uint(width)) }

// readPacked fills into with the numbers of the selected rows.
func readPacked[N int32 | int64](into []N, p *packed, from *selection) {
	base := N(p.base)
	switch p.width {
	case 0:
		for i := range into {
			into[i] = base
		}
	case 1:
		widen(into, lanes[uint8](p), base, from)
	case 2:
		widen(into, lanes[uint16](p), base, from)
	case 4:
		widen(into, lanes[uint32](p), base, from)
	default:
		widen(into, lanes[uint64](p), base, from)
	}
}

func widen[N int32 | int64, T unsigned](into []N, distances []T, base N, from *selection) {
	if !from.whole {
		for i, row := range from.rows[:len(into)] {
			into[i] = base + N(distances[row])
		}
		return
	}
	for ; len(into) >= 4 && len(distances) >= 4; into, distances = into[4:], distances[4:] {
		into[0], into[1] = base+N(distances[0]), base+N(distances[1])
		into[2], into[3] = base+N(distances[2]), base+N(distances[3])
	}
	for i := range into {
		into[i] = base + N(distances[i])
	}
}

// keepBetween narrows a selection to the rows whose numbers lie in low..high.
func (p *packed) keepBetween(s *selection, low, high int64) {
	low, high = max(low, p.least), min(high, p.greatest)
	first, spread := uint64(low-p.base), uint64(high-low)
	switch {
	case low > high || !p.used:
		s.clear()
	case low == p.least && high == p.greatest:
	case p.width == 1:
		keepNear(s, lanes[uint8](p), uint8(first), uint8(spread))
	case p.width == 2:
		keepNear(s, lanes[uint16](p), uint16(first), uint16(spread))
	case p.width == 4:
		keepNear(s, lanes[uint32](p), uint32(first), uint32(spread))
	default:
		keepNear(s, lanes[uint64](p), first, spread)
	}
}
