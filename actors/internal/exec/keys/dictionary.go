package keys

import (
	"bytes"
	"hash/maphash"

	"github.com/troupe-db/troupe/actors/internal/exec/flow"
	"github.com/troupe-db/troupe/schema"
)

// dictionary numbers byte strings.
type dictionary struct {
	slots slots
	data  []byte
	// bounds has the start of each string, and then the end of the last.
	bounds []uint32
	count  int
}

// textSeed keeps anyone from choosing strings that collide.
var textSeed = maphash.MakeSeed()

func hashText(text []byte) uint64 {
	if len(text) > shortBytes {
		return maphash.Bytes(textSeed, text)
	}
	var padded [shortBytes]byte
	length := uint32(copy(padded[:], text))
	return shortIn(padded[:], schema.Span{Len: length}).hash(length)
}

// hashTexts is hashText for many strings.
func hashTexts(data []byte, spans []schema.Span, hashes []uint64) {
	for i, span := range spans[:len(hashes)] {
		if isShortIn(data, span) {
			hashes[i] = shortIn(data, span).hash(span.Len)
		} else {
			hashes[i] = hashText(span.In(data))
		}
	}
}

func (d *dictionary) span(id int32) schema.Span {
	return schema.Span{Start: d.bounds[id], Len: d.bounds[id+1] - d.bounds[id]}
}

// refute sets the ids that are not those of their strings to Absent.
func (d *dictionary) refute(data []byte, spans []schema.Span, ids []int32) {
	for i, span := range spans[:len(ids)] {
		if ids[i] == Absent {
			continue
		}
		var same bool
		if held := d.span(ids[i]); held.Len == span.Len && isShortIn(data, span) && isShortIn(d.data, held) {
			same = shortIn(data, span) == shortIn(d.data, held)
		} else {
			same = bytes.Equal(span.In(data), held.In(d.data))
		}
		if !same {
			ids[i] = Absent
		}
	}
}

// guess is slots.guess, also before there are any slots.
func (d *dictionary) guess(hashes []uint64, ids []int32) {
	if d.count > 0 {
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
		d.slots.reserve(d.count + 1)
	} else if d.count == 0 {
		return Absent
	}
	at := d.slots.home(hash)
	for ; d.slots.all[at] != 0; at = d.slots.after(at) {
		if s := d.slots.all[at]; s.mayHold(hash) && bytes.Equal(d.span(s.id()).In(d.data), text) {
			return s.id()
		}
	}
	if !add {
		return Absent
	}
	id := int32(d.count)
	d.data = append(schema.Roomy(d.data, len(text)), text...)
	d.count++
	d.bounds = flow.Extended(d.bounds, d.count+1)
	d.bounds[d.count] = uint32(len(d.data))
	d.slots.all[at] = newSlot(hash, id)
	return id
}

func (d *dictionary) reset() {
	d.slots.reset(d.count)
	d.data, d.bounds, d.count = d.data[:0], d.bounds[:0], 0
}

func (d *dictionary) bytes() int { return len(d.data) + (4+slotBytes)*d.count }
