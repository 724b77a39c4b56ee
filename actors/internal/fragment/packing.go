package fragment

import (
	"bytes"
	"sync"

	"github.com/troupe-db/troupe/schema"
)

// scratch lets a batch be packed without growing its result again and again.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Pack returns a batch's encoding.
func Pack(batch *schema.Batch) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = batch.Pack((*buffer)[:0])
	return bytes.Clone(*buffer)
}

// EncodeRows encodes each row as joined values.
func EncodeRows(rows []schema.Row) [][]byte {
	encoded := make([][]byte, len(rows))
	for i, row := range rows {
		encoded[i] = schema.AppendValues(nil, row)
	}
	return encoded
}

// DecodeRows reads what EncodeRows wrote.
func DecodeRows(encoded [][]byte) (rows []schema.Row, err error) {
	rows = make([]schema.Row, len(encoded))
	for i, values := range encoded {
		if rows[i], err = schema.ReadValues(nil, values); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
