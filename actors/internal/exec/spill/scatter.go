package spill

import (
	"github.com/troupe-db/troupe/schema"
)

// A part is delivered once it has this many rows or bytes: enough to hide the cost
// of a batch, few enough that the buffers of all parts together stay small.
const (
	partRows  = 1024
	partBytes = 64 << 10
)

// Scatter deals rows out to parts by the hash of some columns, and delivers each part's rows in batches.
type Scatter struct {
	columns []uint32
	salt    uint64
	deliver func(part int, batch *schema.Batch) error

	parts  []*schema.Batch
	rows   [][]int32
	hashes []uint64
}

// NewScatter returns a scatter whose deliveries are valid only during the call. With
// a salt of 0, a row's part is the partition that would own it. Any other salt gives
// an unrelated split, for rows that already share a part.
func NewScatter(columns []uint32, parts int, salt uint64, deliver func(part int, batch *schema.Batch) error) *Scatter {
	return &Scatter{
		columns: columns, salt: salt, deliver: deliver,
		parts: make([]*schema.Batch, parts), rows: make([][]int32, parts),
	}
}

// Consume deals out the rows of a batch.
func (s *Scatter) Consume(batch *schema.Batch) error {
	s.split(batch)
	for part, rows := range s.rows {
		if len(rows) == 0 {
			continue
		}
		if s.parts[part] == nil {
			s.parts[part] = schema.NewBatch(batch.Types())
		}
		pending := s.parts[part]
		pending.AppendRows(batch, rows)
		if pending.Len >= partRows || stringBytes(pending) >= partBytes {
			if err := s.flush(part); err != nil {
				return err
			}
		}
	}
	return nil
}

// Flush delivers the rows that are still waiting.
func (s *Scatter) Flush() error {
	for part := range s.parts {
		if err := s.flush(part); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scatter) split(batch *schema.Batch) {
	s.hashes = schema.Sized(s.hashes, batch.Len)
	clear(s.hashes)
	for _, column := range s.columns {
		batch.Columns[column].Hash(s.hashes)
	}
	for part := range s.rows {
		s.rows[part] = s.rows[part][:0]
	}
	for row, hash := range s.hashes {
		if s.salt != 0 {
			hash = schema.HashInt(int64(hash + s.salt))
		}
		part := schema.PartitionOfHash(hash, len(s.parts))
		s.rows[part] = append(s.rows[part], int32(row))
	}
}

func (s *Scatter) flush(part int) error {
	pending := s.parts[part]
	if pending == nil || pending.Len == 0 {
		return nil
	}
	defer pending.Reset()
	return s.deliver(part, pending)
}

func stringBytes(batch *schema.Batch) (bytes int) {
	for _, column := range batch.Columns {
		bytes += len(column.Data) + schema.MaxDecimalDigits*len(column.Huge)
	}
	return bytes
}
