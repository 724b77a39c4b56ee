package keys

import (
	"bytes"
	"hash/maphash"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
)

// dictionary numbers byte strings.
type dictionary struct {
	slots slots
	data  []byte
	ends  []uint32
}

// textSeed keeps anyone from choosing strings that collide.
var textSeed = maphash.MakeSeed()

func hashText(text []byte) uint64 { return maphash.Bytes(textSeed, text) }

func (d *dictionary) holds(id int32, text []byte) bool {
	start := uint32(0)
	if id > 0 {
		start = d.ends[id-1]
	}
	return bytes.Equal(d.data[start:d.ends[id]], text)
}

// guess is slots.guess, also before there are any slots.
func (d *dictionary) guess(hashes []uint64, ids []int32) {
	if len(d.ends) > 0 {
		d.slots.guess(hashes, ids)
		return
	}
	for i := range ids {
		ids[i] = Absent
	}
}

// number returns the number of a string. One that is new is added, or else is Absent.
func (d *dictionary) number(text []byte, hash uint64, add bool) int32 {
	if add {
		d.slots.reserve(len(d.ends) + 1)
	} else if len(d.ends) == 0 {
		return Absent
	}
	at := d.slots.home(hash)
	for ; d.slots.all[at] != 0; at = d.slots.after(at) {
		if s := d.slots.all[at]; s.mayHold(hash) && d.holds(s.id(), text) {
			return s.id()
		}
	}
	if !add {
		return Absent
	}
	id := int32(len(d.ends))
	d.data = append(flow.Roomy(d.data, len(text)), text...)
	d.ends = append(flow.Roomy(d.ends, 1), uint32(len(d.data)))
	d.slots.all[at] = newSlot(hash, id)
	return id
}

func (d *dictionary) reset() {
	d.slots.reset(len(d.ends))
	d.data, d.ends = d.data[:0], d.ends[:0]
}

func (d *dictionary) bytes() int { return len(d.data) + (4+slotBytes)*len(d.ends) }
