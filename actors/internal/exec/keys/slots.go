package keys

import (
	"math/bits"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
)

// Absent is the number of a key that is not in a table.
const Absent = -1

// A slot is 0 when free. Otherwise its high half is that of its key's hash, and its low half the key's number plus 1.
type slot uint64

func newSlot(hash uint64, id int32) slot { return slot(hash>>32<<32 | uint64(id+1)) }

func (s slot) id() int32 { return int32(s) - 1 }

func (s slot) mayHold(hash uint64) bool { return uint64(s)>>32 == hash>>32 }

// idFor is id if the slot may hold a hash, and otherwise Absent.
func (s slot) idFor(hash uint64) int32 { return s.id() | (int32(flow.Count(s.mayHold(hash))) - 1) }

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
		if moved != 0 {
			s.insert(moved)
		}
	}
}

// insert places a key that is not there yet.
func (s *slots) insert(added slot) {
	at := s.home(uint64(added))
	for s.all[at] != 0 {
		at = s.after(at)
	}
	s.all[at] = added
}

// guess sets each id to that of a slot, at or next to the hash's home, that may hold its key, or else to
// Absent. It has no branch on what it reads, so the cache misses of a whole batch overlap.
func (s *slots) guess(hashes []uint64, ids []int32) {
	table := *s
	for i, hash := range hashes[:len(ids)] {
		at := table.home(hash)
		first, second := table.all[at].idFor(hash), table.all[table.after(at)].idFor(hash)
		ids[i] = max(first, second)
	}
}

func slotsFor(keys int) int { return max(minSlots, 1<<bits.Len(uint(2*keys))) }

// slotBytes is what a key costs in slots on average. Counting that, not the
// slots, makes a table's size independent of the runs that came before.
const slotBytes = 24
