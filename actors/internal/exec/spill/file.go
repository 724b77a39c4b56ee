package spill

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"github.com/troupe-db/troupe/schema"
)

// File is the one temporary file of a query on a node. It is created by the
// first write and has no name, so not even a crash leaves it behind.
type File struct {
	// Dir is the folder for the file; empty means the system's temporary one.
	Dir string
	// Written, if set, adds up the bytes of many files.
	Written *atomic.Int64

	mu     sync.Mutex
	file   *os.File
	size   int64
	closed bool
}

// Size is the number of bytes written so far.
func (f *File) Size() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.size
}

// Close frees the disk space. Reads and writes fail from then on.
func (f *File) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil && !f.closed {
		_ = f.file.Close() // Nothing in it is needed any more.
	}
	f.closed = true
}

func (f *File) write(data []byte) (offset int64, err error) {
	if offset, err = f.extend(int64(len(data))); err != nil {
		return 0, err
	}
	_, err = f.file.WriteAt(data, offset)
	return offset, diskError(err)
}

func (f *File) read(data []byte, offset int64) error {
	_, err := f.file.ReadAt(data, offset)
	return diskError(err)
}

func (f *File) extend(bytes int64) (offset int64, err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case f.closed:
		return 0, diskError(os.ErrClosed)
	case f.size+bytes > schema.MaxSpillBytes:
		return 0, schema.Errorf(schema.CodeLimit, "a query may spill at most %s to a node's disk",
			humanize.IBytes(schema.MaxSpillBytes))
	case f.file == nil:
		if f.file, err = createUnnamed(f.Dir); err != nil {
			return 0, diskError(err)
		}
	}
	if f.size += bytes; f.Written != nil {
		f.Written.Add(bytes)
	}
	return f.size - bytes, nil
}

func createUnnamed(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "troupe-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func diskError(err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, os.ErrClosed):
		return schema.Errorf(schema.CodeCanceled, "the query has ended")
	default:
		return schema.Errorf(schema.CodeDisk, "the query needs more than its memory, and spilling to disk failed: %v", err)
	}
}
