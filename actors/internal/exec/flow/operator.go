package flow

import (
	"github.com/troupe-db/troupe/schema"
)

// Operator yields rows.
type Operator interface {
	// Produce pushes all the operator's rows to out. It may be called again once it returns.
	Produce(out Consumer) error
}

// Consumer takes rows.
type Consumer interface {
	// Consume takes a batch that is not empty. It must not change the batch, or use it after the call.
	Consume(batch *schema.Batch) error
}

// ConsumerFunc makes a function a Consumer.
type ConsumerFunc func(batch *schema.Batch) error

// Consume calls f.
func (f ConsumerFunc) Consume(batch *schema.Batch) error { return f(batch) }

// Source yields rows when asked.
type Source interface {
	// Next returns a batch that is valid until the next call, or nil after the last.
	Next() (*schema.Batch, error)
}

// Picker shows some rows and columns of a batch as a batch, reusing its memory from call to call.
type Picker struct {
	batch   schema.Batch
	vectors []schema.Vector
}

// Columns returns the given columns of src, without copying.
func (p *Picker) Columns(src *schema.Batch, columns []uint32) *schema.Batch {
	p.batch.Columns, p.batch.Len = p.batch.Columns[:0], src.Len
	for _, column := range columns {
		p.batch.Columns = append(p.batch.Columns, src.Columns[column])
	}
	return &p.batch
}

// Beside returns the columns of one batch followed by those of another, without copying.
func (p *Picker) Beside(left, right *schema.Batch) *schema.Batch {
	p.batch.Columns, p.batch.Len = append(append(p.batch.Columns[:0], left.Columns...), right.Columns...), left.Len
	return &p.batch
}

// Gather returns the given rows of src, valid as long as src is.
func (p *Picker) Gather(src *schema.Batch, rows []int32) *schema.Batch {
	p.vectors = schema.Sized(p.vectors, len(src.Columns))
	p.batch.Columns, p.batch.Len = schema.Sized(p.batch.Columns, len(src.Columns)), len(rows)
	for i, column := range src.Columns {
		p.vectors[i].Gather(column, rows)
		p.batch.Columns[i] = &p.vectors[i]
	}
	return &p.batch
}

// Select is Gather for rows in ascending order. It returns src itself if they are all of it.
func (p *Picker) Select(src *schema.Batch, rows []int32) *schema.Batch {
	if len(rows) == src.Len {
		return src
	}
	return p.Gather(src, rows)
}

// Sequence returns the numbers from first up to end, in the memory of rows.
func Sequence(rows []int32, first, end int) []int32 {
	rows = schema.Sized(rows, end-first)
	for i := range rows {
		rows[i] = int32(first + i)
	}
	return rows
}

// Where returns the positions at which flags equals want, in the memory of rows.
func Where(rows []int32, flags []bool, want bool) []int32 {
	rows = schema.Sized(rows, len(flags))
	kept := 0
	for i, flag := range flags {
		rows[kept] = int32(i)
		kept += Count(flag == want)
	}
	return rows[:kept]
}

// Count is 1 for true and 0 for false. It compiles without a branch, which suits tests that go either way.
func Count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Extended lengthens s to n elements, the new ones zero.
func Extended[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(schema.Roomy(s, n-len(s)), make([]T, n-len(s))...)
}
