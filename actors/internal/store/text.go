package store

import (
	"bytes"

	"github.com/cespare/xxhash/v2"

	"github.com/troupe-db/troupe/schema"
)

// maxCodes is the size of a full dictionary: a code is one byte.
const maxCodes = 256

// text holds a chunk's strings: as codes into a dictionary while they have few
// values, and then as a span a row. Bytes in data are never overwritten; when it
// is full, the live ones move to new memory, so readers may keep what they saw.
type text struct {
	data  []byte
	spans []schema.Span
	codes []uint8
	// tags has a byte of each dictionary entry's hash, which a vector search finds quickly.
	tags  []byte
	plain bool
	// garbage counts the bytes that have been replaced since data was allocated.
	garbage int
}

func (t *text) get(row int) []byte {
	if t.plain {
		return t.spans[row].In(t.data)
	}
	return t.spans[t.codes[row]].In(t.data)
}

func (t *text) set(row int, s []byte) {
	if !t.plain {
		if code, ok := t.encode(s); ok {
			t.codes = extended(t.codes, row+1)
			t.codes[row] = code
			return
		}
		t.abandonDictionary()
	}
	fillsChunk := row == chunkRows-1 && len(t.spans) < chunkRows
	t.spans = extended(t.spans, row+1)
	if bytes.Equal(t.get(row), s) {
		return
	}
	t.garbage += int(t.spans[row].Len)
	t.spans[row] = schema.Span{}
	t.spans[row] = t.store(s)
	if fillsChunk || t.garbage > len(t.data)/2+chunkRows {
		t.compact(0)
	}
}

// forget frees the string of a row that no longer has one.
func (t *text) forget(row int) {
	if t.plain || row >= len(t.codes) {
		t.set(row, nil)
	}
}

func (t *text) encode(s []byte) (code uint8, ok bool) {
	tag := byte(xxhash.Sum64(s))
	for at := 0; ; at++ {
		skipped := bytes.IndexByte(t.tags[at:], tag)
		if skipped < 0 {
			break
		}
		if at += skipped; bytes.Equal(t.spans[at].In(t.data), s) {
			return uint8(at), true
		}
	}
	if len(t.tags) == maxCodes {
		return 0, false
	}
	span := t.store(s)
	t.spans, t.tags = append(t.spans, span), append(t.tags, tag)
	return uint8(len(t.tags) - 1), true
}

func (t *text) abandonDictionary() {
	spans := extended([]schema.Span(nil), len(t.codes))
	for row, code := range t.codes {
		spans[row] = t.spans[code]
	}
	t.spans, t.codes, t.tags, t.plain = spans, nil, nil, true
}

func (t *text) store(s []byte) schema.Span {
	if len(t.data)+len(s) > cap(t.data) {
		t.compact(len(s) + (len(t.data)-min(t.garbage, len(t.data)))/2)
	}
	t.data = append(t.data, s...)
	return schema.Span{Start: uint32(len(t.data) - len(s)), Len: uint32(len(s))}
}

// compact moves the live bytes to new memory with room for spare more.
func (t *text) compact(spare int) {
	live := 0
	for _, span := range t.spans {
		live += int(span.Len)
	}
	data := make([]byte, 0, live+spare)
	for i, span := range t.spans {
		t.spans[i].Start = uint32(len(data))
		data = append(data, span.In(t.data)...)
	}
	t.data, t.garbage = data, 0
}

func (t *text) read(into *schema.Vector, from *selection) {
	into.Borrow(t.data)
	switch {
	case t.plain:
		into.Spans = pick(into.Spans, t.spans, from)
	case len(t.spans) <= from.count:
		into.Spans, into.Codes = append(into.Spans[:0], t.spans...), pick(into.Codes, t.codes, from)
	default:
		for i := range into.Spans {
			into.Spans[i] = t.spans[t.codes[from.at(i)]]
		}
	}
}

// keepEqual narrows a selection to one string. Most others differ in length or in their last byte, which costs no call.
func (t *text) keepEqual(s *selection, wanted string) {
	if !t.plain || wanted == "" {
		t.keepIf(s, func(b []byte) bool { return string(b) == wanted })
		return
	}
	spans, data, size, last := t.spans, t.data, uint32(len(wanted)), wanted[len(wanted)-1]
	s.keepIf(func(row int) bool { return spans[row].Len == size && data[spans[row].Start+size-1] == last })
	s.keepIf(func(row int) bool { return string(spans[row].In(data)) == wanted })
}

// keepIf narrows a selection to the rows whose strings are wanted, testing each dictionary entry once.
func (t *text) keepIf(s *selection, wanted func([]byte) bool) {
	if t.plain || s.count < len(t.spans) {
		s.keepIf(func(row int) bool { return wanted(t.get(row)) })
		return
	}
	var wantedCodes [maxCodes]bool
	matches, last := 0, 0
	for code, span := range t.spans {
		if wantedCodes[code] = wanted(span.In(t.data)); wantedCodes[code] {
			matches, last = matches+1, code
		}
	}
	const rareAmong = 16
	switch {
	case matches == 0:
		s.clear()
	case matches == len(t.spans):
	case matches == 1 && s.whole && len(t.spans) >= rareAmong:
		keepRareCode(s, t.codes, uint8(last))
	default:
		keepCodes(s, t.codes, &wantedCodes)
	}
}
