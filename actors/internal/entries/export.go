package entries

import (
	"maps"
	"slices"

	"github.com/troupe-db/troupe/actors/internal/store"
	"github.com/troupe-db/troupe/messages"
)

// Export gives a copy's whole state exactly as it was when the export began, while writes go on.
// It is the records that would rebuild all but the rows, and then the rows.
type Export struct {
	ready [][]byte
	rows  *store.Export
}

// Export begins an export, which must be closed.
func (m *Machine) Export() *Export {
	e := &Export{rows: m.store.Export()}
	emit := func(chunk []byte) { e.ready = append(e.ready, chunk) }
	cut(encodeRecord(nil, &messages.Record{Version: uint64(m.clock.Now()), Parts: m.stateRecords()}), emit)
	kind := byte(firstPiece)
	for piece := range slices.Chunk(m.journal.pieces, pieceBytes) {
		emit(slices.Concat([]byte{kind}, piece))
		kind = middlePiece
	}
	return e
}

func (m *Machine) stateRecords() (records []*messages.Record) {
	if m.catalog.Version > 0 {
		records = append(records, &messages.Record{Schema: m.catalog.Encode()})
	}
	records = slices.Concat(records, m.receipts.records(), m.feedRecords())
	for _, id := range slices.Sorted(maps.Keys(m.lastIDs)) {
		records = append(records, &messages.Record{Ids: &messages.IdCounter{Table: uint32(id), Last: m.lastIDs[id]}})
	}
	for _, owner := range sortedOwners(m.decisions) {
		decided := m.decisions[owner]
		records = append(records, &messages.Record{Ended: decided.name, Version: decided.version, Participants: decided.participants})
	}
	for _, owner := range sortedOwners(m.prepared) {
		records = append(records, &messages.Record{Prepared: m.prepared[owner]})
	}
	return records
}

// Next returns the next chunk. The last is empty.
func (e *Export) Next() (chunk []byte, last bool) {
	if len(e.ready) > 0 {
		chunk, e.ready = e.ready[0], e.ready[1:]
		return chunk, false
	}
	if part := e.rows.Next(); part != nil {
		return slices.Concat([]byte{storeChunk}, part), false
	}
	return nil, true
}

// Close frees the export, whether or not it was read to its end.
func (e *Export) Close() { e.rows.Close() }

// Import takes the next chunk of an export into a copy that began empty.
func (m *Machine) Import(chunk []byte) error {
	if len(chunk) == 0 {
		return nil
	}
	if chunk[0] == storeChunk {
		return m.store.Import(chunk[1:])
	}
	err := m.Apply(chunk)
	m.importedAt = m.clock.Now()
	return err
}
