package keys

import (
	"bytes"
	"math/bits"

	"github.com/cespare/xxhash/v2"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
)

// Absent is the number of a key that is not in a table.
const Absent = -1

// A slot is 0 when free. Otherwise its high half is that of its key's hash, and its low half the key's number plus 1.
type slot uint64

func newSlot(hash uint64, id int32) slot { return slot(hash>>32<<32 | uint64(id+1)) }

func (s slot) id() int32 { return int32(s) - 1 }

func (s slot) mayHold(hash uint64) bool { return uint64(s)>>32 == hash>>32 }

// slots is a linear-probing table that is at most half full. A key's home is
// the top bits of its hash, so growing needs nothing but the slots themselves.
type slots struct {
	all   []slot
	shift uint
}

const minSlots = 16

func (s *slots) home(hash uint64) uint64 { return hash >> (s.shift % 64) }

func (s *slots) after(at uint64) uint64 { return (at + 1) & uint64(len(s.all)-1) }

// reset frees all slots, and keeps room for as many keys as there were: the next run is likely to be similar.
func (s *slots) reset(keys int) {
	s.all = s.all[:min(len(s.all), slotsFor(keys))]
	s.shift = uint(64 - bits.TrailingZeros(uint(len(s.all))))
	clear(s.all)
}

// reserve makes room for that many keys in all.
func (s *slots) reserve(keys int) {
	if 2*keys < len(s.all) {
		return
	}
	old, size := s.all, slotsFor(keys)
	s.all, s.shift = make([]slot, size), uint(64-bits.TrailingZeros(uint(size)))
	for _, moved := range old {
		if moved == 0 {
			continue
		}
		at := s.home(uint64(moved))
		for s.all[at] != 0 {
			at = s.after(at)
		}
		s.all[at] = moved
	}
}

func slotsFor(keys int) int { return max(minSlots, 1<<bits.Len(uint(2*keys))) }

// slotBytes is what a key costs in slots on average. Counting that, not the
// slots, makes a table's size independent of the runs that came before.
const slotBytes = 24

// dictionary numbers byte strings.
type dictionary struct {
	slots slots
	data  []byte
	ends  []uint32
}

func (d *dictionary) at(id int32) []byte {
	if id == 0 {
		return d.data[:d.ends[0]]
	}
	return d.data[d.ends[id-1]:d.ends[id]]
}

// number returns the number of a string. One that is new is added, or else is Absent.
func (d *dictionary) number(text []byte, add bool) int32 {
	if add {
		d.slots.reserve(len(d.ends) + 1)
	} else if len(d.ends) == 0 {
		return Absent
	}
	hash := xxhash.Sum64(text) * flow.Multiplier
	at := d.slots.home(hash)
	for ; d.slots.all[at] != 0; at = d.slots.after(at) {
		if s := d.slots.all[at]; s.mayHold(hash) && bytes.Equal(d.at(s.id()), text) {
			return s.id()
		}
	}
	if !add {
		return Absent
	}
	id := int32(len(d.ends))
	d.data = append(d.data, text...)
	d.ends = append(d.ends, uint32(len(d.data)))
	d.slots.all[at] = newSlot(hash, id)
	return id
}

func (d *dictionary) reset() {
	d.slots.reset(len(d.ends))
	d.data, d.ends = d.data[:0], d.ends[:0]
}

func (d *dictionary) bytes() int { return len(d.data) + (4+slotBytes)*len(d.ends) }
