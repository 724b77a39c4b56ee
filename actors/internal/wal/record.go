package wal

import (
	"encoding/binary"
	"errors"

	"github.com/troupe-db/troupe/actors/internal/replica"
)

// record is one item of a log frame: a partition's entry, or, with the zero
// position, word that all the partition's earlier records are void.
type record struct {
	partition uint32
	replica.Entry
}

var errBadRecord = errors.New("a frame holds a malformed record")

func (r record) appendTo(frame []byte) []byte {
	for _, field := range [...]uint64{uint64(r.partition), r.Epoch, r.Sequence, uint64(len(r.Records))} {
		frame = binary.AppendUvarint(frame, field)
	}
	return append(frame, r.Records...)
}

// cutRecord splits the first record off a payload.
func cutRecord(payload []byte) (first record, rest []byte, err error) {
	var fields [4]uint64
	for i := range fields {
		value, width := binary.Uvarint(payload)
		if width <= 0 {
			return record{}, nil, errBadRecord
		}
		fields[i], payload = value, payload[width:]
	}
	size := fields[3]
	if size > uint64(len(payload)) {
		return record{}, nil, errBadRecord
	}
	first.partition, first.Epoch, first.Sequence = uint32(fields[0]), fields[1], fields[2]
	first.Records = payload[:size:size]
	return first, payload[size:], nil
}
