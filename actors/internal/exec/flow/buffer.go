package flow

import "github.com/troupe-db/troupe/schema"

// RetainedBytes is the most that one buffer keeps from run to run, when no budget pays for it.
const RetainedBytes = 4 << 20

// Size is about how many bytes the rows of a batch take, if it owns its strings.
func Size(batch *schema.Batch) (bytes int) {
	for _, column := range batch.Columns {
		bytes += VectorSize(column)
	}
	return bytes
}

// VectorSize is Size for one column. It leaves out spare capacity, which a reused buffer may have plenty of.
func VectorSize(v *schema.Vector) int {
	return len(v.Nulls) + len(v.Codes) + len(v.Data) + 4*len(v.Nanos) +
		8*(len(v.Ints)+len(v.Highs)+len(v.Floats)+len(v.Spans)) + schema.HugeDecimalBytes*len(v.Huge)
}

// Recycled returns an empty batch of the same types: this one, unless it is too large to keep.
func Recycled(batch *schema.Batch) *schema.Batch {
	if batch.MemorySize() > RetainedBytes {
		return schema.NewBatch(batch.Types())
	}
	batch.Reset()
	return batch
}

// Slicer pushes rows of a large buffer as batches of ordinary size.
type Slicer struct {
	picker Picker
	rows   []int32
}

// All pushes every row of the buffer.
func (s *Slicer) All(step *Step, buffer *schema.Batch, out Consumer) error {
	if buffer.Len <= schema.BatchRows {
		return step.Push(buffer, out)
	}
	for first := 0; first < buffer.Len; first += schema.BatchRows {
		if err := step.Push(s.Range(buffer, first, min(first+schema.BatchRows, buffer.Len)), out); err != nil {
			return err
		}
	}
	return nil
}

// Range returns the rows of a batch from first up to end, valid until the next call.
func (s *Slicer) Range(batch *schema.Batch, first, end int) *schema.Batch {
	if end-first == batch.Len {
		return batch
	}
	s.rows = Sequence(s.rows, first, end)
	return s.picker.Gather(batch, s.rows)
}
