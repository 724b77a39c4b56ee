package spill

import (
	"bytes"
	"sync"

	"github.com/troupe-db/troupe/actors/internal/exec/memory"
	"github.com/troupe-db/troupe/schema"
)

// Spool is a list of batches. Several goroutines may append to it, and then any number may read it.
type Spool struct {
	budget *memory.Budget
	file   *File
	// spilled, if set, counts the bytes that go to disk.
	spilled *int64

	mu     sync.Mutex
	blocks []block
	held   int64
	rows   int
}

// block is a packed batch: data if it is in memory, else a stretch of the file.
type block struct {
	data   []byte
	offset int64
	size   int
}

// packBuffers spares each of a query's many spools a buffer of its own.
var packBuffers = sync.Pool{New: func() any { return new([]byte) }}

// NewSpool returns an empty spool. It adds the bytes it writes to disk to spilled, unless that is nil.
func NewSpool(budget *memory.Budget, file *File, spilled *int64) *Spool {
	return &Spool{budget: budget, file: file, spilled: spilled}
}

// Append adds a copy of the batch.
func (s *Spool) Append(batch *schema.Batch) error {
	if batch.Len == 0 {
		return nil
	}
	buffer := packBuffers.Get().(*[]byte)
	defer packBuffers.Put(buffer)
	*buffer = batch.Pack((*buffer)[:0])
	return s.add(*buffer, batch.Len)
}

// AppendPacked adds a copy of a batch that schema.Batch.Pack has encoded. Rows does not count its rows.
func (s *Spool) AppendPacked(packed []byte) error { return s.add(packed, 0) }

func (s *Spool) add(packed []byte, rows int) (err error) {
	added := block{size: len(packed)}
	if s.budget.TakeSpare(int64(len(packed))) {
		added.data = bytes.Clone(packed)
	} else if added.offset, err = s.file.write(packed); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.blocks, s.held, s.rows = append(s.blocks, added), s.held+int64(len(added.data)), s.rows+rows
	if added.data == nil && s.spilled != nil {
		*s.spilled += int64(added.size)
	}
	return nil
}

// Rows is the number of rows that Append has added.
func (s *Spool) Rows() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rows
}

// Close empties the spool and gives its memory back.
func (s *Spool) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.budget.Give(s.held)
	s.blocks, s.held, s.rows = nil, 0, 0
}

// Reader returns a reader of the batches appended so far, in order.
func (s *Spool) Reader() *Reader {
	s.mu.Lock()
	defer s.mu.Unlock()
	return &Reader{file: s.file, blocks: s.blocks}
}

// Reader reads a spool once.
type Reader struct {
	file   *File
	blocks []block
	buffer []byte
	batch  schema.Batch
}

// Next returns the next batch, valid until the next call, or nil after the last.
func (r *Reader) Next() (*schema.Batch, error) {
	if len(r.blocks) == 0 {
		return nil, nil
	}
	next := r.blocks[0]
	r.blocks = r.blocks[1:]
	if next.data == nil {
		r.buffer = schema.Sized(r.buffer, next.size)
		if err := r.file.read(r.buffer, next.offset); err != nil {
			return nil, err
		}
		next.data = r.buffer
	}
	if _, err := r.batch.Unpack(next.data); err != nil {
		return nil, err
	}
	return &r.batch, nil
}
