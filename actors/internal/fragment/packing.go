package fragment

import (
	"bytes"
	"sync"

	"github.com/troupe-db/troupe/schema"
)

// packedBatchBytes is the size above which a batch is sent in parts, so that each fits a frame.
const packedBatchBytes = 4 << 20

// scratch lets a batch be packed without growing its result again and again.
var scratch = sync.Pool{New: func() any { return new([]byte) }}

// Pack returns a batch's encoding.
func Pack(batch *schema.Batch) []byte {
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	*buffer = batch.Pack((*buffer)[:0])
	return bytes.Clone(*buffer)
}

// packParts gives deliver the rows of a batch in order, in one or more packed batches that each fit a frame.
func packParts(batch *schema.Batch, deliver func(packed []byte) error) error {
	if batch.Len == 1 || stringBytes(batch) <= packedBatchBytes {
		return deliver(Pack(batch))
	}
	half := batch.Len / 2
	if err := packParts(slice(batch, 0, half), deliver); err != nil {
		return err
	}
	return packParts(slice(batch, half, batch.Len), deliver)
}

// slice returns some rows of a batch. They are valid as long as it is.
func slice(batch *schema.Batch, from, to int) *schema.Batch {
	rows := make([]int32, to-from)
	for i := range rows {
		rows[i] = int32(from + i)
	}
	part := schema.NewBatch(batch.Types())
	part.Gather(batch, rows)
	return part
}

func stringBytes(batch *schema.Batch) (size int) {
	for _, column := range batch.Columns {
		for i := 0; column.Type.Kind.IsBytes() && i < batch.Len; i++ {
			size += int(column.Span(i).Len)
		}
	}
	return size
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
