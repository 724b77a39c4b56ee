package store

import (
	"encoding/binary"
	"slices"

	"github.com/troupe-db/troupe/schema"
)

// An export is a series of parts, each a tag and then its content. This is a stored format.
const (
	partDefinition = 1 // an encoded schema.Table
	partRows       = 2 // a table id as a varint, then a packed schema.Batch of all its columns
)

// Export gives a store's tables and rows exactly as they were when it began,
// while writes go on: a write packs its chunk first if an export still needs it.
type Export struct {
	ready  [][]byte
	chunks []*exportedChunk
}

type exportedChunk struct {
	def   *schema.Table
	chunk *chunk // nil once packed
	parts [][]byte
}

// Export begins an export, which must be closed.
func (s *Store) Export() *Export {
	e := &Export{}
	for _, t := range s.Tables() {
		e.ready = append(e.ready, append([]byte{partDefinition}, t.def.Encode()...))
		for _, c := range t.chunks {
			exported := &exportedChunk{def: t.def, chunk: c}
			c.exports, e.chunks = append(c.exports, exported), append(e.chunks, exported)
		}
	}
	return e
}

// Next returns the next part, or nil at the end. A part is about a megabyte at most, or one large row.
func (e *Export) Next() (part []byte) {
	for len(e.ready) == 0 {
		if len(e.chunks) == 0 {
			return nil
		}
		e.chunks[0].pack()
		e.ready, e.chunks[0].parts, e.chunks = e.chunks[0].parts, nil, e.chunks[1:]
	}
	part, e.ready = e.ready[0], e.ready[1:]
	return part
}

// Close ends the export.
func (e *Export) Close() {
	for _, exported := range e.chunks {
		exported.detach()
	}
	*e = Export{}
}

func (c *chunk) saveForExports() {
	for len(c.exports) > 0 {
		c.exports[0].pack()
	}
}

func (e *exportedChunk) detach() {
	if e.chunk != nil {
		e.chunk.exports = slices.DeleteFunc(e.chunk.exports, func(other *exportedChunk) bool { return other == e })
		e.chunk = nil
	}
}

func (e *exportedChunk) pack() {
	defer e.detach()
	var live selection
	positions := make([]int, len(e.def.Columns))
	for i := range positions {
		positions[i] = i
	}
	for next := 0; e.chunk != nil && next < e.chunk.rows; {
		if next = e.chunk.selectLive(&live, next, positions); live.count == 0 {
			continue
		}
		batch := schema.NewBatch(e.def.Types())
		batch.Len = live.count
		for position, vector := range batch.Columns {
			e.chunk.columns[position].read(vector, vector.Type, &live)
		}
		e.packRows(batch)
	}
}

// packRows splits a batch of wide rows until its parts are small enough.
func (e *exportedChunk) packRows(batch *schema.Batch) {
	part := batch.Pack(binary.AppendUvarint([]byte{partRows}, uint64(e.def.ID)))
	if len(part) <= maxBlockBytes || batch.Len == 1 {
		e.parts = append(e.parts, part)
		return
	}
	rows := make([]int32, batch.Len)
	for i := range rows {
		rows[i] = int32(i)
	}
	pieces := len(part)/maxBlockBytes + 1
	for some := range slices.Chunk(rows, (batch.Len+pieces-1)/pieces) {
		piece := schema.NewBatch(batch.Types())
		piece.Gather(batch, some)
		e.packRows(piece)
	}
}

// Import adds one part of an export, in order, to a store that began empty. It keeps no before-images.
func (s *Store) Import(part []byte) error {
	if len(part) > 0 && part[0] == partDefinition {
		def, err := schema.DecodeTable(part[1:])
		if err == nil {
			s.Define(def)
		}
		return err
	}
	t, batch, err := s.readRowsPart(part)
	if err != nil {
		return err
	}
	var row schema.Row
	for i := range batch.Len {
		row = batch.Row(i, row)
		t.put(row, 0, false)
	}
	return nil
}

// readRowsPart decodes a part that holds rows.
func (s *Store) readRowsPart(part []byte) (*Table, *schema.Batch, error) {
	if len(part) > 0 && part[0] == partRows {
		id, size := binary.Uvarint(part[1:])
		if t, batch := s.tables[schema.TableID(id)], new(schema.Batch); size > 0 && t != nil {
			if _, err := batch.Unpack(part[1+size:]); err == nil && slices.Equal(batch.Types(), t.def.Types()) {
				return t, batch, nil
			}
		}
	}
	return nil, nil, schema.Errorf(schema.CodeCorrupt, "a part of a partition's snapshot is malformed")
}
